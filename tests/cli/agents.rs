//! The guard in agents other than Claude Code.

use std::fs;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch};

const RULES: &str = r#"{"permissions": {"allow": ["Bash(make *)"], "ask": ["Bash(deploy *)"],
    "deny": ["Bash(git push --force *)", "Read(./secret.txt)", "Edit(./locked/**)"]}}"#;
const AGENTS: [&str; 7] = ["codex", "gemini", "copilot", "opencode", "qwen", "pi", "cursor"];

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", RULES).write("secret.txt", "x").write("locked/a.txt", "x");
    scratch
}

fn event(scratch: &Scratch, tool: &str, input: Value) -> Value {
    json!({"cwd": scratch.project, "tool_name": tool, "tool_input": input})
}

fn hook(scratch: &Scratch, agent: &str, event: &Value) -> Ran {
    scratch.run_with_input(&["hook", "--agent", agent], &event.to_string())
}

fn verdict(stdout: &str) -> &'static str {
    ["deny", "ask", "allow"].into_iter().find(|it| stdout.contains(&format!(":\"{it}\""))).unwrap_or("")
}

fn answer(scratch: &Scratch, agent: &str, tool: &str, input: Value) -> &'static str {
    let ran = hook(scratch, agent, &event(scratch, tool, input));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    verdict(&ran.stdout)
}

#[test]
fn copilot_gets_right_answers_from_claude_codes_hook_without_its_arguments() {
    let scratch = project();
    let bare = |tool, input| {
        let mut event = event(&scratch, tool, input);
        (event["hook_event_name"], event["timestamp"]) = ("PreToolUse".into(), "now".into());
        let mut command = Command::from_std(scratch.command());
        command.env("COPILOT_CLI", "1").env("CLAUDE_PROJECT_DIR", &scratch.project);
        let ran = command.write_stdin(event.to_string()).assert().success();
        verdict(str::from_utf8(&ran.get_output().stdout).unwrap())
    };
    scratch.run(&["install", "--scope", "local"]);
    assert_eq!(bare("Read", json!({"path": "secret.txt"})), "deny");
    assert_eq!(bare("Edit", json!("*** Begin Patch\n*** Add File: locked/b\n+x\n*** End Patch\n")), "deny");
    assert_eq!(bare("Bash", json!({"command": "make all"})), "");
    scratch.run(&["install", "--scope", "local", "--observe"]);
    assert_eq!(bare("Read", json!({"path": "secret.txt"})), "");
}

#[test]
fn an_ask_that_can_not_be_shown_is_approved_for_one_call() {
    let scratch = project();
    let deploy = |id: &str, command: &str| {
        let mut event = event(&scratch, "Bash", json!({"command": command, "description": id}));
        event["tool_use_id"] = id.into();
        hook(&scratch, "codex", &event).stdout
    };
    let stopped = deploy("1", "deploy a");
    assert_eq!(verdict(&stopped), "deny");
    let code = &stopped.split("sayso approve ").nth(1).unwrap()[..8];
    assert_eq!(verdict(&deploy("2", &format!("sayso approve {code}"))), "deny");
    assert_eq!(verdict(&deploy("3", "deploy a")), "deny");

    assert!(scratch.run(&["approve", code]).stdout.contains("Bash(deploy a)"));
    assert_eq!(verdict(&deploy("4", "deploy b")), "deny");
    assert_eq!(deploy("5", "deploy a"), "");
    assert_eq!(deploy("5", "deploy a"), "", "a second hook judges the same call");
    assert_eq!(scratch.run(&["approve", code]).code, 2);
    assert_eq!(verdict(&deploy("6", "deploy a")), "deny");
    assert_eq!(scratch.run(&["approve", "../../x"]).code, 2);
    assert!(!deploy("7", "git push -f").contains("sayso approve"));
}

#[test]
fn the_projects_rules_follow_a_call_into_any_folder() {
    let scratch = project();
    let mut away = event(&scratch, "Bash", json!({"command": "cat project/secret.txt"}));
    away["cwd"] = json!(scratch.home);
    assert_eq!(verdict(&hook(&scratch, "codex", &away).stdout), "deny");
    let input = json!({"command": "echo > a.txt", "dir_path": "locked"});
    assert_eq!(answer(&scratch, "gemini", "run_shell_command", input), "deny");
    // Gemini CLI would find the file by its name.
    assert_eq!(
        answer(&scratch, "gemini", "replace", json!({"file_path": "a.txt", "old_string": "x"})),
        "deny"
    );
}

#[test]
fn searches_and_unknown_tools_meet_read_rules() {
    let scratch = project();
    assert_eq!(answer(&scratch, "opencode", "grep", json!({"pattern": "x"})), "deny");
    assert!(scratch.run(&["why"]).stdout.contains("A narrower path"));
    assert_eq!(answer(&scratch, "opencode", "grep", json!({"pattern": "x", "include": "*.rs"})), "");
    assert_eq!(answer(&scratch, "opencode", "grep", json!({"pattern": "x", "path": "locked"})), "");
    assert_eq!(answer(&scratch, "opencode", "glob", json!({"pattern": "*"})), "");
    assert_eq!(answer(&scratch, "qwen", "view_slides", json!({"file_path": "secret.txt"})), "deny");
}

#[test]
fn a_live_shell_is_unreadable_only_where_the_agent_can_type_into_it() {
    let scratch = project();
    for command in ["bash", "python3", "cat | sh", "env zsh -i"] {
        assert_eq!(answer(&scratch, "codex", "Bash", json!({"command": command})), "deny", "{command}");
        assert_eq!(answer(&scratch, "pi", "bash", json!({"command": command})), "", "{command}");
    }
    for command in ["echo ls | bash", "python3 tool.py", "node --version"] {
        assert_eq!(answer(&scratch, "codex", "Bash", json!({"command": command})), "", "{command}");
    }
}

#[test]
fn qwen_is_allowed_a_call_only_where_that_overrides_nothing() {
    let scratch = project();
    let prompt = |input| {
        let mut event = event(&scratch, "run_shell_command", input);
        event["hook_event_name"] = "PermissionRequest".into();
        verdict(&hook(&scratch, "qwen", &event).stdout)
    };
    let make = || prompt(json!({"command": "make all"}));
    assert_eq!(make(), "allow");
    assert_eq!(prompt(json!({"command": "deploy a"})), "");
    assert_eq!(prompt(json!({"command": "make all", "directory": scratch.home})), "");
    fs::remove_file(scratch.home.join(".claude.json")).unwrap();
    assert_eq!(make(), "");
    scratch.write(
        "../.qwen/trustedFolders.json",
        json!({scratch.project.to_str().unwrap(): "TRUST_FOLDER"}).to_string(),
    );
    assert_eq!(make(), "allow");
    scratch.write("../.qwen/settings.json", r#"{"permissions": {"ask": ["Bash(make all)"]}}"#);
    assert_eq!(make(), "");
}

#[test]
fn every_agents_hook_is_protected_from_every_agent() {
    let scratch = project();
    assert_eq!(scratch.guard("echo x > .github/hooks/pre-commit"), "");
    for scope in ["user", "project"] {
        let ran =
            scratch.run(&["install", "--agent", &AGENTS.join(","), "--scope", scope, "--format", "json"]);
        for file in ran.json().as_array().unwrap().iter().map(|report| report["file"].as_str().unwrap()) {
            assert_eq!(scratch.guard(&format!("rm {file}")), "ask", "{file}");
            assert_eq!(answer(&scratch, "gemini", "write_file", json!({"file_path": file})), "ask", "{file}");
        }
    }
    for command in ["echo x >> ~/.codex/config.toml", "codex features disable hooks", "rm -r ~/.pi"] {
        assert_eq!(scratch.guard(command), "ask", "{command}");
    }
    assert_eq!(scratch.guard("echo x >> ~/.codex/AGENTS.md"), "");
}

#[test]
fn an_agent_may_throw_away_what_it_has_made_or_read() {
    let scratch = project();
    scratch.write(".git/HEAD", "ref: refs/heads/main\n").write(".git/objects/x", "").write(".git/refs/x", "");
    scratch.track(&[]).write("theirs.md", "notes");
    let call = |conversation: &str, tool, input| {
        let mut event = event(&scratch, tool, input);
        event["session_id"] = conversation.into();
        verdict(&hook(&scratch, "opencode", &event).stdout)
    };
    let patch = "*** Begin Patch\n*** Add File: one.md\n+x\n*** Add File: two.md\n+x\n*** End Patch";
    assert_eq!(call("a", "apply_patch", json!({"patchText": patch})), "");
    scratch.write("one.md", "x").write("two.md", "x");
    // Not every file system records a file's birth.
    if fs::metadata(scratch.project.join("two.md")).unwrap().created().is_ok() {
        assert_eq!(call("a", "bash", json!({"command": "rm two.md"})), "");
    }
    assert_eq!(call("b", "bash", json!({"command": "rm two.md"})), "deny");

    let overwrite = || call("c", "write", json!({"filePath": "theirs.md", "content": "x"}));
    assert_eq!(overwrite(), "deny");
    assert_eq!(call("c", "read", json!({"filePath": "theirs.md"})), "");
    assert_eq!(overwrite(), "");
}

#[test]
fn a_failure_or_an_unknown_event_blocks() {
    let scratch = project();
    for agent in AGENTS {
        let ran = scratch.run_with_input(&["hook", "--agent", agent], "{");
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{agent}");
        assert!(ran.stderr.contains("no hook event"), "{}", ran.stderr);
    }
    let code = |event: Value| scratch.run_with_input(&["hook"], &event.to_string()).code;
    assert_eq!(code(json!({"hook_event_name": "PreAnything", "tool_name": "Bash"})), 2);
    assert_eq!(
        code(json!({"hook_event_name": "PreToolUse", "turn_id": "1", "model": "m", "tool_name": "Bash"})),
        2
    );
    assert_eq!(code(json!({"hook_event_name": "Stop"})), 0);
}

#[test]
fn install_and_uninstall_keep_every_other_byte() {
    let scratch = Scratch::new();
    let theirs = r#"{"type": "command", "command": "lint"}"#;
    let files = [
        (
            ".gemini/settings.json",
            "\u{feff}// mine\r\n{\r\n\t\"a\": 1, // one\r\n\t\"b\": [2,], /* two */\r\n}\r\n".to_owned(),
        ),
        (
            ".qwen/settings.json",
            format!("{{\"hooks\": {{\"PreToolUse\": [{{\"hooks\": [{theirs}]}} // lint\n]}}}}"),
        ),
        (
            ".codex/hooks.json",
            format!("{{\n    \"hooks\": {{\n        \"Stop\": [{{\"hooks\": [{theirs}]}}]\n    }}\n}}"),
        ),
        (".cursor/hooks.json", format!("{{\"version\":1,\"hooks\":{{\"preToolUse\":[{theirs}]}}}}\n")),
    ];
    for (name, text) in &files {
        scratch.write(&format!("../{name}"), text);
    }
    for name in [".copilot", ".pi/agent"] {
        fs::create_dir_all(scratch.home.join(name)).unwrap();
    }
    let changes = |args: &[&str]| {
        let reports = scratch.run(&[args, &["--agent", "all", "--format", "json"]].concat()).json();
        reports.as_array().unwrap().iter().filter(|report| report["changed"] == true).count()
    };
    assert_eq!(changes(&["install"]), 6);
    assert_eq!(changes(&["install"]), 0);
    assert_eq!(changes(&["install", "--observe"]), 6);
    assert_eq!(scratch.read("../.gemini/settings.json").matches("--agent gemini").count(), 1);
    assert_eq!(changes(&["uninstall"]), 6);
    for (name, text) in &files {
        assert_eq!(&scratch.read(&format!("../{name}")), text);
    }
    assert!(!scratch.home.join(".copilot/hooks/sayso.json").exists());
    assert!(!scratch.home.join(".pi/agent/extensions/sayso.js").exists());
}

#[test]
fn a_file_that_can_not_be_changed_is_left_and_the_others_are_done() {
    let scratch = Scratch::new();
    scratch.write("../.codex/hooks.json", "{\n\"hooks\": ").write("../.pi/agent/extensions/sayso.js", "mine");
    let ran = scratch.run(&["install", "--agent", "codex,pi,qwen"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (2, "Installed the guard in ~/.qwen/settings.json\n"));
    assert!(ran.stderr.contains("hooks.json:2: ") && ran.stderr.contains("is not sayso's"), "{}", ran.stderr);
    assert_eq!(scratch.run(&["uninstall", "--agent", "pi"]).code, 2);
    assert_eq!(scratch.read("../.pi/agent/extensions/sayso.js"), "mine");
    assert_eq!(scratch.run(&["install", "--agent", "qwen", "--scope", "local"]).code, 2);
}

#[test]
fn doctor_says_whether_an_agent_will_run_the_guard() {
    let scratch = Scratch::new();
    let doctor = |code: i32, words: &str| {
        let ran = scratch.run(&["doctor"]);
        assert!(ran.code == code && ran.stdout.contains(words), "{}", ran.stdout);
    };
    scratch.write("../.gemini/settings.json", "{}");
    doctor(0, "`sayso install --agent gemini` guards it");
    scratch.run(&["install", "--agent", "gemini"]);
    doctor(1, "a folder that you have not trusted");
    scratch.write(
        "../.gemini/trustedFolders.json",
        json!({scratch.home.to_str().unwrap(): "TRUST_FOLDER"}).to_string(),
    );
    doctor(0, "settings.json: in force");
    let settings = scratch.read("../.gemini/settings.json");
    scratch.write(
        "../.gemini/settings.json",
        settings.replace("\"hooks\": [", "\"matcher\": \"glob\", \"hooks\": ["),
    );
    doctor(1, "only calls of glob");
    scratch.write("../.gemini/settings.json", settings.replace("30000", "1"));
    doctor(0, "not as sayso writes it");
    scratch.write("../.gemini/settings.json", &settings[..settings.len() - 3]);
    doctor(1, "can't be read: line");
    scratch.write("../.gemini/settings.json", &settings);
    scratch.write(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    doctor(1, "switches it off");
    scratch.run(&["uninstall", "--agent", "gemini"]);
    scratch.run(&["install", "--agent", "codex"]);
    doctor(1, "not reviewed");
}
