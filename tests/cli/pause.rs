//! `sayso pause` and `sayso resume`.

use serde_json::json;

use crate::scratch::Scratch;

fn paused() -> Scratch {
    let scratch = Scratch::new();
    let rules = json!({"allow": ["Bash(make *)"], "ask": ["Bash(make ship *)", "Bash(ls -R *)"], "deny": ["Bash(frob *)"]});
    scratch.write(".claude/settings.json", json!({"permissions": rules}).to_string());
    assert_eq!(scratch.guard("make -k ship"), "ask");
    assert_eq!(scratch.run(&["pause", "10m"]).code, 0);
    scratch
}

#[test]
fn a_lifted_ask_is_silence_and_never_an_allow() {
    let scratch = paused();
    for command in ["make -k ship", "ls -aR", "$TOOL now"] {
        assert_eq!(scratch.guard(command), "", "{command}");
    }
    assert_eq!(scratch.guard("ls"), "allow");
    assert!(scratch.run(&["log"]).stdout.contains("but is paused"));
    scratch.run(&["resume"]);
    assert_eq!(scratch.guard("make -k ship"), "ask");
}

#[test]
fn deny_rules_and_self_protection_stay() {
    let scratch = paused();
    assert_eq!(scratch.guard("make -k ship; (frob it)"), "deny");
    for command in [
        "ssh box frob it",
        "sayso pause 1h",
        "$TOOL now; sayso pause",
        "sayso log --off",
        "sayso log --clear",
        "echo {} > ~/.local/state/sayso/pauses.json",
    ] {
        assert_eq!(scratch.guard(command), "ask", "{command}");
    }
    assert_eq!(["sayso resume", "sayso log --stopped"].map(|command| scratch.guard(command)), ["", ""]);
}

#[test]
fn a_pause_is_for_one_project_and_ends_by_itself() {
    let scratch = paused();
    let start = |folder: &str| {
        let event = json!({"hook_event_name": "SessionStart", "cwd": scratch.project.join(folder)});
        scratch.run_with_input(&["hook"], &event.to_string()).stdout.contains("paused until")
    };
    scratch.write("../other/a.txt", "");
    assert!(start(".") && !start("../other"));

    let ended = json!({scratch.project.to_str().unwrap(): "2020-01-01T00:00:00Z"});
    for text in [&ended.to_string(), "{ damaged"] {
        scratch.write("../.local/state/sayso/pauses.json", text);
        assert!(!start(".") && scratch.guard("make -k ship") == "ask");
    }
    assert_eq!(scratch.run(&["pause", "2d"]).code, 2);
}
