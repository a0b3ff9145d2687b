use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch};

const SETTINGS: &str = "../.claude/settings.json";
const OWN: &str = "{ \"permissions\": {\"allow\": [\"Bash(make *)\"],\n  \"deny\": [\"Bash(sudo *)\"]} }";

fn user() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(SETTINGS, OWN);
    scratch
}

fn attempt(scratch: &Scratch, args: &[&str]) -> Ran {
    scratch.run(&[&["profile"], args].concat())
}

fn profile(scratch: &Scratch, args: &[&str]) -> Ran {
    let ran = attempt(scratch, args);
    assert_eq!(ran.code, 0, "{args:?}: {}", ran.stderr);
    ran
}

fn hook(scratch: &Scratch, command: &str) -> Value {
    let event = json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": scratch.project});
    let answer: Value = serde_json::from_str(&scratch.run_with_input(&["hook"], &event.to_string()).stdout)
        .unwrap_or_default();
    answer["hookSpecificOutput"]["permissionDecision"].clone()
}

/// With the guard, and the text of the settings before the profile.
fn lapsed_user() -> (Scratch, String) {
    let scratch = user();
    assert_eq!(scratch.run(&["install"]).code, 0);
    let own = scratch.read(SETTINGS);
    profile(&scratch, &["activate", "remote_control", "--for", "1ns"]);
    (scratch, own)
}

#[test]
fn a_day_with_profiles() {
    let scratch = user();
    scratch.write("../.claude.json", json!({"mcpServers": {"bach-files": {"command": "x"}}}).to_string());
    scratch.write(".mcp.json", json!({"mcpServers": {"bach-unapproved": {"command": "x"}}}).to_string());
    let mut transcript = String::new();
    for line in [
        "init",
        "create Work allow=WebSearch 'ask=Bash(git push *)' --description 'At the office'",
        "set work allow=mcp__bach-*__* deny=WebFetch",
        "activate work",
        "remove work allow=WebSearch allow=Agent",
        "show work",
        "list",
        "status",
        "delete work",
        "activate read-only",
        "activate remote_control",
        "reset normal",
        "deactivate",
        "delete work",
    ] {
        let words = shlex::split(line).unwrap();
        let ran = attempt(&scratch, &Vec::from_iter(words.iter().map(String::as_str)));
        transcript += &format!("$ sayso profile {line}\n{}{}[{}]\n", ran.stdout, ran.stderr, ran.code);
    }
    insta::assert_snapshot!(transcript);
    assert_eq!(scratch.read(SETTINGS), OWN);
}

#[test]
fn status_shows_a_rule_that_the_host_saved_until_it_is_synced() {
    let scratch = user();
    profile(&scratch, &["activate", "read_only"]);
    scratch.run(&["add", "allow", "WebSearch", "--scope", "user"]);
    let ran = attempt(&scratch, &["status", "--format", "json"]);
    assert_eq!((ran.code, &ran.json()["drift"]["added"]["allow"]), (1, &json!(["WebSearch"])));
    profile(&scratch, &["sync"]);
    assert_eq!(profile(&scratch, &["status", "--format", "json"]).json()["in_sync"], true);
}

#[test]
fn a_deny_that_the_user_adds_outlasts_a_profile_that_has_it_too() {
    let scratch = user();
    profile(&scratch, &["activate", "read_only"]);
    assert_eq!(scratch.run(&["add", "deny", "Monitor", "--scope", "user"]).code, 0);
    profile(&scratch, &["deactivate"]);
    let settings: Value = serde_json::from_str(&scratch.read(SETTINGS)).unwrap();
    assert_eq!(settings["permissions"]["deny"], json!(["Bash(sudo *)", "Monitor"]));
}

#[test]
fn an_export_imports_and_a_bad_file_is_named() {
    let scratch = user();
    let exported = profile(&scratch, &["export", "remote_control"]);
    scratch.write("a.json", format!("\u{feff}{}", exported.stdout.replace('\n', "\r\n")));
    assert!(attempt(&scratch, &["import", "a.json"]).stderr.contains("--force"));
    profile(&scratch, &["import", "a.json", "--name", "copy"]);
    assert_eq!(profile(&scratch, &["export", "copy"]).json()["permissions"], exported.json()["permissions"]);

    scratch.write("bare.json", r#"{"allow": ["Read"], "deny": ["Edit"]}"#);
    assert_eq!(profile(&scratch, &["import", "bare.json"]).stdout, "Created bare: 1 allow, 0 ask, 1 deny.\n");
    for (text, cause) in [
        (r#"{"permissions": {"Deny": ["Edit"]}}"#, "`Deny` should be `deny`"),
        ("{\"deny\": [\"Edit\"],\n\"deny\": []}", "line 2"),
        (r#"{"deny": ["edit"]}"#, "write Edit"),
        ("{}", "no rules"),
    ] {
        scratch.write("bad.json", text);
        let ran = attempt(&scratch, &["import", "bad.json"]);
        assert!(
            ran.code == 2 && ran.stderr.contains("bad.json") && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn diff_starts_from_the_active_profile() {
    let scratch = user();
    profile(&scratch, &["create", "web", "allow=WebSearch", "--from", "normal"]);
    let shown = profile(&scratch, &["diff", "web"]).stdout;
    assert!(
        shown.contains("Newly allowed") && shown.contains("WebSearch") && !shown.contains("make"),
        "{shown}"
    );
    assert_ne!(profile(&scratch, &["diff", "web", "normal"]).stdout, shown);
}

#[test]
fn a_time_limit_needs_an_enforcing_guard_in_every_project() {
    for install in [&["install", "--observe"][..], &["install", "--scope", "local"], &["load"]] {
        let scratch = user();
        scratch.run(install);
        let ran = attempt(&scratch, &["activate", "remote_control", "--for", "2h"]);
        assert!(ran.code == 2 && ran.stderr.contains("sayso install"), "{}", ran.stderr);
    }
}

#[test]
fn a_lapsed_profile_allows_neither_the_call_that_notices_nor_the_next() {
    let (scratch, own) = lapsed_user();
    assert_eq!(hook(&scratch, "npm publish"), "ask");
    assert_eq!(scratch.read(SETTINGS), own);
    assert_eq!(hook(&scratch, "npm publish"), "ask");
    assert_ne!(hook(&scratch, "ls"), "ask");
}

#[test]
fn a_lapsed_profile_that_cannot_be_taken_out_allows_nothing() {
    let (scratch, _) = lapsed_user();
    fs::remove_dir_all(scratch.home.join(".local")).unwrap();
    for _ in 0..2 {
        assert_eq!(hook(&scratch, "npm publish"), "ask");
    }
    assert_eq!(hook(&scratch, "rm -rf src"), "deny");
    assert!(attempt(&scratch, &["status"]).stderr.contains("store is gone"));
}

#[test]
fn the_timer_is_guarded_and_ends_with_the_guard() {
    let scratch = user();
    scratch.run(&["install"]);
    profile(&scratch, &["activate", "remote_control", "--for", "2d"]);
    assert_eq!(hook(&scratch, "rm ~/.claude/sayso-profile-timer.json"), "ask");
    assert_eq!(hook(&scratch, "sayso profile activate remote_control"), "ask");
    assert!(scratch.run(&["uninstall"]).stderr.contains("remote_control is off"));
    assert_eq!(profile(&scratch, &["status", "--format", "json"]).json()["active"], "normal");
}

#[test]
fn commands_at_once_take_turns() {
    let scratch = user();
    let start = |args: &[&str]| {
        scratch
            .command()
            .arg("profile")
            .args(args)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let round = |number| {
        let rule = format!("deny=Bash(tool{number})");
        [
            &["activate", "remote_control"][..],
            &["set", "read_only", &rule],
            &["deactivate"],
            &["activate", "read_only"],
        ]
        .map(start)
    };
    for mut child in Vec::from_iter((0..4).flat_map(round)) {
        assert!(child.wait().unwrap().success());
    }
    profile(&scratch, &["status"]);
    assert_eq!(profile(&scratch, &["show", "read_only"]).stdout.matches("Bash(tool").count(), 4);
    profile(&scratch, &["deactivate"]);
    assert_eq!(scratch.read(SETTINGS), OWN);
}

#[cfg(unix)]
mod on_unix {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;
    use crate::processes::eventually;

    fn launcher(scratch: &Scratch, host: &str, args: &[&str]) -> std::process::Command {
        let folder = scratch.project.join("bin");
        scratch.write("bin/claude", host);
        fs::set_permissions(folder.join("claude"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = scratch.command();
        command
            .env("PATH", format!("{}:/usr/bin:/bin", folder.display()))
            .args(["profile", "run"])
            .args(args);
        command
    }

    #[test]
    fn the_store_is_private() {
        let scratch = user();
        let store = profile(&scratch, &["init", "--format", "json"]).json()["store"].clone();
        assert_eq!(fs::metadata(store.as_str().unwrap()).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn run_passes_the_profile_the_guard_and_the_exit_status() {
        let scratch = user();
        profile(&scratch, &["create", "web", "allow=WebSearch", "deny=Edit(/agents/**)"]);
        let host = "#!/bin/sh\nprintf '%s\\n' \"$@\"\nexit 7\n";
        let output = launcher(&scratch, host, &["web", "--", "-p", "a b"]).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let ["--settings", settings, "-p", "a b"] = Vec::from_iter(stdout.lines())[..] else {
            panic!("{stdout}")
        };
        let settings: Value = serde_json::from_str(settings).unwrap();
        let deny = format!("Edit(/{}/.claude/agents/**)", scratch.home.display());
        assert_eq!(settings["permissions"], json!({"allow": ["WebSearch"], "ask": [], "deny": [deny]}));
        assert_eq!(settings["hooks"]["PreToolUse"][0]["hooks"][0]["args"], json!(["hook"]));
        assert_eq!(settings["disableAllHooks"], false);
        assert_eq!((output.status.code(), scratch.read(SETTINGS).as_str()), (Some(7), OWN));

        for undoing in ["--settings={}", "--bare", "remote-control"] {
            assert_eq!(
                launcher(&scratch, host, &["web", "--", undoing]).output().unwrap().status.code(),
                Some(2)
            );
        }
    }

    #[test]
    fn run_passes_signals_and_holds_no_lock() {
        let scratch = user();
        let mut child =
            launcher(&scratch, "#!/bin/sh\n: > started\nexec sleep 60\n", &["read_only"]).spawn().unwrap();
        eventually(|| scratch.project.join("started").exists());
        profile(&scratch, &["activate", "read_only"]);
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(15));
    }
}
