//! What holds for every program and any words.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use sayso_programs::{Catalog, Class};
use sayso_shell::Arg;

use crate::facts::argv;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn text_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

const WORD_PIECES: &[&str] = &[
    "-", "--", "-", "=", "é", "e", "f", "i", "x", "1", "/", "@", ":", "{}", ";", "(", ")", "[", "]", "\\",
    "\"", "+", "%", "!", " ", "\n", "-exec", "-name", "$X", "$N", "$FILES",
];

const SED_PIECES: &[&str] = &[
    "s/a/b/",
    "s/[/]/b/",
    "s|a|",
    "s/",
    "y/a/b/",
    "/a/",
    "\\,a,",
    "1",
    "$",
    "!",
    "p",
    "d",
    "q",
    "g",
    "a",
    "i",
    "c",
    "b",
    "t",
    ":",
    "x",
    "#",
    "{",
    "}",
    ";",
    ";",
    "\n",
    " ",
    "\\",
    "\\\n",
    "/",
    "|",
    "[",
    "]",
    "^",
    "[:alpha:]",
    "w f",
    "r f",
    "e",
];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_words_are_described_and_a_secret_is_never_a_plain_read(
        program in select(Catalog::builtin().programs().into_iter().map(str::to_owned).collect::<Vec<_>>()),
        words in prop::collection::vec(text_of(WORD_PIECES, 6), 0..6),
    ) {
        let line = shlex::try_join([&program].into_iter().chain(&words).map(String::as_str)).unwrap();
        let invocation = Catalog::builtin().describe(&argv(&line));
        prop_assert!(invocation.known);
        prop_assert!(!(invocation.prints_secrets && invocation.class == Class::Reads));
    }

    #[test]
    fn the_small_languages_read_any_text(
        program in select(&["sed", "awk", "jq", "yq", "find", "printf", "date", "xargs", "fd"][..]),
        words in prop::collection::vec(text_of(WORD_PIECES, 12), 1..4),
    ) {
        let line = shlex::try_join([program].into_iter().chain(words.iter().map(String::as_str))).unwrap();
        prop_assert_eq!(Catalog::builtin().describe(&argv(&line)).program, program);
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    /// With `--sandbox`, sed refuses a script that reads, writes or runs before it does any of that.
    #[test]
    #[ignore = "needs GNU sed"]
    fn gnu_sed_finds_no_file_or_command_in_a_script_proved_harmless(script in text_of(SED_PIECES, 8), end in select(&["w f", ";w f", "\nw f", "/w f", "e"][..])) {
        let script = script + end;
        let invocation = Catalog::builtin().describe(&["sed", "-e", &script].map(Arg::from));
        if invocation.reads_only() && invocation.effects.is_empty() {
            let output = Command::new("sed").env("LC_ALL", "C").args(["--sandbox", "-n", "-e", &script, "/dev/null"]).output().unwrap();
            prop_assert!(!String::from_utf8_lossy(&output.stderr).contains("sandbox"), "{script:?}");
        }
    }
}

#[test]
fn an_unknown_option_is_never_a_plain_read() {
    let catalog = Catalog::builtin();
    let only_text =
        ["echo", "true", "false", ":", "yes", "sleep", "expr", "factor", "tr", "test", "basename", "dirname"];
    for program in catalog.programs().into_iter().filter(|program| !only_text.contains(program)) {
        for option in ["--no-such-thing-at-all=1", "$X"] {
            assert!(
                !catalog.describe(&argv(&format!("{program} {option} a"))).reads_only(),
                "{program} {option}"
            );
        }
    }
}
