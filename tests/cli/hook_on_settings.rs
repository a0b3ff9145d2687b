use serde_json::json;

use crate::scratch::{Ran, Scratch};

const SETTINGS: &str = ".claude/settings.json";

fn after_edit(scratch: &Scratch, name: &str) -> Ran {
    let input = json!({"file_path": scratch.project.join(name)});
    let event = json!({"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": input, "cwd": scratch.project});
    scratch.run_with_input(&["hook"], &event.to_string())
}

#[test]
fn an_edit_that_loses_rules_goes_back_to_claude() {
    let scratch = Scratch::new();
    for (text, cause) in
        [("{\n\"a\": 1,}", "trailing comma"), (r#"{"permissions": {"deny": ["Write(a)"]}}"#, "Edit(a)")]
    {
        let ran = after_edit(scratch.write(SETTINGS, text), SETTINGS);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
        assert!(
            ran.stderr.contains(".claude/settings.json:") && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_broad_rule_is_a_warning() {
    let scratch = Scratch::new();
    let ran =
        after_edit(scratch.write(SETTINGS, r#"{"permissions": {"allow": ["Bash(node *)"]}}"#), SETTINGS);
    let answer = &ran.json()["hookSpecificOutput"];
    assert_eq!((ran.code, &answer["hookEventName"]), (0, &json!("PostToolUse")));
    assert!(answer["additionalContext"].as_str().unwrap().contains("Bash(node *)"));
}

#[test]
fn other_files_and_good_settings_get_silence_and_a_missing_file_an_error() {
    let scratch = Scratch::new();
    assert_eq!(after_edit(&scratch, SETTINGS).code, 1);
    scratch
        .write(SETTINGS, r#"{"permissions": {"deny": ["Read(.env)"]}}"#)
        .write(".vscode/settings.json", "{,");
    for name in [SETTINGS, ".vscode/settings.json"] {
        let ran = after_edit(&scratch, name);
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
    }
}

#[test]
fn start_up_warns_of_a_dropped_file_only() {
    let scratch = Scratch::new();
    let event = json!({"hook_event_name": "SessionStart", "cwd": scratch.project}).to_string();
    assert_eq!(scratch.write(SETTINGS, "{}").run_with_input(&["hook"], &event).stdout, "");
    let ran = scratch
        .write(SETTINGS, r#"{"permissions": {"deny": ["Read(a)",]}}"#)
        .run_with_input(&["hook"], &event);
    assert!(ran.json()["systemMessage"].as_str().unwrap().contains("1 deny rule is lost"));
}
