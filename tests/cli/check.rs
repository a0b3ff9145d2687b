use serde_json::{Value, json};

use crate::scratch::Scratch;

const SETTINGS: &str = ".claude/settings.json";

fn with(settings: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(SETTINGS, format!("{settings:#}\n"));
    scratch
}

fn findings(scratch: &Scratch, args: &[&str]) -> Vec<Value> {
    let ran = scratch.run(&[args, &["--format", "json"]].concat());
    ran.json()["findings"].as_array().unwrap().clone()
}

/// Each finding as `severity id`.
fn kinds(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    let kind = |finding: &Value| format!("{} {}", finding["severity"], finding["id"]).replace('"', "");
    findings(scratch, args).iter().map(kind).collect()
}

#[test]
fn each_kind_of_rule_gets_its_finding() {
    for (list, rule, expected) in [
        ("allow", "Bash", "high bash-wildcard"),
        ("allow", "Bash(* --version)", "high bash-wildcard"),
        ("allow", "Bash(python3:*)", "high bash-exec-runner"),
        ("allow", "Bash(git *)", "high bash-exec-runner"),
        ("allow", "Bash(git -C *)", "high bash-exec-runner"),
        ("allow", "Bash(npx *)", "high bash-exec-runner"),
        ("allow", "Bash(uv run python *)", "high bash-exec-runner"),
        ("allow", "Bash(rg *)", "medium bash-exec-option"),
        ("allow", "Bash(git push:*)", "medium bash-trailing-wildcard"),
        ("allow", "Bash(git branch *)", "low bash-trailing-wildcard"),
        ("allow", "Edit(//**)", "high path-unbounded"),
        ("allow", "Read(~/**)", "medium path-unbounded"),
        ("allow", "Edit(../other/**)", "medium path-escape"),
        ("allow", "WebFetch(domain:*)", "high domain-wildcard"),
        ("allow", "WebFetch(domain:example.*)", "medium domain-wildcard"),
        ("allow", "WebFetch(domain:*.github.io)", "medium domain-subdomain"),
        ("allow", "mcp__shop__*", "medium mcp-wildcard"),
        ("allow", "mcp__shop__deleteOrder", "medium belongs-in-ask"),
        ("allow", "Bash(done)", "low dead-rule"),
        ("allow", "Edit(!src/**)", "medium idle-negation"),
        ("deny", "Write(.env)", "high dead-rule"),
        ("deny", "Read(/Users/me/.ssh/**)", "high misanchored-path"),
        ("deny", "Bash(rm -rf *)", "low leaky-rule"),
        ("deny", "Read(.env)", "medium leaky-rule"),
    ] {
        let scratch = with(json!({"permissions": {list: [rule]}}));
        assert_eq!(kinds(&scratch, &["check"]).first().map(String::as_str), Some(expected), "{rule}");
    }
}

#[test]
fn narrow_rules_are_left_alone() {
    let scratch = with(json!({"permissions": {"allow": [
        "Bash(npm run lint *)", "Bash(git add *)", "Bash(git commit *)", "Bash(python3 tools/gen.py *)",
        "Bash(node --version:*)", "Bash(npx tsc *)", "Bash(uv run pytest *)", "Edit(/src/**)",
        "WebFetch(domain:docs.rs)", "mcp__shop__list_runs",
    ]}}));
    let ran = scratch.run(&["check", "--fail-on", "low"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "No findings in 1 file.\n"));
}

#[test]
fn a_finding_has_its_line_an_example_and_a_fix() {
    let scratch = with(json!({"permissions": {"allow": ["Bash(python3:*)"], "deny": ["Read(.env)"]}}));
    let ran = scratch.run(&["check"]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout.contains("4 |       \"Bash(python3:*)\"\n  |       ^^^^^^^^^^^^^^^^^\n"),
        "{}",
        ran.stdout
    );
    for finding in findings(&scratch, &["check"]) {
        assert_eq!(finding["file"], SETTINGS);
        let explained = scratch.run(&["explain", finding["example"].as_str().unwrap()]);
        assert!(explained.stdout.starts_with("allow"), "{finding}");
    }
    assert_eq!(
        kinds(&scratch, &["bypass"]),
        ["high bash-exec-runner", "high defeated-deny", "medium leaky-rule"]
    );
    assert_eq!(scratch.run(&["lint"]).code, 0);
    assert_eq!(scratch.run(&["check", "--fail-on", "never"]).code, 0);
}

#[test]
fn the_guard_closes_leaks_until_hooks_are_disabled() {
    let denied = [
        "Bash(rm -rf *)",
        "Bash(git push --force *)",
        "Bash(curl * | sh)",
        "Bash(npm publish *)",
        "Read(.env)",
        "Edit(~/.zshrc)",
    ];
    let scratch = with(json!({"permissions": {"deny": denied}}));
    assert_eq!(findings(&scratch, &["check"]).len(), denied.len());
    assert_eq!(scratch.run(&["install", "--scope", "user"]).code, 0);
    assert_eq!(findings(&scratch, &["check"]), [] as [Value; 0]);
    scratch.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(kinds(&scratch, &["check"])[..2], ["high hooks-disabled", "medium leaky-rule"]);
}

#[test]
fn rules_are_compared_across_files() {
    let scratch = with(json!({"permissions": {"allow": ["Bash(git log *)", "Bash(make deploy)"]}}));
    scratch.write("../.claude/settings.json", r#"{"permissions": {"deny": ["Bash(make dep*)"]}}"#);
    scratch.write(
        ".claude/settings.local.json",
        r#"{"permissions": {"allow": ["Bash(git log:*)", "Bash(git log -5)"]}}"#,
    );
    assert_eq!(
        kinds(&scratch, &["lint"]),
        ["medium shadowed-rule", "low covered-rule", "low duplicate-rule"]
    );
    assert_eq!(kinds(&scratch, &["lint", SETTINGS]), ["medium shadowed-rule"]);
}

#[test]
fn the_project_is_searched_for_secrets_and_servers() {
    let scratch = with(json!({"permissions": {"allow": ["mcp__shpo__list"]}}));
    scratch.write(".env.example", "A=").write("node_modules/x/.env", "A=1").write("cert.pem", "CERTIFICATE");
    scratch.write("api/.env", "A=1").write(".mcp.json", r#"{"mcpServers": {"shop": {"command": "absent"}}}"#);
    scratch.write(".claude/settings.local.json", "{}").track(&[".claude/settings.local.json"]);
    let expected =
        ["medium unprotected-secret", "medium committed-local", "medium unknown-server", "low mcp-uncovered"];
    assert_eq!(kinds(&scratch, &["check"]), expected);
    scratch.run(&["check", "--fix"]);
    assert!(scratch.run(&["explain", "Read(api/.env)"]).stdout.starts_with("deny"));
}

#[test]
fn a_secret_is_printed_in_no_format() {
    let rules =
        ["Bash(PGPASSWORD=hunter22 psql *)", "Bash(PGPASSWORD=hunter22 psql -l)", "bash(x --token hunter22)"];
    let scratch = with(json!({"permissions": {"allow": rules}}));
    scratch.write("empty.json", "{}");
    assert_eq!(kinds(&scratch, &["lint"])[0], "high secret-in-rule");
    let runs = ["text", "json", "sarif", "github"].map(|format| vec!["check", "--all", "--format", format]);
    for args in runs.into_iter().chain([vec!["diff", "empty.json", SETTINGS], vec!["check", "--fix"]]) {
        let ran = scratch.run(&args);
        assert!(!(ran.stdout + &ran.stderr).contains("hunter22"), "{args:?}");
    }
    assert!(!scratch.read(SETTINGS).contains("hunter22"));
}

#[test]
fn fix_keeps_other_bytes_and_widens_only_when_told() {
    let scratch = Scratch::new();
    let text = |top: &str, allow: &str, deny: &str| {
        format!(
            "\u{feff}{{\r\n\t\"n\": 1.50,{top}\r\n\t\"permissions\": {{\"allow\": [{allow}], \"deny\": [{deny}]}}\r\n}}"
        )
    };
    let allowed = r#""Bash(ls *)", "Write(a/**)", "Bash(ls:*)", "Bash(fi)""#;
    scratch.write(
        SETTINGS,
        text("\r\n\t\"deny\": [\"Bash(dd *)\"],", allowed, r#""Write(b)", "Read(*.{c,d})""#),
    );
    scratch.write("before.json", scratch.read(SETTINGS));
    let ran = scratch.run(&["check", "--fix"]);
    assert!(ran.stdout.starts_with("--- .claude/settings.json"));
    let denied = r#""Edit(b)", "Read(*.c)", "Read(*.d)", "Bash(dd *)""#;
    assert_eq!(scratch.read(SETTINGS), text("", r#""Bash(ls *)", "Write(a/**)""#, denied));
    assert_eq!(scratch.run(&["diff", "before.json", SETTINGS, "--fail-on-widen"]).code, 0);
    scratch.run(&["check", "--fix", "--widen"]);
    assert_eq!(scratch.read(SETTINGS), text("", r#""Bash(ls *)", "Edit(a/**)""#, denied));
}

#[test]
fn a_dropped_file_is_mended_only_with_widen() {
    let scratch = Scratch::new();
    let text = "{\n  // ours\n  \"permissions\": {\"allow\": [\"Bash(ls)\", \"Bash(ls)\",], \"deny\": \"Write(a)\"}\n}\n";
    scratch.write(SETTINGS, text);
    let found = findings(&scratch, &["check", "--fix"]);
    assert_eq!((&found[0]["id"], &found[0]["line"]), (&json!("dropped-file"), &json!(2)));
    assert_eq!(scratch.read(SETTINGS), text);
    assert_eq!(scratch.run(&["check", "--fix", "--widen"]).code, 0);
    assert_eq!(
        scratch.read(SETTINGS),
        "{\n  \"permissions\": {\"allow\": [\"Bash(ls)\"], \"deny\": [\"Edit(a)\"]}\n}\n"
    );
}

#[test]
fn lost_lists_are_joined() {
    let scratch = Scratch::new();
    scratch.write(
        SETTINGS,
        r#"{"permissions": {"deny": ["Bash(a)"], "Ask": ["Bash(b)"], "deny": ["Bash(c)"]}}"#,
    );
    assert_eq!(kinds(&scratch, &["lint"]), ["high misspelt-key", "high duplicate-key"]);
    assert_eq!(scratch.run(&["lint", "--fix"]).code, 0);
    assert_eq!(
        scratch.read(SETTINGS),
        r#"{"permissions": {"ask": ["Bash(b)"], "deny": ["Bash(c)", "Bash(a)"]}}"#
    );
}

#[test]
fn an_accepted_finding_fails_nothing_and_hides_no_other() {
    let scratch = with(json!({"permissions": {"allow": ["Bash(python3 *)", "Bash(node *)"]}}));
    let accept = ["check", "--accept", "bash-exec-runner", "--reason", "in a container"];
    assert_eq!(scratch.run(&[&accept[..], &["--rule", "Bash(node *)"]].concat()).code, 1);
    assert_eq!(scratch.run(&accept).code, 0);
    assert_eq!(scratch.run(&accept).code, 2);
    let log = scratch.run(&["check", "--format", "sarif"]).json();
    assert_eq!(log["runs"][0]["results"][1]["suppressions"][0]["justification"], "in a container");
    scratch.run(&["add", "allow", "Bash(ruby *)", "--scope", "project"]);
    assert_eq!(kinds(&scratch, &["check"]), ["high bash-exec-runner"]);
}

#[test]
fn the_test_file_is_run() {
    let scratch = with(json!({"permissions": {"allow": ["Bash(make test)"]}}));
    scratch.write(".claude/permissions.test", "make test\ndeny make deploy\n");
    let ran = scratch.run(&["check", "--format", "github"]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout
            .starts_with("::error file=.claude/permissions.test,line=2,title=failed-test::Expected deny")
    );
    assert_eq!(ran.stdout.lines().count(), 1);
}

#[test]
fn a_missing_file_is_bad_input_and_the_rest_is_checked() {
    let scratch = Scratch::new();
    scratch.write("a b.json", r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#);
    let ran = scratch.run(&["check", "absent.json", "a b.json", "--format", "sarif"]);
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("absent.json"));
    let location = &ran.json()["runs"][0]["results"][0]["locations"][0];
    assert_eq!(location["physicalLocation"]["artifactLocation"]["uri"], "a%20b.json");
    assert!(scratch.run(&["check", "--explain", "dead-rul"]).stderr.contains("did you mean `dead-rule`"));
}

#[test]
fn a_long_file_gives_a_short_screen() {
    let rules: Vec<String> = (0..700).map(|number| format!("Write(folder{number}/\u{1b}[2J)")).collect();
    let ran = with(json!({"permissions": {"deny": rules}})).run(&["check"]);
    assert!(
        ran.stdout.lines().count() < 24 && ran.stdout.contains("699 more of this kind"),
        "{}",
        ran.stdout
    );
    assert!(!ran.stdout.contains('\u{1b}'));
}

/// `UPDATE_DOCS=1 cargo test` rewrites the page.
#[test]
fn the_page_of_checks_is_current() {
    const MARK: &str =
        "<!-- What follows is generated from crates/audit/src/checks: UPDATE_DOCS=1 cargo test -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/checks.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut wanted =
        format!("{}{MARK}\n| Id | Finding | Half |\n| --- | --- | --- |\n", page.split_once(MARK).unwrap().0);
    for check in sayso_audit::CHECKS {
        let halves: Vec<String> =
            check.halves.iter().map(|half| format!("{half:?}").to_lowercase()).collect();
        wanted += &format!("| [`{0}`](#{0}) | {1} | {2} |\n", check.id, check.title, halves.join(", "));
    }
    for check in sayso_audit::CHECKS {
        wanted += &format!("\n### {}\n\n{}\n", check.id, check.explanation);
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/checks.md is out of date: run UPDATE_DOCS=1 cargo test");
    }
}
