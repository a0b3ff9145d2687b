//! Rules from beyond the project's own files: the folders above, a served policy, and in worktrees.

use serde_json::{Value, json};

use crate::scratch::Scratch;

const SERVED: &str = "../.claude/remote-settings.json";

fn denying(rules: &[&str]) -> String {
    json!({"permissions": {"deny": rules}}).to_string()
}

/// The hook's answer in a session that started in `start` and stands in `cwd`, both named from the project.
fn answer(scratch: &Scratch, (start, cwd): (&str, &str), mut event: Value) -> Value {
    event["cwd"] = json!(scratch.project.join(cwd).canonicalize().unwrap());
    let mut command = assert_cmd::Command::from_std(scratch.command());
    let command = command.arg("hook").env("CLAUDE_PROJECT_DIR", scratch.project.join(start));
    serde_json::from_slice(&command.write_stdin(event.to_string()).output().unwrap().stdout)
        .unwrap_or_default()
}

fn verdict(scratch: &Scratch, folders: (&str, &str), command: &str) -> String {
    let event =
        json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
    answer(scratch, folders, event)["hookSpecificOutput"]["permissionDecision"]
        .as_str()
        .unwrap_or("silent")
        .to_owned()
}

#[test]
fn the_guard_holds_the_deny_and_ask_rules_of_the_folders_above() {
    let scratch = Scratch::new();
    let deny = ["Bash(git push --force *)", "Read(.env*)", "Read(!.env.example)", "Read(/keys/**)"];
    let top = json!({"permissions": {"deny": deny, "allow": ["Bash(make *)"]}});
    scratch.write(".git/HEAD", "").write(".claude/settings.json", top.to_string());
    scratch.write("packages/.claude/settings.local.json", r#"{"permissions": {"ask": ["Bash(make ship)"]}}"#);
    for file in [".env", ".env.example", "keys/a", "packages/api/.env", "packages/api/keys/a"] {
        scratch.write(file, "");
    }
    let api = ("packages/api", "packages/api");
    for stopped in ["git push origin -f", "cat ../../.env", "cat .env", "xxd ../../keys/a"] {
        assert_eq!(verdict(&scratch, api, stopped), "deny", "{stopped}");
    }
    assert_eq!(["make ship", "make all"].map(|command| verdict(&scratch, api, command)), ["ask", "silent"]);
    assert!(
        ["cat keys/a", "cat ../../.env.example"]
            .iter()
            .all(|command| verdict(&scratch, api, command) != "deny")
    );

    let alone = scratch.run(&["explain", "--project", api.0, "git push --force"]);
    assert!(alone.stdout.starts_with("ask") && alone.stderr.contains("Only the guard holds its 4"));
    let start = answer(&scratch, api, json!({"hook_event_name": "SessionStart"}));
    assert!(start["systemMessage"].as_str().unwrap().contains("~/project/.claude/settings.json"), "{start}");

    scratch.write("packages/api/.git/HEAD", "");
    assert_eq!(verdict(&scratch, api, "make ship"), "silent");
}

#[test]
fn a_path_from_the_project_holds_in_each_of_its_worktrees() {
    for tree in [".claude/worktrees/w", "../beside"] {
        let scratch = Scratch::new();
        let settings = json!({"permissions": {"deny": ["Read(/secrets/**)"], "allow": ["Edit(/src/**)"]}});
        scratch.write(".claude/settings.json", settings.to_string()).write("secrets/a", "");
        let pointer = scratch.project.join(tree).join(".git");
        scratch
            .write(".git/worktrees/w/gitdir", pointer.to_str().unwrap())
            .write(".git/worktrees/w/commondir", "../..");
        scratch.write(
            &format!("{tree}/.git"),
            format!("gitdir: {}/.git/worktrees/w", scratch.project.display()),
        );
        scratch.write(&format!("{tree}/secrets/a"), "").write(&format!("{tree}/docs/secrets/a"), "");

        for command in ["xxd secrets/a", "grep -r key .", "xxd ~/project/secrets/a"] {
            assert_eq!(verdict(&scratch, (".", tree), command), "deny", "{tree}: {command}");
        }
        assert_eq!(verdict(&scratch, (".", "."), &format!("xxd {tree}/secrets/a")), "deny");
        assert_ne!(verdict(&scratch, (".", tree), "xxd docs/secrets/a"), "deny");

        let cwd = pointer.parent().unwrap().canonicalize().unwrap();
        for (tool, file, expected) in
            [("Read", "secrets/a", "deny"), ("Read", "a", "allow"), ("Write", "src/a", "allow")]
        {
            let event = json!({"tool_name": tool, "tool_input": {"file_path": cwd.join(file)}, "cwd": cwd});
            assert!(scratch.run(&["explain", &event.to_string()]).stdout.starts_with(expected), "{event}");
        }
    }
}

#[test]
fn a_served_policy_takes_the_place_of_the_managed_files() {
    let scratch = Scratch::new();
    let served =
        json!({"allowManagedPermissionRulesOnly": true, "permissions": {"deny": ["Bash(make ship)"]}});
    scratch.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(make *)"]}}"#);
    let here = |command| verdict(&scratch, (".", "."), command);
    assert_eq!(here("echo {} > ~/.claude/remote-settings.json"), "ask");
    scratch.write(SERVED, served.to_string());
    assert_eq!([here("env make ship"), here("(make all)")], ["deny", "silent"]);
    assert!(scratch.run(&["explain", "make ship"]).stdout.starts_with("deny"));

    scratch.write("../.claude/settings.json", r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}"#);
    assert!(scratch.run(&["explain", "make ship"]).stdout.starts_with("allow"));
    assert_eq!(here("make ship"), "deny");
}

#[test]
fn an_mcp_argument_can_be_denied_but_not_allowed() {
    let scratch = Scratch::new();
    let rule = "mcp__db__query(env:prod*)";
    assert_eq!(["allow", "deny"].map(|list| scratch.run(&["add", list, rule]).code), [2, 0]);
    assert_eq!(scratch.run(&["check", "--fail-on", "low"]).code, 0);
    assert!(scratch.run(&["explain", "mcp__db__query(env:production)"]).stdout.starts_with("deny"));
    assert!(scratch.run(&["explain", "mcp__db__query(env:test)"]).stdout.starts_with("ask"));
    scratch.write(".claude/settings.json", denying(&["mcp__db(env:prod)"]));
    assert_eq!(scratch.run(&["check"]).code, 1);
}
