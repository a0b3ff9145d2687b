//! Every command, in surroundings that are broken or odd.

#![cfg(unix)]

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::{Output, Stdio};

use serde_json::json;

use crate::scratch::Scratch;
use crate::transcript::Transcript;

const SETTINGS: &str = ".claude/settings.json";
const EVENT: &str = r#"{"tool_name": "Bash", "tool_input": {"command": "rm -fr build"}}"#;

/// Each with its exit status in the project that `project` makes.
const COMMANDS: [(&str, i32); 19] = [
    ("init", 0),
    ("explain ls", 0),
    ("explain --from calls.txt --format json", 0),
    ("test calls.test", 1),
    ("load", 0),
    ("load --format json", 0),
    ("add deny Bash(make)", 0),
    ("remove deny Bash(make)", 0),
    ("merge --current .claude/settings.json --source empty.json", 0),
    ("check", 1),
    ("check --format sarif", 1),
    ("diff empty.json .claude/settings.json --fail-on-widen", 1),
    ("doctor", 0),
    ("learn", 0),
    ("report --format json", 0),
    ("mcp", 0),
    ("profile list", 0),
    ("install", 0),
    ("uninstall", 0),
];

/// `odd` becomes part of a rule, a key, a task and a command.
fn project(odd: &str) -> Scratch {
    let scratch = Scratch::new();
    let rules = json!({"allow": ["Bash(python *)", format!("Bash(go{odd} *)")], "deny": ["Bash(rm -rf *)"]});
    scratch.write(SETTINGS, json!({"permissions": rules, "env": {"NOTE": odd}}).to_string());
    scratch.write("package.json", json!({"scripts": {format!("test{odd}"): "jest"}}).to_string());
    scratch
        .write(".mcp.json", json!({"mcpServers": {format!("shop{odd}"): {"command": "false"}}}).to_string());
    scratch.write("calls.txt", format!("ls {odd}\n")).write("calls.test", "allow rm -rf x\n");
    scratch.write("empty.json", "{}");
    Transcript::new(&scratch).approve(&[&format!("cargo build {odd}")]).save();
    scratch
}

fn run_into(scratch: &Scratch, command: &str, input: &str, stdout: impl Into<Stdio>) -> Output {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    drop(writer);
    scratch.command().args(command.split(' ')).stdin(reader).stdout(stdout).output().unwrap()
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

fn hook_says(scratch: &Scratch, event: &str) -> String {
    let answer = scratch.run_with_input(&["hook"], event).json();
    answer["hookSpecificOutput"]["permissionDecision"].as_str().unwrap().to_owned()
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let scratch = project("");
    for (command, status) in COMMANDS {
        assert_eq!(run_into(&scratch, command, "", closed_pipe()).status.code(), Some(status), "{command}");
    }
}

#[test]
fn a_closed_pipe_stops_no_write() {
    let scratch = project("");
    assert!(run_into(&scratch, "init --write", "", closed_pipe()).status.success());
    assert!(scratch.read(SETTINGS).contains("Bash(npm test"));
}

#[test]
fn a_closed_pipe_ends_an_endless_list_of_calls() {
    let scratch = project("");
    let mut explain = scratch.command();
    explain.args(["explain", "--from", "-"]).stdin(Stdio::piped()).stdout(closed_pipe());
    let mut child = explain.spawn().unwrap();
    let mut calls = child.stdin.take().unwrap();
    while calls.write_all(b"ls\n").is_ok() {}
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_finds_no_room_is_an_error() {
    let scratch = project("");
    for command in COMMANDS.map(|(command, _)| command).into_iter().chain(["hook", "completions bash"]) {
        let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        assert_eq!(run_into(&scratch, command, EVENT, full).status.code(), Some(2), "{command}");
    }
}

#[test]
fn escape_codes_never_reach_the_terminal() {
    let scratch = project("\u{1b}]0;title\u{7}\u{9b}31m\u{202e}");
    for (command, _) in COMMANDS {
        let ran = scratch.run(&command.split(' ').collect::<Vec<_>>());
        let shown = ran.stdout + &ran.stderr;
        assert!(!shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{command}: {shown:?}");
    }
    assert!(scratch.run(&["load", "--format", "json"]).json().to_string().contains("\u{9b}31m\u{202e}"));
}

#[test]
fn half_of_a_surrogate_pair_is_read_and_kept() {
    let scratch = project("HALF");
    for name in [SETTINGS, "package.json", ".mcp.json"] {
        scratch.write(name, scratch.read(name).replace("HALF", r"\ud83d"));
    }
    let before = scratch.read(SETTINGS);
    for (command, status) in COMMANDS {
        let ran = scratch.run(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(ran.code, status, "{command}: {}", ran.stderr);
        assert!(!ran.stderr.contains("warning"), "{command}: {}", ran.stderr);
    }
    assert_eq!(scratch.read(SETTINGS), before);
    assert_eq!(hook_says(&scratch, &EVENT.replace("build", r"\ud83d")), "deny");
}

#[test]
fn settings_that_are_no_file_hang_nothing_and_stay_as_they_are() {
    let fifo = |path: &std::path::Path| {
        assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
    };
    let link_loop = |path: &std::path::Path| symlink("settings.json", path).unwrap();
    for make in [fifo, link_loop] {
        let scratch = project("");
        let path = scratch.project.join(SETTINGS);
        fs::remove_file(&path).unwrap();
        make(&path);
        for (command, _) in COMMANDS {
            let ran = scratch.run(&command.split(' ').collect::<Vec<_>>());
            let needs_file =
                ["init", "add", "remove", "merge", "diff"].iter().any(|name| command.starts_with(name));
            assert!(
                !needs_file || (ran.code == 2 && ran.stderr.contains(SETTINGS)),
                "{command}: {}",
                ran.stderr
            );
        }
        assert_eq!(hook_says(&scratch, EVENT), "ask");
        assert!(!path.is_file());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_project_whose_path_is_not_utf8_works() {
    use std::os::unix::ffi::OsStrExt;

    let mut scratch = project("");
    let odd = scratch.home.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::rename(&scratch.project, &odd).unwrap();
    scratch.project = odd;
    for (command, status) in COMMANDS {
        let ran = scratch.run(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(ran.code, status, "{command}: {}", ran.stderr);
    }
    assert_eq!(hook_says(&scratch, EVENT), "deny");
}

#[test]
fn the_hook_asks_or_blocks_when_it_can_not_do_its_work() {
    let mut scratch = project("");
    assert_eq!(run_into(&scratch, "hook", EVENT, closed_pipe()).status.code(), Some(2));
    scratch.home = "nowhere".into();
    assert_eq!(hook_says(&scratch, EVENT), "ask");
}

#[test]
fn explain_reads_the_same_exceptions_as_the_hook() {
    let scratch = project("");
    let exception = "[[exceptions]]\r\nrule = 'Bash(rm -rf *)'\r\ncommand = 'rm -fr build'\r\n";
    scratch.write("../.config/sayso/guard.toml", exception);
    assert_eq!(scratch.run_with_input(&["hook"], EVENT).stdout, "");
    assert!(!scratch.run(&["explain", "--guard", "rm -fr build"]).stdout.contains("deny"));
    scratch.write("../.config/sayso/guard.toml", "[[exceptions");
    let ran = scratch.run(&["explain", "--guard", "ls"]);
    assert!(ran.code == 2 && ran.stderr.contains("guard.toml:1"), "{}", ran.stderr);
}

#[test]
fn a_list_of_rules_with_bare_carriage_returns_is_refused_by_name() {
    let scratch = Scratch::new();
    let ran =
        scratch.write("rules.txt", "# ours\rdeny Bash(rm *)\r").run(&["merge", "--source", "rules.txt"]);
    assert!(ran.code == 2 && ran.stderr.contains("carriage return"), "{}", ran.stderr);
}

#[test]
fn yaml_nested_without_end_is_refused_at_once() {
    let scratch = Scratch::new();
    scratch.write("Taskfile.yml", format!("tasks: {}", "[".repeat(500_000)));
    for command in [&["init"][..], &["serve", "--config", "Taskfile.yml"]] {
        let ran = scratch.run(command);
        assert!(ran.stderr.contains("more than 1000 brackets are open at line 1"), "{}", ran.stderr);
    }
}
