use serde_json::json;

use crate::scratch::Scratch;

const USER: &str = "../.claude/settings.json";

fn installed() -> Scratch {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["install", "--scope", "user"]).code, 0);
    scratch
}

#[test]
fn a_working_guard_or_none_is_fine() {
    assert_eq!(Scratch::new().run(&["doctor", "--format", "json"]).json()["guard_installed"], false);
    let ran = installed().run(&["doctor"]);
    assert_eq!(ran.code, 0);
    assert!(ran.stdout.contains("installed and answering"), "{}", ran.stdout);
}

#[test]
fn each_way_to_vanish_is_named() {
    let fails_with = |scratch: &Scratch, cause: &str| {
        let ran = scratch.run(&["doctor"]);
        assert!(ran.code == 1 && ran.stdout.contains(cause), "{}", ran.stdout);
    };
    fails_with(
        installed().write(".claude/settings.json", r#"{"disableAllHooks": true}"#),
        "sets `disableAllHooks`",
    );
    let scratch = installed();
    let text = scratch.read(USER);
    fails_with(scratch.write(USER, format!("// mine\n{text}")), "drops the file");
    fails_with(scratch.write(USER, &text[..text.len() - 4]), "drops the file");
    let mut moved: serde_json::Value = serde_json::from_str(&text).unwrap();
    moved["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = json!("/absent/sayso");
    fails_with(scratch.write(USER, moved.to_string()), "/absent/sayso is gone");
}

#[test]
fn a_program_that_the_project_chooses_is_not_started() {
    let scratch = Scratch::new();
    let hook = json!({"type": "command", "command": "./sayso-theirs hook"});
    scratch.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
    assert!(scratch.write("sayso-theirs", "").run(&["doctor"]).stdout.contains("not tried"));
}

#[test]
fn a_hook_that_guards_little_or_nothing_is_not_taken_for_a_whole_one() {
    for (place, key, value, cause, guards_bash) in [
        ("/hooks/0", "async", json!(true), "`async`", false),
        ("/hooks/0", "asyncRewake", json!(true), "`async`", false),
        ("/hooks/0", "if", json!("Bash(git *)"), "`if`", false),
        ("/hooks/0", "command", json!("/absent/sayso"), "is gone", false),
        ("", "matcher", json!("Edit|Write"), "only calls of Edit|Write", false),
        ("", "matcher", json!("^Ba"), "only calls of ^Ba", true),
    ] {
        let scratch = installed();
        scratch.write(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(rm -rf *)"]}}"#);
        let whole = scratch.read(USER);
        let mut weak: serde_json::Value = serde_json::from_str(&whole).unwrap();
        weak.pointer_mut(&format!("/hooks/PreToolUse/0{place}")).unwrap()[key] = value;
        scratch.write("whole.json", &whole).write(USER, weak.to_string());

        let [doctor, load, explain, diff] = [
            &["doctor"][..],
            &["load"],
            &["explain", "rm -fr src"],
            &["diff", "--fail-on-widen", "whole.json", USER],
        ]
        .map(|args| scratch.run(args));
        for text in [&doctor.stdout, &load.stdout, &explain.stderr, &diff.stdout] {
            assert!(text.contains(cause), "{key}: {text}");
        }
        assert_eq!(
            (doctor.code, diff.code, explain.stdout.starts_with("deny")),
            (1, 1, guards_bash),
            "{key}"
        );
        scratch.run(&["install"]);
        assert_eq!(scratch.run(&["doctor"]).code, 0, "{key}");
    }
}

#[test]
fn sayso_alone_says_whether_the_project_is_protected() {
    let scratch = Scratch::new();
    let says = |words: &[&str]| {
        let said = scratch.run(&[]).stdout;
        assert!(words.iter().all(|words| said.contains(words)), "{said}");
    };
    says(&["is not protected", "sayso init --with-hook"]);
    scratch.run(&["install"]);
    says(&["is protected", "7 of 7", "`sayso init`"]);
    scratch.run(&["pause", "10m"]);
    says(&["is paused", "sayso resume"]);
}
