//! `sayso safeguards`, and what the other commands know of the safeguards.

use serde_json::{Value, json};

use crate::scratch::Scratch;

fn findings(scratch: &Scratch, id: &str) -> Vec<Value> {
    let all = scratch.run(&["check", "--format", "json"]).json();
    all["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["id"] == id)
        .map(|it| it["rule"].clone())
        .collect()
}

#[test]
fn a_level_that_is_set_holds_and_is_shown() {
    let scratch = Scratch::new();
    scratch.run(&["install"]);
    for (words, answer) in [(["data", "deny"], "deny"), (["all", "off"], ""), (["data", "ask"], "ask")] {
        assert_eq!(scratch.run(&["safeguards", words[0], words[1]]).code, 0);
        assert_eq!(scratch.guard("dropdb shop"), answer);
    }
    scratch.run(&["safeguards", "data", "deny", "--scope", "project"]);
    assert!(scratch.run(&["safeguards", "data", "off"]).stderr.contains("data stays at deny"));
    assert_eq!(scratch.run(&["safeguards", "data", "off", "--scope", "local"]).code, 2);
    for command in ["load", "doctor"] {
        assert!(scratch.run(&[command]).stdout.contains("deny: data; off: lost-work"), "{command}");
    }
    assert_eq!(
        scratch.run(&["explain", "dropdb shop", "--format", "json"]).json()["steps"][0]["safeguard"],
        "data"
    );
}

#[test]
fn a_pause_lifts_the_users_safeguards() {
    let scratch = Scratch::new();
    scratch.run(&["safeguards", "data", "deny"]);
    scratch.run(&["pause"]);
    assert_eq!(["dropdb shop", "printenv"].map(|command| scratch.guard(command)), ["", ""]);
}

#[test]
fn diff_takes_a_lower_level_for_a_widening() {
    let scratch = Scratch::new();
    scratch.write("old.json", "{}");
    for (level, code) in [("off", 1), ("deny", 0)] {
        scratch.write("new.json", json!({"safeguards": {"data": level}}).to_string());
        let ran = scratch.run(&["diff", "old.json", "new.json", "--fail-on-widen"]);
        assert!(ran.code == code && ran.stdout.contains("safeguards.data"), "{}", ran.stdout);
    }
}

#[test]
fn check_finds_settings_without_effect() {
    let scratch = Scratch::new();
    let block = json!({"lostwork": "deny", "data": true, "system": "off", "secrets": "deny"});
    scratch.write(".claude/settings.json", json!({"safeguards": block}).to_string());
    scratch.write("../.claude/settings.json", r#"{"safeguards": {"system": "off"}}"#);
    let mut found = findings(&scratch, "idle-safeguard");
    found.sort_by_key(Value::to_string);
    assert_eq!(found, ["data", "lostwork", "system"]);
}

#[test]
fn check_offers_to_remove_blanket_asks_only_where_a_safeguard_takes_over() {
    let scratch = Scratch::new();
    let rules = json!({"ask": ["Bash(rm -rf:*)", "Bash(git push *)", "Bash(git push origin main)"]});
    scratch.write(".claude/settings.json", json!({"permissions": rules}).to_string());
    assert!(findings(&scratch, "blanket-ask").is_empty());
    scratch.run(&["install"]);
    scratch.run(&["safeguards", "publishing", "off"]);
    assert_eq!(findings(&scratch, "blanket-ask"), ["Bash(rm -rf:*)"]);
    scratch.run(&["check", "--fix"]);
    assert!(scratch.read(".claude/settings.json").contains("rm -rf"));
    scratch.run(&["check", "--fix", "--widen"]);
    assert!(!scratch.read(".claude/settings.json").contains("rm -rf"));
}

#[test]
fn removing_blanket_asks_leaves_the_projects_tests_passing() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--write"]);
    scratch.run(&["install"]);
    assert_eq!(scratch.run(&["check", "--fix", "--widen"]).code, 0);
    let tests = scratch.read(".claude/permissions.test");
    assert!(!tests.contains("git clean") && tests.contains("printenv"), "{tests}");
    assert_eq!(scratch.run(&["test"]).code, 0);
}

#[test]
fn init_writes_text_rules_only_for_what_no_safeguard_will_stop() {
    let scratch = Scratch::new();
    scratch
        .write("package.json", r#"{"devDependencies": {"prisma": "6"}}"#)
        .write("team.txt", "ask Bash(git clean *)");
    let has = |flags: &[&str]| {
        let rules = scratch
            .run(&[&["init", "--format", "json", "--source", "team.txt"], flags].concat())
            .json()["rules"]
            .to_string();
        ["rm -rf *", "npx prisma migrate reset *", "helm uninstall *", "git clean *"]
            .map(|rule| rules.contains(rule))
    };
    assert_eq!(has(&[]), [true, true, false, true]);
    assert_eq!(has(&["--with-hook"]), [false, false, false, true]);
    assert!(scratch.run(&["init", "--with-hook"]).stdout.contains("the guard's safeguards stop these"));
    scratch.run(&["safeguards", "data", "off"]);
    assert_eq!(has(&["--with-hook"]), [false, true, false, true]);
}

#[test]
fn a_tracked_key_stays_readable_and_no_other_does() {
    let many: Vec<String> = (0..9).map(|number| format!("test/{number}/a.pem")).collect();
    for tracked in [vec!["test/0/a.pem"], many.iter().map(String::as_str).collect()] {
        let scratch = Scratch::new();
        scratch.track(&tracked).run(&["init", "--write"]);
        let verdict = |file| {
            scratch.run(&["explain", "--format", "json", &format!("Read({file})")]).json()["decision"].clone()
        };
        assert_eq!(
            ["test/0/a.pem", "a.pem", "certs/b.pem", "~/.kube/config"].map(verdict),
            ["allow", "deny", "deny", "deny"]
        );
    }
}
