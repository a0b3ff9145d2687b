//! Whoever does what a finding says is rid of its example.

use sayso_audit::{Audit, Context, Finding, Severity, fix};
use sayso_engine::{MemoryDisk, Session, decide_guarded, host};
use sayso_policy::{Places, Policy, Scope, SettingsFile, Verdict, edit};
use serde_json::{Value, json};

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "git", "git -C", "git -C sub branch", "git branch", "git push", "git rebase", "gh api", "./gradlew", "rg", "sed",
    "/usr/bin/sort", "python3", "python -m pip", "uv pip install", "npx", "npx tsx", "pnpm add", "go test", "make", "rm",
    "curl", "docker", "docker compose build", "timeout 5 git tag", "xargs", "tar",
];

fn policy(text: &str) -> Policy {
    let places = Places::new("/home/dev", "/home/dev/project");
    Policy::from_files(&places, [SettingsFile::parse(Scope::Project, places.file(Scope::Project), text)])
}

fn findings(policy: &Policy) -> Vec<Finding> {
    Audit::new(policy, &Context::default()).findings(None)
}

fn allowing(command: &str) -> Value {
    json!({"allow": [format!("Bash({command} *)")]})
}

/// The settings after the advice has been taken by its words, and whether it is to install the guard.
fn follow(finding: &Finding, text: &str) -> (String, bool) {
    let rule = [finding.rule.clone().unwrap()];
    let named = |start: &str| Some(finding.fix.strip_prefix(start)?.rsplit_once(')')?.0.to_owned() + ")");
    let added =
        Verdict::ALL.into_iter().find_map(|list| Some((list, named(&format!("Add the {list} rule "))?)));
    let text = match added {
        _ if finding.fix.starts_with("Run `sayso install`") => return (text.to_owned(), true),
        Some((list, new)) => edit::add_rules(text, list, &[new]),
        None if finding.mend.is_some() => fix(&policy(text), &policy(text).files()[0], true, findings),
        // All other advice is to put something narrower in the rule's place.
        None => edit::remove_rules(text, Verdict::Allow, &rule),
    };
    (text.unwrap(), false)
}

#[test]
fn each_fix_ends_its_own_example() {
    let others = [
        json!({"allow": ["Bash", "Edit", "Read(~/**)", "WebFetch(domain:*)", "mcp__a", "mcp__b__delete_it"]}),
        json!({"allow": ["Bash(node *)", "Bash(rm *)"], "deny": ["Bash(rm -rf *)", "Bash(curl * | sh)", "Read(.env)"]}),
        json!({"allow": ["Bash(git *)"], "ask": ["Bash(git push --force *)"], "deny": ["Edit(a.lock)", "Bash(tool x *)"]}),
        json!({"deny": ["Write(.env)", "Read(*.{pem,key})", "Read(/etc/passwd)", "Bash(git push:main)", "bash(rm *)"]}),
    ];
    let mut disk = MemoryDisk::default();
    disk.add_file("/home/dev/project/.env", "");
    disk.add_file("/home/dev/project/etc/passwd", "");
    let mut tried = 0;
    for permissions in COMMANDS.iter().map(|command| allowing(command)).chain(others) {
        let text = json!({ "permissions": permissions }).to_string();
        for finding in findings(&policy(&text)) {
            let Some(example) = &finding.example else { continue };
            let (text, with_guard) = follow(&finding, &text);
            let after = policy(&text);
            let decide = if with_guard { decide_guarded } else { host::decide };
            let verdict = decide(&Session::new(&after, &disk), &example.call).verdict;
            assert!(verdict > example.verdict, "{example}, even after: {}", finding.fix);
            tried += 1;
        }
    }
    assert!(tried > COMMANDS.len());
}

#[test]
fn a_rule_is_rated_by_what_really_can_run() {
    use Severity::{High, Low, Medium};
    for (command, expected) in [
        ("java -version", None),
        ("node -v", None),
        ("ruby -v", Some(High)),
        ("git config --get", None),
        ("git config", Some(High)),
        ("docker compose -f a.yml", Some(High)),
        ("npm -v", None),
        ("git config --list", None),
        ("pnpm -r", Some(High)),
        ("gh api", Some(Medium)),
        ("uv pip install", Some(Medium)),
        ("pnpm add", Some(Medium)),
        ("python -m pip", Some(High)),
        ("git branch", Some(Low)),
    ] {
        let found = findings(&policy(&json!({"permissions": allowing(command)}).to_string()));
        assert_eq!(found.first().map(|finding| finding.severity), expected, "{command}");
    }
}

#[test]
fn entries_that_are_no_strings_become_rules_one_to_a_line() {
    let list = |entries: &[&str]| {
        format!("{{\"permissions\": {{\"deny\": [\r\n\t{}\r\n]}}}}", entries.join(",\r\n\t"))
    };
    let unclear = r#"{"tool": "Bash", "args": ["x"]}"#;
    let old = policy(&list(&[
        r#"{"tool": "Bash", "command": "rm *"}"#,
        r#"["Read(a)", {"rule": "Read(b)"}]"#,
        unclear,
    ]));
    let new = fix(&old, &old.files()[0], false, findings).unwrap();
    assert_eq!(new, list(&[r#""Bash(rm *)""#, r#""Read(a)""#, r#""Read(b)""#, unclear]));
    assert_eq!(findings(&policy(&new))[0].id(), "skipped-entry");
}
