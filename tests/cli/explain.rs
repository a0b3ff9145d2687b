use serde_json::json;

use crate::scratch::Scratch;

const RULES: &str = r#"{"permissions": {
  "allow": ["Bash(git *)", "Bash(make test)"],
  "ask": ["Bash(git push *)"],
  "deny": ["Bash(rm -rf *)", "Read(.env)"]
}}"#;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", RULES);
    scratch
}

#[test]
fn explain_names_the_rule_the_losers_and_the_remedy() {
    let text = project().run(&["explain", "git push && make lint"]).stdout;
    for line in [
        "ask rule Bash(git push *), .claude/settings.json:3",
        "also matches: allow rule Bash(git *), .claude/settings.json:2",
        "sayso add allow 'Bash(make lint)'",
    ] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn a_list_is_decided_in_order_around_its_bad_lines() {
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "permission_mode": "dontAsk"});
    let input = format!("\u{feff}make test\r\n\n# note\nBash(oops\nRead(.env)\n{event}\n");
    let ran = project().run_with_input(&["explain", "--from", "-", "--format", "json"], &input);
    assert!(ran.code == 2 && ran.stderr.contains("line 4"), "{}", ran.stderr);
    let answers = ran.json();
    let found = Vec::from_iter(
        answers.as_array().unwrap().iter().map(|it| json!([it["decision"], it["rule"], it["line"]])),
    );
    assert_eq!(
        json!(found),
        json!([["allow", "Bash(make test)", 2], ["deny", "Read(.env)", 4], ["deny", null, null]])
    );
    assert_eq!(project().run(&["explain", "--from", "-", "--format", "json"]).json(), json!([]));
}

#[test]
fn a_dropped_file_gives_the_hosts_answer_and_a_warning() {
    let scratch = project();
    let ran =
        scratch.write(".claude/settings.json", RULES.replace("]\n", "],\n")).run(&["explain", "Read(.env)"]);
    assert!(ran.stdout.starts_with("allow"));
    assert!(
        ran.stderr.contains("settings.json:4: a trailing comma") && ran.stderr.contains("2 deny rules"),
        "{}",
        ran.stderr
    );
}

#[test]
fn flags_change_the_sources() {
    let scratch = project();
    scratch.write("extra.json", r#"{"permissions": {"deny": ["Bash(make *)"]}}"#);
    for (flags, expected) in [
        (&[][..], "allow"),
        (&["--untrusted", "--mode", "manual"], "ask"),
        (&["--untrusted", "--allow-tool", "Bash(make *)"], "allow"),
        (&["--deny-tool", "Bash"], "deny"),
        (&["--settings", "extra.json"], "deny"),
        (&["--user", "extra.json", "--managed", "none"], "deny"),
    ] {
        let ran = scratch.run(&[&["explain", "make test", "--format", "json"], flags].concat());
        assert_eq!(ran.json()["decision"], expected, "{flags:?}");
    }
    assert_eq!(scratch.run(&["explain", "ls", "--user", "mistyped.json"]).code, 2);
}

#[test]
fn an_installed_guard_answers_beside_the_host() {
    let scratch = project();
    let decide = |flags: &[&str]| {
        scratch.run(&[&["explain", "rm -fr build", "--format", "json"], flags].concat()).json()
    };
    assert_eq!(decide(&[])["decision"], "ask");
    assert_eq!(decide(&["--guard"])["decision"], "deny");
    scratch.run(&["install"]);
    assert_eq!(json!([decide(&[])["decision"], decide(&[])["host"]["decision"]]), json!(["deny", "ask"]));
    assert_eq!(decide(&["--no-guard"])["decision"], "ask");
}

#[test]
fn load_tells_working_rules_from_idle_ones() {
    let scratch = project();
    scratch.write("../.claude/settings.json", r#"{"permissions": {"deny": ["Write(x)"]}}"#);
    let text = scratch.run(&["load", "--untrusted"]).stdout;
    assert!(
        text.contains("deny (2)") && text.contains("Without effect (3)") && text.contains("write Edit(x)"),
        "{text}"
    );
    assert_eq!(scratch.run(&["load", "--format", "json"]).json()["rules"][0]["in_force"], true);
}

#[test]
fn test_reads_only_shared_settings_and_reports_each_miss() {
    let scratch = project();
    scratch.write(".claude/settings.local.json", r#"{"permissions": {"allow": ["Bash(make lint)"]}}"#);
    scratch.write(".claude/permissions.test", "make test\nask git push\nmake lint\n");
    let ran = scratch.run(&["test"]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout.contains("permissions.test:3: expected allow, got ask")
            && ran.stdout.ends_with("2 passed, 1 failed\n")
    );
    assert_eq!(scratch.run(&["test", "--all-sources"]).code, 0);
}

#[test]
fn a_test_file_fixes_the_guard_and_the_mode() {
    let scratch = project();
    scratch.write("calls", "@guard on\ndeny rm -fr build\n@mode dontAsk\ndeny make\n");
    assert_eq!(scratch.run(&["test", "calls", "--format", "json"]).json()["passed"], 2);
    assert_eq!(scratch.run(&["test", "calls", "--no-guard"]).code, 1);
    assert_eq!(scratch.write("calls", "ls\n@guard maybe\n").run(&["test", "calls"]).code, 2);
}

#[test]
fn a_part_that_meets_several_rules_is_shown_once() {
    let scratch = project();
    let ran =
        scratch.run(&["explain", "--guard", "--deny-tool", "Bash(git push -f *)", "git push origin +main"]);
    let (_, guarded) = ran.stdout.split_once("With the guard: deny").unwrap();
    assert_eq!(guarded.matches("git push origin +main").count(), 1, "{guarded}");
    assert!(guarded.contains("also matches: ask rule Bash(git push *)"), "{guarded}");
}

#[test]
fn a_run_from_a_subfolder_names_the_settings_that_it_misses() {
    let scratch = project();
    scratch.write(".git/HEAD", "").write("src/lib.rs", "");
    let warning = |folder: &str, args: &[&str]| {
        let output = scratch.command().current_dir(scratch.project.join(folder)).args(args).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    for args in [&["explain", "ls"][..], &["check"], &["load"]] {
        assert_eq!(warning("src", args).matches("add --project ~/project\n").count(), 1, "{args:?}");
    }
    assert_eq!(warning(".", &["load"]), "");
    assert_eq!(warning("src", &["load", "--project", ".."]), "");
    scratch.write("src/.claude/settings.json", "{}");
    assert!(!warning("src", &["load"]).contains("--project"));
}

#[test]
fn a_call_that_the_mode_lets_run_is_not_also_said_to_be_held_back() {
    let said = project().run(&["explain", "--guard", "--mode", "bypassPermissions", "unheard-of"]).stdout;
    assert!(
        said.contains("which skips this prompt") && said.ends_with("The guard finds nothing to stop.\n"),
        "{said}"
    );
}
