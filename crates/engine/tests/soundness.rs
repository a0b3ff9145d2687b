//! Holds the search against the shells themselves. Generated scripts run under bash and zsh with stand-in
//! programs that only record their arguments, and each program that ran must have been foreseen.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sayso_engine::guard;
use sayso_engine::{RealDisk, Session};
use sayso_policy::{Places, Policy};

/// `one` succeeds, `two` fails, and `say` prints the name of another.
const PROGRAMS: [(&str, &str); 3] = [("one", "exit 0"), ("two", "exit 1"), ("say", "echo two")];

/// In a template, `W` is a word and `C` a command.
const WORDS: &[&str] = &[
    "a",
    "one",
    "two",
    "-x",
    "'b c'",
    "\"d e\"",
    "''",
    "f\\ g",
    "$'h\\x69'",
    "1",
    "sub",
    "..",
    "*.txt",
    "s*/*",
    "?.t[x]t",
    "no*",
    "{p,q}",
    "{1..2}",
    "~",
    "~/x",
    "$x",
    "\"$x\"",
    "$y",
    "\"$y\"",
    "${x}z",
    "\"$1\"",
    "\"$@\"",
    "$*",
    "$#",
    "$?",
    "\"${l[@]}\"",
    "${l[1]}",
    "${x#a}",
    "${x%%e}",
    "${#x}",
    "${x/a/b}",
    "$PWD",
    "$((n + 1))",
    "$((n = 2))",
    "\"${x#?}\"",
    "\"${x%*e}\"",
    "${x##*}",
    "${l[@]}",
    "\"$*\"",
    "$!",
    "$((1 / 0))",
    "${y:?}",
    "\"${y-o}\"",
    "a\\\nb",
    "$'a\\tb'",
    "{a,}",
    "$n",
];
const NESTED_WORDS: &[&str] = &[
    "WW",
    "${x:-W}",
    "\"${y:+W}\"",
    "${y:=W}",
    "$(C)",
    "\"$(C)\"",
    "$(echo W)",
    "\"$(echo W W)\"",
    "$(printf %s W)",
    "\"$(printf '%s-' W W)\"",
    "{W,W}",
    "\"${x:-W}\"",
    "${y:+W}",
    "`echo W`",
    "$(C; echo W)",
    "$(C && echo W)",
    "$(C || echo W)",
    "$(echo -n W; echo W)",
];
const COMMANDS: &[&str] = &[
    "one W",
    "one W W",
    "two W",
    "say",
    "W W",
    "x=W",
    "y=W",
    "x+=W",
    "l=(W W)",
    "l+=(W)",
    "x=W one W",
    "export x=W",
    "cd W",
    "cd sub",
    "f W W",
    "echo W",
    "unset x",
    "shift",
    "set -- W W",
    "break",
    "continue",
    "return",
    "exit",
    "read x <<< W",
    "printf -v y %s W",
    "local x=W",
    "eval W",
    "eval 'one $x'",
    "command one W",
    "[ W = W ]",
    "[[ W == W ]]",
    "((n++))",
    "n=W",
    "true",
    "false",
    "bash -c 'one \"$1\" $x' _ W",
    "source ./lib.sh",
    "sh -c 'one \"$@\"' _ W W",
    "set -e",
    "set -u",
    "cd ..",
    "cd -",
    "pushd sub",
    "popd",
    "read -r x y <<< W",
    "l[1]=W",
    "export x",
    "x=W f",
    "unset -f f",
    "IFS=W",
];
const NESTED_COMMANDS: &[&str] = &[
    "C; C",
    "C\nC",
    "C && C",
    "C || C",
    "C; C; C",
    "{ C; } | { C; }",
    "( C )",
    "{ C; }",
    "! { C; }",
    "{ C; } & wait",
    "if C; then C; fi",
    "if C; then C; else C; fi",
    "for x in W W; do C; done",
    "for y in W; do C; C; done",
    "for ((i = 0; i < 2; i++)); do C; done",
    "echo W | while read y; do C; done",
    "until C; true; do C; done",
    "case W in a) C ;; o*) C ;& *) C ;; esac",
    "f() { C; }; C",
    "f() { C; C; }; f W",
    "{ C; } < missing",
    "{ C; } > /dev/null",
    "{ C; } 2>&1",
    "{ C; } <<E\n$x\nE\ntrue",
    "one <(C)",
    "trap 'one $x' EXIT; C",
    "time { C; }",
    "x=$(C)",
    "{ C; } | while read -r x; do C; done",
    "while C; false; do C; done",
    "for y in W W; do for x in W; do C; done; C; done",
    "if C; then C; elif C; then C; fi",
    "C && C || C",
];

fn scripts() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<u16>(), 200).prop_map(|dice| {
        let mut dice = dice.into_iter().map(usize::from);
        fill("x=a; y=; n=1; l=(a b); C; C; one \"$x\" \"$y\"", 3, &mut dice)
    })
}

fn fill(template: &str, depth: usize, dice: &mut impl Iterator<Item = usize>) -> String {
    let mut text = String::new();
    for (at, character) in template.char_indices() {
        let is_in_name = template[at..].starts_with("WD");
        let (plain, nested, odds) = match character {
            'W' if !is_in_name => (WORDS, NESTED_WORDS, 5),
            'C' => (COMMANDS, NESTED_COMMANDS, 2),
            _ => {
                text.push(character);
                continue;
            }
        };
        let roll = dice.next().unwrap_or(1);
        let choices = if depth > 0 && roll.is_multiple_of(odds) { nested } else { plain };
        text += &fill(choices[roll / odds % choices.len()], depth.saturating_sub(1), dice);
    }
    text
}

fn lay_out(root: &Path) {
    for folder in ["bin", "log", "project/sub"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    for file in ["a.txt", "b.txt", "sub/c d.txt"] {
        fs::write(root.join("project").join(file), "").unwrap();
    }
    fs::write(root.join("project/lib.sh"), "x=two\ntwo \"$y\" || return\nx=one\n").unwrap();
    for (name, ending) in PROGRAMS {
        let path = root.join("bin").join(name);
        let record = format!("printf '%s\\0' \"$(pwd -P)\" {name} \"$@\" > {}/log/$$", root.display());
        fs::write(&path, format!("#!/bin/sh\n{record}\n{ending}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    for shell in ["bash", "sh", "zsh"] {
        std::os::unix::fs::symlink(Path::new("/bin").join(shell), root.join("bin").join(shell)).unwrap();
    }
}

/// Each command that ran, as its folder and then its words.
fn run(root: &Path, shell: &str, script: &str) -> Vec<Vec<String>> {
    let mut command = Command::new("/usr/bin/timeout");
    command.args(["2", shell, "-c", script]).env_clear().env("PATH", root.join("bin")).env("HOME", root);
    // Reading the output to its end also waits for what runs in the background.
    command.current_dir(root.join("project")).stdin(Stdio::null()).output().unwrap();
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let record = fs::read_to_string(&path).unwrap();
        fs::remove_file(path).unwrap();
        record.split_terminator('\0').map(str::to_owned).collect::<Vec<_>>()
    };
    fs::read_dir(root.join("log")).unwrap().map(read).filter(|record| record.len() > 1).collect()
}

#[test]
#[ignore = "needs bash and zsh"]
fn the_analysis_foresees_every_command_that_runs() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    lay_out(&root);
    let policy = Policy::from_files(&Places::new(&root, root.join("project")), []);
    let session = Session::new(&policy, &RealDisk);
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let seed = TestRng::from_seed(RngAlgorithm::ChaCha, &[number("SEED", 1) as u8; 32]);
    let mut runner = TestRunner::new_with_rng(Config::default(), seed);
    let (mut followed, mut misses) = (0, 0);
    for _ in 0..number("SCRIPTS", 1500) {
        let script = scripts().new_tree(&mut runner).unwrap().current();
        let analysis = guard::analyze(&session, &script);
        if !analysis.doubts.is_empty() {
            continue;
        }
        followed += 1;
        let is_foreseen =
            |record: &&Vec<String>| analysis.runs.iter().any(|run| run.invocation.program == record[1]);
        for shell in ["bash", "zsh"] {
            if let Some(record) = run(&root, shell, &script).iter().find(|record| !is_foreseen(record)) {
                misses += 1;
                println!("{shell} ran {record:?} in {script:?}");
            }
        }
    }
    println!("{followed} scripts were followed without a doubt");
    assert!(misses == 0 && followed > 100, "{misses} commands were not foreseen");
}
