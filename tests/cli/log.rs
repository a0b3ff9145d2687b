//! `sayso log`, and the hook's side of it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::scratch::Scratch;

const FOLDER: &str = "../.local/state/sayso/log";
const OLD_LINE: &str = r#"{"time":"2026-03-01T10:00:00.123456789Z","cwd":"/srv/app","mode":"default","call":"Bash(ship it)","answer":"deny","rule":"Bash(ship *)","source":".claude/settings.json:4","reason":"a rule matches","observed":true}"#;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", json!({"permissions": {"deny": ["Bash(ship *)"]}}).to_string());
    scratch
}

fn logged(scratch: &Scratch, flags: &[&str]) -> Vec<Value> {
    serde_json::from_value(scratch.run(&[&["log", "--format", "json"], flags].concat()).json()).unwrap()
}

fn days_file(scratch: &Scratch) -> PathBuf {
    let files = fs::read_dir(scratch.project.join(FOLDER)).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some()).max().unwrap()
}

#[test]
fn every_call_is_logged_in_private_and_stops_are_numbered() {
    let (scratch, token) = (project(), format!("ghp_{}", "a1B2".repeat(9)));
    for command in ["ship one", "ls", "frob", &format!("ship --token {token}")] {
        scratch.guard(command);
    }
    let brief = |entry: &Value| json!([entry["answer"], entry["number"], entry["agent"]]);
    assert_eq!(
        Value::from_iter(logged(&scratch, &[]).iter().map(brief)),
        json!([
            ["deny", 1, "claude"],
            ["allow", null, "claude"],
            [null, null, "claude"],
            ["deny", 2, "claude"]
        ])
    );
    assert_eq!(logged(&scratch, &["--stopped"]).len(), 2);
    assert_eq!(logged(&scratch, &["--agent", "codex"]).len(), 0);
    assert!(!fs::read_to_string(days_file(&scratch)).unwrap().contains(&token));
    for path in [days_file(&scratch), scratch.project.join(FOLDER)] {
        assert!(sayso_policy::platform::is_private(&path.metadata().unwrap()));
    }
}

#[test]
fn the_timeline_keeps_a_conversation_together_and_a_call_once() {
    let scratch = project();
    for (talk, id, command) in [
        ("one", "a", "frob 1"),
        ("two", "a", "frob 2"),
        ("one", "b", "frob \x1b[2J"),
        ("one", "b", "frob again"),
    ] {
        let event = json!({"session_id": talk, "tool_use_id": id, "tool_name": "Bash", "tool_input": {"command": command}});
        scratch.run_with_input(&["hook"], &event.to_string());
    }
    let shown = scratch.run(&["log"]).stdout;
    let calls: Vec<_> = shown.lines().filter_map(|line| Some(line.split_once("Bash(")?.1)).collect();
    assert_eq!(calls, ["frob 2)", "frob 1)", r"frob \u{1b}[2J)"], "{shown}");
}

#[test]
fn the_log_can_be_switched_off_and_cleared() {
    let scratch = project();
    scratch.guard("ls");
    scratch.run(&["log", "--off"]);
    assert_eq!(scratch.guard("ship it"), "deny");
    assert_eq!(logged(&scratch, &[]).len(), 1);
    scratch.run(&["log", "--clear"]);
    scratch.run(&["log", "--on"]);
    scratch.guard("pwd");
    assert_eq!(Vec::from_iter(logged(&scratch, &[]).iter().map(|entry| &entry["call"])), ["Bash(pwd)"]);
}

#[test]
fn old_days_go_and_so_does_what_passes_the_size() {
    let scratch = project();
    scratch.write(&format!("{FOLDER}/2020-01-01.jsonl"), OLD_LINE);
    scratch.guard("ls");
    for _ in 0..12 {
        fs::File::options().write(true).open(days_file(&scratch)).unwrap().set_len(4 << 20).unwrap();
        scratch.guard("ls");
        scratch.guard("ls");
    }
    let files: Vec<_> = fs::read_dir(scratch.project.join(FOLDER)).unwrap().map(Result::unwrap).collect();
    let size: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!((20 << 20..32 << 20).contains(&size), "{size}");
    assert!(files.iter().all(|file| file.file_name() != "2020-01-01.jsonl"));
}

#[cfg(unix)]
#[test]
fn a_log_that_cannot_be_written_changes_no_answer() {
    let scratch = project();
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "ship it"}}).to_string();
    let mut limited = assert_cmd::Command::new("/bin/sh");
    limited.env_clear().env("HOME", &scratch.home).current_dir(&scratch.project);
    limited.args(["-c", r#"ulimit -f 0; exec "$0" hook"#, env!("CARGO_BIN_EXE_sayso")]);
    let output = limited.write_stdin(event).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(r#":"deny""#));

    fs::remove_dir_all(scratch.project.join(FOLDER)).unwrap();
    scratch.write(FOLDER, "a file where the folder belongs");
    assert_eq!(["ship it", "ls", "frob"].map(|command| scratch.guard(command)), ["deny", "allow", ""]);
}

#[test]
fn a_log_of_the_first_version_opens_whole() {
    let scratch = project();
    scratch.write("../.local/state/sayso/observed.jsonl", format!("{OLD_LINE}\n"));
    assert!(scratch.run(&["log"]).stderr.contains("1 call from before"));
    assert_eq!(logged(&scratch, &["--since", "2026-01-01"])[0]["rule"], "Bash(ship *)");

    let torn = &OLD_LINE[..50];
    scratch.write("old.jsonl", format!("\u{feff}{OLD_LINE}\r\n\r\nnonsense\r\n{torn}{OLD_LINE}"));
    let ran = scratch.run(&["log", "--from", "old.jsonl"]);
    assert!(ran.stdout.contains("#2") && ran.stderr.contains("old.jsonl:3"), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn following_shows_new_calls_even_in_a_new_file() {
    let scratch = project();
    scratch.guard("frob first, and at some length");
    let mut child = scratch
        .command()
        .args(["log", "--follow", "--format", "json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut shown = vec![lines.next()];
    scratch.guard("frob second");
    shown.push(lines.next());
    scratch.run(&["log", "--clear"]);
    scratch.guard("frob third");
    shown.push(lines.next());
    child.kill().and_then(|()| child.wait()).unwrap();
    for (line, word) in shown.into_iter().zip(["first", "second", "third"]) {
        assert!(line.unwrap().contains(word));
    }
}
