use serde_json::{Value, json};

use crate::scratch::Scratch;

const SETTINGS: &str = ".claude/settings.json";

fn lists_of(scratch: &Scratch, file: &str, rule: &str) -> Vec<&'static str> {
    let settings: Value = serde_json::from_str(&scratch.read(file)).unwrap();
    let has = |list: &&str| {
        settings["permissions"][list].as_array().is_some_and(|rules| rules.contains(&json!(rule)))
    };
    ["deny", "ask", "allow"].into_iter().filter(has).collect()
}

#[test]
fn rules_from_a_source_follow_it_and_the_users_own_stay() {
    for update in [&["sync", "--write"][..], &["init", "--write", "--source", "./team.txt"]] {
        let scratch = Scratch::new();
        scratch.write(SETTINGS, r#"{"permissions": {"deny": ["Bash(mine)", "Bash(both)"]}}"#);
        let first =
            "deny Bash(moved)\ndeny Bash(gone)\ndeny Bash(both)\ndeny Read(!.env.test)\nallow Bash(sudo ls)";
        scratch.write("team.txt", first).run(&["init", "--write", "--source", "team.txt"]);
        assert_eq!(scratch.run(&["sync", "--check"]).code, 0);
        assert_eq!(scratch.run(&["check", "--fail-on", "high"]).code, 0);

        let before = scratch.read(SETTINGS);
        let drift = scratch
            .write("team.txt", "ask Bash(moved)\r\nallow Bash(new)\r\nask Bash(mine)")
            .run(&["sync", "--check"]);
        assert!(drift.code == 1 && drift.stdout.contains("- deny   Bash(moved)\n"), "{}", drift.stdout);
        assert_eq!(scratch.read(SETTINGS), before);

        assert_eq!(scratch.run(update).code, 0);
        let lists = ["moved", "gone", "new", "mine", "both"]
            .map(|name| lists_of(&scratch, SETTINGS, &format!("Bash({name})")));
        assert_eq!(lists, [&["ask"][..], &[], &["allow"], &["deny"], &["deny"]]);
        assert_eq!(scratch.run(&["sync", "--check"]).code, 0);
    }
}

#[test]
fn a_source_that_is_empty_or_missing_takes_no_rule_away_until_it_is_forgotten() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["sync", "--check"]).code, 2);
    scratch.write(".git/HEAD", "").write("api/a", "").write("team.txt", "deny Bash(x)");
    let sync = |args: &[&str]| scratch.run(&[&["sync", "--write", "--project", "api"], args].concat());
    let file = "api/.claude/settings.json";
    assert_eq!(sync(&["--source", "team.txt"]).code, 0);
    scratch.write("team.txt", "");
    assert!(sync(&[]).stderr.contains("has no rules left"));
    std::fs::remove_file(scratch.project.join("team.txt")).unwrap();
    assert!(sync(&[]).stderr.contains("--forget ../team.txt"));
    assert_eq!(lists_of(&scratch, file, "Bash(x)"), ["deny"]);
    assert_eq!(sync(&["--forget", "../team.txt"]).code, 0);
    assert!(!scratch.read(file).contains("(x)") && !scratch.read(file).contains("saysoSources"));
}

#[test]
fn one_init_protects_every_project() {
    let scratch = Scratch::new();
    let alone = scratch.run(&["install"]).stderr;
    assert!(alone.contains("Not stopped: ") && alone.contains("init --scope user"), "{alone}");
    assert_eq!(scratch.run(&["init", "--scope", "user", "--write", "--project", ".."]).code, 0);
    assert!(
        !scratch.project.join(".claude").exists() && !scratch.home.join(".claude/permissions.test").exists()
    );
    assert!(!scratch.read("../.claude/settings.json").contains("\"allow\""));
    assert!(scratch.run(&["explain", "xxd .env"]).stdout.starts_with("deny"));
    assert!(!scratch.run(&["install"]).stderr.contains("Not stopped"));
    assert_eq!(scratch.run(&["check", "--fail-on", "medium"]).code, 0);
    assert!(scratch.run(&["init", "--scope", "user"]).stderr.contains("Nothing to change"));
}
