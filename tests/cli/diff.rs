use serde_json::{Value, json};

use crate::scratch::Scratch;

/// Each change as `kind: example`, and the exit status under `--fail-on-widen`.
fn changes(old: Value, new: Value) -> (Vec<String>, i32) {
    let scratch = Scratch::new();
    scratch.write("old.json", json!({"permissions": old}).to_string());
    scratch.write("new.json", json!({"permissions": new}).to_string());
    let ran = scratch.run(&["diff", "old.json", "new.json", "--fail-on-widen", "--format", "json"]);
    let line = |change: &Value| {
        format!("{}: {}", change["kind"].as_str().unwrap(), change["example"].as_str().unwrap_or("-"))
    };
    (ran.json()["changes"].as_array().unwrap().iter().map(line).collect(), ran.code)
}

#[test]
fn each_widening_has_an_example_and_fails() {
    for (old, new, expected) in [
        (json!({}), json!({"allow": ["Bash(python3 *)"]}), "newly-allowed: Bash(python3 -c 'print(1)')"),
        (
            json!({"allow": ["Bash(tool run)"]}),
            json!({"allow": ["Bash(tool run *)"]}),
            "newly-allowed: Bash(tool run --help)",
        ),
        (
            json!({"deny": ["Bash(git push *)"]}),
            json!({"ask": ["Bash(git push *)"]}),
            "no-longer-denied: Bash(git push --dry-run)",
        ),
        (
            json!({"deny": ["Read(.env*)"]}),
            json!({"deny": ["Read(.env)"]}),
            "no-longer-denied: Read(.envsayso-example)",
        ),
        (
            json!({"deny": ["Read(.env*)"]}),
            json!({"deny": ["Read(.env*)", "Read(!.env.ci)"]}),
            "no-longer-denied: Read(.env.ci)",
        ),
        (
            json!({"deny": ["Read(!a.key)", "Read(*.key)"]}),
            json!({"deny": ["Read(*.key)", "Read(!a.key)"]}),
            "no-longer-denied: Read(a.key)",
        ),
        (json!({"ask": ["mcp__shop"]}), json!({}), "no-longer-asked: mcp__shop__example_tool"),
        (json!({}), json!({"defaultMode": "bypassPermissions"}), "loosened: Bash(sh -c id)"),
        (json!({}), json!({"additionalDirectories": ["/srv"]}), "loosened: Read(/srv/sayso-example)"),
        (
            json!({"deny": ["Read(.env)"]}),
            json!({"deny": ["Read(.env)"], "ask": null}),
            "no-longer-denied: Read(.env)",
        ),
    ] {
        let (found, code) = changes(old, new);
        assert_eq!((found.first().map(String::as_str), code), (Some(expected), 1), "{found:?}");
    }
}

#[test]
fn narrowing_passes() {
    let found = changes(
        json!({"allow": ["Bash(git *)"]}),
        json!({"allow": ["Bash(git *)"], "ask": ["Bash(git push *)"]}),
    );
    assert_eq!(found, (vec!["newly-asked: Bash(git push --dry-run)".to_owned()], 0));
}

#[test]
fn other_spellings_and_orders_decide_alike() {
    let old = json!({"allow": ["Bash(make:*)", "Bash(make test)"], "deny": ["Read(./.env)", "Bash(rm *)"]});
    let new =
        json!({"deny": ["Bash(rm:*)", "Read(**/.env)"], "allow": ["Bash(make *)", "Bash(rm x)", "Write(a)"]});
    assert_eq!(changes(old, new), (vec![], 0));
}

#[test]
fn markdown_keeps_a_rule_as_text() {
    let scratch = Scratch::new();
    scratch
        .write("old.json", "{}")
        .write("new.json", r#"{"permissions": {"deny": ["Bash(x `<img>` \n# y)"]}}"#);
    let ran = scratch.run(&["diff", "old.json", "new.json", "--format", "markdown"]);
    assert!(ran.stdout.contains("- `` Bash(x `<img>` \\n# y) ``: "), "{}", ran.stdout);
    assert_eq!(scratch.run(&["diff", "old.json", "absent.json"]).code, 2);
}
