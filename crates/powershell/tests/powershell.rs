//! The parser and the cmdlets, held against the real PowerShell. `.ci/checks/powershell.sh` records it anew.

use std::{env, fs};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sayso_powershell::{Argument, Cmdlet, CodeOrigin, Given, Launch, Node, cmd, decode_command, parse};
use serde::Deserialize;

#[derive(Deserialize)]
struct Recorded {
    text: String,
    /// `None` if PowerShell refuses the text.
    commands: Option<Vec<Vec<String>>>,
}

fn lines<T: for<'a> Deserialize<'a>>(path: &str) -> Vec<T> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn children(node: &Node) -> Vec<&Node> {
    match node {
        Node::Bare(_) | Node::Quoted(_) | Node::Variable(_) | Node::Type(_) => Vec::new(),
        Node::Joined(all) | Node::List(all) | Node::Sum(all) | Node::Operation(all) | Node::Pipeline(all) => {
            all.iter().collect()
        }
        Node::Table(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
        Node::Block(body) | Node::Function(_, body) => vec![body],
        Node::Parameters(all) => all.iter().map(|(_, default)| default).collect(),
        Node::Cast(_, inner) => vec![inner],
        Node::Member { of, name, arguments } => {
            [&**of, name].into_iter().chain(arguments.iter().flatten()).collect()
        }
        Node::Index(one, other) | Node::Assign { target: one, value: other } => vec![one, other],
        Node::Branch { conditions, ways } => conditions.iter().chain(ways).collect(),
        Node::Loop { each, body } => each.iter().map(|(_, items)| &**items).chain([&**body]).collect(),
        Node::Redirected { node, files, .. } => files.iter().map(|(_, file)| file).chain([&**node]).collect(),
        Node::Command(command) => {
            let values = command.arguments.iter().flat_map(|argument| match argument {
                Argument::Values(values) | Argument::Parameter(_, Some(values)) => &values[..],
                _ => &[],
            });
            values.chain([&command.name]).collect()
        }
    }
}

/// The words of each command, with `…` for what is not constant.
fn commands(node: &Node) -> Vec<Vec<String>> {
    let word = |node: &Node| match node {
        Node::Bare(text) | Node::Quoted(text) => text.clone(),
        _ => "…".into(),
    };
    let mut all: Vec<_> = children(node).into_iter().flat_map(commands).collect();
    if let Node::Command(command) = node {
        let words = command.arguments.iter().flat_map(|argument| match argument {
            Argument::Values(values) => values.iter().map(word).collect(),
            Argument::Parameter(name, _) => vec![format!("-{name}")],
            Argument::Splat(_) | Argument::Words(_) => vec!["…".into()],
        });
        all.push([word(&command.name)].into_iter().chain(words).collect());
    }
    all.sort();
    all
}

/// How many of the scripts that PowerShell accepts are refused. Each of the others must have its commands.
fn refusals(recorded: &[Recorded]) -> usize {
    let (mut refused, mut wrong) = (0, 0);
    for Recorded { text, commands: wanted } in recorded {
        let Some(mut wanted) = wanted.clone() else { continue };
        wanted.sort();
        let start = &text[..text.floor_char_boundary(120)];
        match parse(&text.replace('⏎', "\n")).map(|tree| commands(&tree)) {
            Ok(found) if found == wanted => {}
            Ok(found) => {
                wrong += 1;
                let only = |all: &[Vec<String>], others: &[Vec<String>]| {
                    all.iter().find(|it| !others.contains(it)).cloned()
                };
                println!(
                    "WRONG {start}\n  found {:?}\n  wanted {:?}",
                    only(&found, &wanted),
                    only(&wanted, &found)
                );
            }
            Err(error) => {
                refused += 1;
                println!("refused {start}\n  {error}");
            }
        }
    }
    assert_eq!(wrong, 0);
    refused
}

#[test]
fn finds_the_commands_that_powershell_finds() {
    let recorded: Vec<Recorded> = lines(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recorded.jsonl"));
    assert_eq!(refusals(&recorded), 0);
    assert!(recorded.iter().filter(|it| it.commands.is_none()).all(|it| parse(&it.text).is_err()));
}

#[test]
#[ignore = "needs a recording of other scripts in POWERSHELL_SCRIPTS"]
fn reads_other_scripts_as_powershell_does_or_refuses_them() {
    let recorded: Vec<Recorded> = lines(&env::var("POWERSHELL_SCRIPTS").unwrap());
    let (refused, accepted) =
        (refusals(&recorded), recorded.iter().filter(|it| it.commands.is_some()).count());
    println!("refused {refused} of {accepted}");
    assert!(refused * 4 < accepted);
}

#[test]
#[ignore = "needs the output of cmdlets.ps1 in POWERSHELL_CMDLETS"]
fn cmdlets_have_their_real_aliases_and_parameters() {
    #[derive(Deserialize)]
    struct Real {
        name: String,
        aliases: Vec<String>,
        parameters: Vec<Parameter>,
    }
    #[derive(Deserialize)]
    struct Parameter {
        typed: String,
        name: String,
        takes_value: bool,
    }
    let all: Vec<Real> = lines(&env::var("POWERSHELL_CMDLETS").unwrap());
    let mut faults = Vec::new();
    // `mkdir` is a function, and on Windows only.
    for cmdlet in Cmdlet::all().filter(|it| it.name != "mkdir") {
        let real = all.iter().find(|real| real.name == cmdlet.name).unwrap();
        let is_found = |alias: &&String| Cmdlet::find(alias).is_some_and(|it| it.name == real.name);
        faults.extend(real.aliases.iter().filter(|alias| !is_found(alias)).map(|it| format!("alias {it}")));
        for parameter in real.parameters.iter().filter(|_| cmdlet.positions().next().is_some()) {
            let bound = cmdlet.bind(vec![Given::Parameter(parameter.typed.clone(), None), Given::Value(())]);
            let (name, value) = &bound.parameters[0];
            // A switch may be left out, since a name that is not known counts as one.
            let is_right = *name == parameter.name || *name == parameter.typed && !parameter.takes_value;
            if !is_right || value.is_some() != parameter.takes_value {
                faults.push(format!("{} -{}", real.name, parameter.typed));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn reads_the_text_of_cmd() {
    for (text, wanted) in [
        ("g^it push & @echo a^&b >x 2>&1 && one | two", "echo a&b;git push;one;two"),
        ("if not exist a (one) else (two & three)", "one;three;two"),
        ("if /i \"%a%\" == \"b\" one x", "one x"),
        ("for /f %i in ('one x') do call two %i", "one x;two …"),
        ("rd/s/q \"a b\"\r\nrem two\r\n:end\r\nset x=1", "rd /s/q a b"),
    ] {
        let found: Vec<_> =
            commands(&cmd::parse(text).unwrap()).iter().map(|words| words.join(" ")).collect();
        assert_eq!(found.join(";"), wanted);
    }
    assert_eq!(cmd::split_words(r#"a "b c" "" d"e f" "g\"h""#), ["a", "b c", "", "de f", "g\"h"]);
}

#[test]
fn finds_the_code_on_the_command_line() {
    let source =
        |line: &str, is_classic| Launch::read(&line.split(' ').collect::<Vec<_>>(), is_classic).source;
    assert_eq!(source("-nop -ex bypass -CO a -f", false), CodeOrigin::Words(4));
    assert_eq!(source("-w hidden /enc AA -noni", true), CodeOrigin::Encoded(3));
    assert_eq!(source("-v 2 git push", true), CodeOrigin::Words(2));
    assert_eq!(source("/tmp/a.ps1 -c x", false), CodeOrigin::File(0));
    assert_eq!(source("-Command -", false), CodeOrigin::Input);
    assert_eq!(decode_command("bABzAA==").unwrap(), "ls");
}

#[test]
fn deep_text_is_an_error() {
    for piece in
        ["(", "{", "\"$(", "@{a=", "-not ", "$a.b", "[a]", "a && ", "$a=", "$a.b(", "$a[", "if(1){", "[a({"]
    {
        let text =
            if piece == "$a.b" { format!("$a{}", ".b".repeat(100_000)) } else { piece.repeat(100_000) };
        assert!(parse(&text).is_err(), "{piece}");
    }
    for piece in ["(", "if a==a ", "a && ", "for %a in (a) do "] {
        assert!(cmd::parse(&piece.repeat(100_000)).is_err(), "{piece}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_comes_to_an_end(text in r#"(if |for |else|in |set |--%|[-–“é $@%!^`'"(){}\[\]<>|&;,.:=#/\n\r1a]){0,24}"#) {
        let (lines, ends) = (text.matches('\n').count(), [parse(&text), cmd::parse(&text)]);
        prop_assert!(ends.iter().filter_map(|end| end.as_ref().err()).all(|error| error.line <= lines + 1));
    }
}
