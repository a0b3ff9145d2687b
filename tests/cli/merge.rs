use serde_json::{Value, json};

use crate::scratch::Scratch;

fn kinds(report: &Value) -> Vec<(&str, &str)> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| (finding["rule"].as_str().unwrap(), finding["item"].as_str().unwrap())).collect()
}

#[test]
fn joins_every_form_of_source() {
    let scratch = Scratch::new();
    scratch.write("settings.json", r#"{"model": "opus", "permissions": {"allow": ["Bash(make)"]}}"#);
    scratch.write("bare.json", r#"{"ask": [" Bash(git push *) "], "allow": ["Bash(make)"]}"#);
    scratch.write(
        "team.txt",
        "\u{feff}# ours\r\n\r\n DENY\tRead(./.env) # secrets\r\nallow Bash(echo a #b)\r\n",
    );
    let ran = scratch.run(&[
        "merge",
        "--source",
        "settings.json",
        "--source",
        "bare.json",
        "--source",
        "team.txt",
        "--json",
    ]);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_eq!(
        ran.json()["merged"],
        json!({"deny": ["Read(./.env)"], "ask": ["Bash(git push *)"], "allow": ["Bash(echo a #b)", "Bash(make)"]})
    );
}

#[test]
fn reports_conflicts_broad_and_malformed_rules() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "allow Bash(a)\nallow Bash(b)\nask Bash(c)\nallow Bash(*)\nallow mcp__db\nallow bash(ls)\nallow Bash(ls");
    scratch
        .write("b.txt", "deny Bash(a)\nask Bash(b)\ndeny Bash(c)\nallow mcp__db__list\nallow Read(./src/**)");
    let ran = scratch.run(&["merge", "--source", "a.txt", "--source", "b.txt", "--json"]);
    assert_eq!(ran.code, 1);
    assert_eq!(
        kinds(&ran.json()),
        [
            ("conflict-ask-deny", "Bash(c)"),
            ("conflict-allow-deny", "Bash(a)"),
            ("conflict-allow-ask", "Bash(b)"),
            ("malformed-rule", "bash(ls)"),
            ("malformed-rule", "Bash(ls"),
            ("broad-allow", "Bash(*)"),
            ("broad-allow", "mcp__db"),
        ]
    );
    assert_eq!(ran.json()["merged"]["ask"], json!(["Bash(b)"]));
}

#[test]
fn replace_reports_a_lost_deny() {
    let scratch = Scratch::new();
    scratch
        .write("now.json", r#"{"permissions": {"deny": ["Read(.env)"]}}"#)
        .write("team.txt", "allow Bash(make)");
    let ran = scratch.run(&["merge", "--source", "team.txt", "--current", "now.json", "--replace"]);
    assert_eq!(ran.code, 1);
    for line in ["- - deny `Read(.env)`", "- + allow `Bash(make)`", "- deny-removed (deny) `Read(.env)`"] {
        assert!(ran.stdout.contains(line), "{}", ran.stdout);
    }
}

#[test]
fn an_exception_keeps_its_place_and_never_undoes_another_source() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "deny Read(secrets/**)\ndeny Read(*.pem)");
    scratch
        .write("b.txt", "deny Read(.env.*)\ndeny Read(!.env.example)\ndeny Read(ca.*)\ndeny Read(!ca.pem)");
    let report = scratch.run(&["merge", "--source", "a.txt", "--source", "b.txt", "--json"]).json();
    assert_eq!(
        report["merged"]["deny"],
        json!(["Read(.env.*)", "Read(!.env.example)", "Read(ca.*)", "Read(secrets/**)", "Read(*.pem)"])
    );
    assert_eq!(kinds(&report), [("conflict-exception", "Read(!ca.pem)")]);
}

#[test]
fn settings_keep_their_other_bytes_and_a_second_merge_changes_nothing() {
    let scratch = Scratch::new();
    scratch.write(
        "now.json",
        "{\n\t\"env\": {\"A\": \"1\"},\n\t\"permissions\": {\n\t\t\"defaultMode\": \"plan\"\n\t}\n}\n",
    );
    scratch.write("team.txt", "deny Read(.env.*)\ndeny Read(!.env.example)\nallow Bash(make)");
    let args =
        ["merge", "--source", "team.txt", "--current", "now.json", "--emit", "settings", "--out", "now.json"];
    assert_eq!(scratch.run(&args).code, 0);
    let once = scratch.read("now.json");
    assert!(once.starts_with("{\n\t\"env\": {\"A\": \"1\"},\n\t\"permissions\": {\n\t\t\"defaultMode\": \"plan\",\n\t\t\"deny\""), "{once}");
    assert_eq!(scratch.run(&args).code, 0);
    assert_eq!(scratch.read("now.json"), once);
}

#[test]
fn bad_input_names_the_place_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("team.txt", "allow Bash(make)\npermit Bash(ls)").write("list.json", r#"{"deny": "Bash"}"#);
    scratch.write("case.json", r#"{"Deny": ["Bash"]}"#).write("now.json", "{}");
    for (source, message) in [
        ("team.txt", "team.txt:2"),
        ("list.json", "list of strings"),
        ("case.json", "`Deny`"),
        ("gone", "gone"),
    ] {
        let ran = scratch.run(&["merge", "--source", source, "--out", "out.md"]);
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains(message), "{}", ran.stderr);
    }
    assert!(!scratch.project.join("out.md").exists());
    assert_eq!(scratch.run(&["merge", "--current", "now.json", "--out", "now.json"]).code, 2);
    assert_eq!(scratch.read("now.json"), "{}");
}
