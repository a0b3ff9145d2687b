use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::scratch::Scratch;

fn project(settings: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", settings.to_string());
    scratch
}

fn event(scratch: &Scratch, name: &str, command: &str) -> String {
    let input = json!({"command": command});
    json!({"hook_event_name": name, "tool_name": "Bash", "tool_input": input, "cwd": scratch.project, "permission_mode": "default"}).to_string()
}

/// The decision and its reason; both empty for silence.
fn read_answer(stdout: &str) -> (String, String) {
    let answer: Value = serde_json::from_str(stdout).unwrap_or_default();
    let field = |name: &str| answer["hookSpecificOutput"][name].as_str().unwrap_or("").to_owned();
    (field("permissionDecision"), field("permissionDecisionReason"))
}

fn answer(scratch: &Scratch, command: &str) -> (String, String) {
    let ran = scratch.run_with_input(&["hook"], &event(scratch, "PreToolUse", command));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    read_answer(&ran.stdout)
}

#[test]
fn a_deny_names_the_rule_the_file_and_a_way_on() {
    let scratch = project(json!({"permissions": {"deny": ["Read(./.env)"]}}));
    scratch.write(".env", "x");
    let (decision, reason) = answer(&scratch, "grep -r x .");
    assert_eq!(decision, "deny");
    for part in
        ["Read(./.env)", ".claude/settings.json:1", "--exclude=.env", "sayso explain --guard 'grep -r x .'"]
    {
        assert!(reason.contains(part), "{reason}");
    }
    assert_eq!(answer(&scratch, "grep -r --exclude=.env x .").0, "allow");
}

#[test]
fn gits_listings_hold_only_what_its_index_does() {
    let scratch = project(json!({"permissions": {"deny": ["Read(./.env)"]}}));
    scratch.write(".env", "x").track(&["a.txt"]);
    assert_eq!(answer(&scratch, "git ls-files | xargs wc -l").0, "allow");
    scratch.track(&[".env"]);
    assert_eq!(answer(&scratch, "git ls-files | xargs wc -l").0, "ask");
    assert_ne!(answer(&scratch, "(git log -p)").0, "allow");
}

#[test]
fn a_projects_allow_rules_wait_for_trust() {
    let scratch = project(
        json!({"permissions": {"allow": ["Bash(deploy *)"]}, "regexPermissions": {"allow": ["Bash(^ship)"]}}),
    );
    assert_eq!(answer(&scratch, "(deploy; ship)").0, "allow");
    scratch.write("../.claude.json", "{}");
    assert_eq!(answer(&scratch, "(deploy)").0, "");
    assert_eq!(answer(&scratch, "(ship)").0, "");
}

#[test]
fn trust_that_is_taken_back_counts_in_a_large_state_file_too() {
    let scratch = project(json!({"permissions": {"allow": ["Bash(deploy *)"]}}));
    for (is_trusted, wanted) in [(true, "allow"), (false, "")] {
        let projects = json!({scratch.project.to_str().unwrap(): {"hasTrustDialogAccepted": is_trusted}});
        scratch.write(
            "../.claude.json",
            json!({"history": "x".repeat(1 << 20), "projects": projects}).to_string(),
        );
        assert_eq!([answer(&scratch, "(deploy)").0, answer(&scratch, "(deploy)").0], [wanted; 2]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_hosts_flags_decide_which_rules_count() {
    let scratch = project(json!({"permissions": {"allow": ["Bash(deploy *)"]}}));
    let answer_under = |host: String, command| {
        let mut hook = assert_cmd::Command::from_std(scratch.command());
        let output = hook
            .arg("hook")
            .env("CLAUDE_PID", host)
            .write_stdin(event(&scratch, "PreToolUse", command))
            .output();
        read_answer(&String::from_utf8(output.unwrap().stdout).unwrap()).0
    };
    let with_flags = |flags: &[&str], command| {
        let mut host = std::process::Command::new("/bin/sh");
        let mut host = host
            .args(["-c", "echo; read line", "claude"])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        std::io::Read::read_exact(host.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        let decision = answer_under(host.id().to_string(), command);
        host.wait().unwrap();
        decision
    };
    assert_eq!(with_flags(&["--verbose"], "(deploy)"), "allow");
    assert_eq!(with_flags(&["--setting-sources", "user,local"], "(deploy)"), "");
    assert_eq!(with_flags(&["--settings", "gone.json"], "(deploy)"), "");
    assert_eq!(with_flags(&["--allowedTools", "Edit,Bash(ship it)"], "(ship it)"), "allow");
    assert_eq!(with_flags(&["--disallowedTools=Bash(rm -rf *)"], "rm -fr x"), "deny");
    assert_eq!(
        with_flags(&["--settings", r#"{"permissions": {"ask": ["Bash(deploy *)"]}}"#], "(deploy)"),
        "ask"
    );
    assert_eq!(answer_under("none".into(), "(deploy)"), "");
    assert_eq!(answer_under("none".into(), "(ls)"), "allow");
}

#[test]
fn what_can_not_be_judged_asks() {
    let scratch = project(json!({}));
    for input in
        ["", "{", "[]", r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash"}"#, &"[".repeat(100_000)]
    {
        assert_eq!(read_answer(&scratch.run_with_input(&["hook"], input).stdout).0, "ask", "{input:.20}");
    }
    let endless = format!(
        "f() {{ {} }}; f",
        "for a in 1 2 3 4 5 6 7 8; do ".repeat(12) + "ls; " + &"done; ".repeat(12)
    );
    for command in ["echo 'open", &"$(".repeat(100_000), &endless] {
        assert_eq!(answer(&scratch, command).0, "ask", "{command:.20}");
    }
    scratch.write(".claude/settings.json", b"{\"permissions\": \xff");
    assert!(answer(&scratch, "ls").1.contains("settings.json"));
}

#[test]
fn input_that_never_ends_asks() {
    let scratch = project(json!({}));
    let mut hook =
        scratch.command().arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(b"{").unwrap();
    let output = hook.wait_with_output().unwrap();
    assert_eq!(read_answer(&String::from_utf8(output.stdout).unwrap()).0, "ask");
}

#[test]
fn a_dropped_files_deny_rules_hold_and_the_user_is_told() {
    let scratch = Scratch::new();
    scratch.write(
        ".claude/settings.json",
        r#"{"permissions": {"allow": ["Bash(deploy)"], "deny": ["Bash(rm *)",]}}"#,
    );
    let ran = scratch.run_with_input(&["hook"], &event(&scratch, "PreToolUse", "rm a"));
    assert_eq!(read_answer(&ran.stdout).0, "deny");
    assert!(ran.json()["systemMessage"].as_str().unwrap().contains("settings.json"));
    assert_eq!(answer(&scratch, "deploy").0, "");
}

#[test]
fn the_users_file_adds_entries_and_exceptions() {
    let scratch = project(json!({"permissions": {"deny": ["Read(./.env)"]}}));
    scratch.write(".env", "x");
    assert_eq!(answer(&scratch, "starter .env").0, "ask");
    let own = "[[exceptions]]\nrule = 'Read(./.env)'\ncommand = 'starter *'\n\n[programs.peek]\nclass = 'reads'\noperands = 'read...'\n";
    scratch.write("../.config/sayso/guard.toml", own);
    assert_eq!(answer(&scratch, "starter .env").0, "");
    assert_eq!(answer(&scratch, "peek .env").0, "deny");
    assert_eq!(answer(&scratch, "peek a.txt").0, "allow");
    scratch.write("../.config/sayso/guard.toml", "[[exceptions]]\nrule = 'Read(./.env)'\ncommand = '*'\n");
    let (decision, reason) = answer(&scratch, "ls");
    assert!(decision == "ask" && reason.contains("guard.toml:3"), "{reason}");
}

#[test]
fn observing_answers_nothing_and_logs_in_private() {
    let scratch = project(json!({"permissions": {"deny": ["Bash(deploy *)"]}}));
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let input = event(&scratch, "PreToolUse", &format!("deploy --token {token}"));
    assert_eq!(scratch.run_with_input(&["hook", "--observe", "--log", "log.jsonl"], &input).stdout, "");
    let line: Value = serde_json::from_str(&scratch.read("log.jsonl")).unwrap();
    assert_eq!((&line["answer"], &line["rule"]), (&json!("deny"), &json!("Bash(deploy *)")));
    assert!(!line.to_string().contains(&token));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&scratch.project.join("log.jsonl").metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn an_approved_suggestion_saves_that_call_alone() {
    let scratch = project(json!({"regexPermissions": {"suggestOnPassthrough": true}}));
    let (decision, reason) = answer(&scratch, "deploy now a.b");
    assert!(decision == "ask" && reason.contains(r#"Suggested: "Bash(^deploy\s+now\b)""#), "{reason}");
    let ran = scratch.run_with_input(&["hook"], &event(&scratch, "PostToolUse", "deploy now a.b"));
    assert!(ran.stdout.contains("saved"), "{}", ran.stderr);
    assert_eq!(answer(&scratch, "deploy now a.b").0, "allow");
    assert_eq!(answer(&scratch, "deploy now axb").0, "ask");
}

#[test]
fn wildcard_rules_are_converted_or_shown_as_they_go() {
    let local = |option: Value| {
        let scratch = project(json!({"regexPermissions": {"guardNativePermissions": option}}));
        let rules =
            json!({"allow": ["Bash(cowsay:*)", "Edit", "Read(*.md)", "mcp__a__b"], "deny": ["Bash(rm *)"]});
        scratch.write(".claude/settings.local.json", json!({"permissions": rules}).to_string());
        let told = scratch.run_with_input(&["hook"], &event(&scratch, "PostToolUse", "ls")).stdout;
        assert!(told.contains("Bash(cowsay:*)"), "{told}");
        let settings: Value = serde_json::from_str(&scratch.read(".claude/settings.local.json")).unwrap();
        assert_eq!(settings["permissions"]["deny"], json!(["Bash(rm *)"]));
        (
            settings["permissions"]["allow"].clone(),
            answer(&scratch, "cowsay hi").0,
            answer(&scratch, "cowsay-x").0,
        )
    };
    assert_eq!(local(json!("auto")), (json!(["Edit", "Read(*.md)", "mcp__a__b"]), "allow".into(), "".into()));
    assert_eq!(local(json!(true)), (json!(["Edit", "mcp__a__b"]), "".into(), "".into()));
}
