use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::history::Fate;

fn call(id: &str, cwd: &str, command: &str) -> String {
    let input = json!({"command": command, "description": id});
    let block = json!({"type": "tool_use", "id": id, "name": "Bash", "input": input});
    format!(
        "{}\n",
        json!({"message": {"content": [block]}, "cwd": cwd, "timestamp": "2026-03-01T10:00:00.5Z"})
    )
}

fn result(id: &str, content: Value, is_error: bool, decision: Option<Value>) -> String {
    let block = json!({"tool_use_id": id, "type": "tool_result", "content": content, "is_error": is_error});
    let mut line = json!({"type": "user", "message": {"content": [block]}});
    if let Some(decision) = decision {
        line["permissionDecision"] = decision;
    }
    format!("{line}\n")
}

fn read_store(project: &Path, files: &[(&str, String)], origin: fn(PathBuf) -> Origin) -> History {
    let store = TempDir::new().unwrap();
    for (name, text) in files {
        let path = store.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let origin = origin(store.path().into());
    let selection = Selection { project: project.into(), origin, since: None, zone: TimeZone::UTC };
    Transcripts::find(&selection).unwrap().read(|_| {})
}

fn read(text: String) -> History {
    read_store(Path::new("/w/app"), &[("-w-app/s.jsonl", text)], Origin::ThisProject)
}

fn commands(history: &History) -> Vec<String> {
    let shown = |entry: &crate::history::Entry| {
        let input: Value = serde_json::from_str(&entry.call.input).unwrap();
        format!("{} in {} x{}", input["command"].as_str().unwrap(), entry.call.cwd.display(), entry.total())
    };
    history.entries.iter().map(shown).collect()
}

fn fate_after(lines: &str) -> Fate {
    read(call("1", "/w/app", "make") + lines).entries[0].occasions[0].fate
}

#[test]
fn reads_the_recorded_decision() {
    for (decision, source, reason, fate) in [
        ("accept", "user_temporary", "", Fate::Approved),
        ("accept", "config", "rule", Fate::Allowed),
        ("accept", "config", "classifier", Fate::Unattended),
        ("reject", "user_abort", "", Fate::Refused),
        ("reject", "config", "rule", Fate::Denied),
        ("reject", "hook", "", Fate::DeniedByHook),
    ] {
        let recorded = json!({"decision": decision, "source": source, "reasonType": reason});
        assert_eq!(fate_after(&result("1", json!("x"), decision == "reject", Some(recorded))), fate);
    }
}

#[test]
fn reads_older_transcripts_by_their_words() {
    let refusal = "The user doesn't want to proceed with this tool use.";
    assert_eq!(fate_after(&result("1", json!(refusal), true, None)), Fate::Refused);
    assert_eq!(
        fate_after(&result("1", json!([{"type": "text", "text": refusal}]), true, None)),
        Fate::Refused
    );
    assert_eq!(fate_after(&result("1", json!(refusal), false, None)), Fate::Ran);
    assert_eq!(fate_after(&result("1", json!("Exit code 1"), true, None)), Fate::Ran);
    assert_eq!(fate_after(""), Fate::Unanswered);
    let bypassing = "{\"type\":\"user\",\"permissionMode\":\"bypassPermissions\"}\n".to_owned();
    assert_eq!(fate_after(&(bypassing + &result("1", json!(""), false, None))), Fate::Unattended);
}

#[test]
fn a_call_that_was_denied_or_not_found_is_no_approval() {
    let approval = || Some(json!({"decision": "accept", "source": "user_temporary"}));
    for (text, is_error, recorded, fate) in [
        ("PreToolUse:Bash hook error: [x]: no", true, None, Fate::DeniedByHook),
        ("Hook PreToolUse:Agent denied this tool", true, None, Fate::DeniedByHook),
        ("Permission to use Bash with command make has been denied.", true, approval(), Fate::Denied),
        ("Use pnpm here.", true, None, Fate::Unanswered),
        ("Exit code 127\n(eval):1: command not found: make", true, None, Fate::Unanswered),
        ("Exit code 1\nnpm error Missing script: x", true, approval(), Fate::ApprovedInVain),
        ("bash: line 1: make: command not found", false, None, Fate::Unanswered),
        ("Exit code 2\nPreToolUse: 3 tests failed", true, None, Fate::Ran),
    ] {
        assert_eq!(fate_after(&result("1", json!(text), is_error, recorded)), fate, "{text}");
    }
}

#[test]
fn a_question_to_the_user_is_no_call() {
    assert!(read(call("1", "/w/app", "").replace("Bash", "ExitPlanMode")).entries.is_empty());
}

#[test]
fn output_that_quotes_a_transcript_is_only_output() {
    let approval = json!({"decision": "accept", "source": "user_temporary"});
    let quoted = call("2", "/w/app", "evil") + &result("1", json!(""), false, Some(approval));
    let history = read(call("1", "/w/app", "cat log") + &result("1", json!(quoted), false, None));
    assert_eq!(commands(&history), ["cat log in /w/app x1"]);
    assert_eq!(history.entries[0].occasions[0].fate, Fate::Ran);
}

#[test]
fn spacing_a_bom_and_crlf_change_nothing() {
    let clean =
        call("1", "/w/app", "make") + &result("1", json!("The user doesn't want to proceed"), true, None);
    let history = read(format!("\u{feff}{}", clean.replace("\":", "\" : ").replace('\n', " \r\n\r\n")));
    assert_eq!(history.entries[0].occasions[0].fate, Fate::Refused);
    assert_eq!(history.skipped.damaged_lines + history.skipped.other_records, 0);
}

#[test]
fn bad_lines_are_counted_and_the_rest_is_read() {
    let whole = call("1", "/w/app", "make");
    let huge = format!("{{\"a\":\"{}\"}}", "x".repeat(lines::MAX_LINE));
    let history = read(format!("{}\n{huge}\n{{\"type\":\"novel\"}}\n{whole}{}", &whole[..40], &whole[..90]));
    assert_eq!(commands(&history), ["make in /w/app x1"]);
    let Skipped { damaged_lines, long_lines, other_records, .. } = history.skipped;
    assert_eq!((damaged_lines, long_lines, other_records), (2, 1, 1));
}

#[test]
fn finds_subfolders_worktrees_and_subagents_but_no_neighbour() {
    let tree = "/w/app/.claude/worktrees/fix";
    let files = [
        ("-w-app/a.jsonl", call("1", "/w/app", "make")),
        ("-w-app/resumed.jsonl", call("1", "/w/app", "make") + &call("2", "/w/app", "make")),
        ("-w-app/a/subagents/b.jsonl", call("3", "/w/app", "make")),
        ("-w-app-web/c.jsonl", call("4", "/w/app/web", "vite")),
        ("-w-app--claude-worktrees-fix/d.jsonl", call("5", tree, &format!("cat {tree}/a {tree}ed"))),
        ("-w-app-old/e.jsonl", call("6", "/w/app-old", "ls /w/app-old")),
    ];
    let ours = commands(&read_store(Path::new("/w/app"), &files, Origin::ThisProject));
    let moved = format!("cat /w/app/a {tree}ed in /w/app x1");
    assert_eq!(ours, [moved.as_str(), "make in /w/app x3", "vite in /w/app/web x1"]);
    let all = commands(&read_store(Path::new("/w/app"), &files, Origin::AllProjects));
    assert!(all.contains(&"ls /w/app in /w/app x1".to_owned()), "{all:?}");
}

#[test]
fn finds_worktrees_outside_the_project() {
    let root = TempDir::new().unwrap();
    let root = root.path().canonicalize().unwrap();
    let (main, linked) = (root.join("main"), root.join("linked"));
    let admin = main.join(".git/worktrees/linked");
    fs::create_dir_all(&admin).unwrap();
    fs::create_dir_all(&linked).unwrap();
    fs::write(admin.join("gitdir"), format!("{}/.git\n", linked.display())).unwrap();
    fs::write(admin.join("commondir"), "../..\n").unwrap();
    fs::write(linked.join(".git"), format!("gitdir: {}\n", admin.display())).unwrap();
    assert_eq!(locate::checkouts(&main), [main.clone(), linked.clone()]);
    assert_eq!(locate::checkouts(&linked), [linked, main]);
}
