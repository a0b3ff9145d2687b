use sayso_policy::Verdict::{Allow, Deny};
use sayso_policy::{Pattern, defect};

#[test]
fn a_dead_rule_comes_with_the_spelling_that_works() {
    for (rule, fixes) in [
        (" bash(make *) ", "Bash(make *)"),
        ("Bash (make *)", "Bash(make *)"),
        ("Bsah(make *", "Bash(make *)"),
        ("Bash[make *]", "Bash(make *)"),
        ("Bash(make *)x", "Bash(make *)"),
        ("Bash(make\u{a0}*)", "Bash(make *)"),
        ("make *", "Bash(make *)"),
        ("Bash|Read", "Bash, Read"),
        ("Bash(command:rm *)", "Bash(rm *)"),
        ("Bash(make :*)", "Bash(make *)"),
        ("Bash(git:* push)", "Bash(git * push)"),
        ("Bash(git * push:*)", "Bash(git * push *)"),
        ("Write(src/**)", "Edit(src/**)"),
        ("MultiEdit(src/**)", "Edit(src/**)"),
        ("Glob($HOME/.ssh/**)", "Read(~/.ssh/**)"),
        ("Read(*.{md,pem})", "Read(*.md), Read(*.pem)"),
        ("Read(.env:*)", "Read(.env*)"),
        ("Read(!./x)", "Read(!x)"),
        ("Read(~/)", "Read(~/**)"),
        (r"Read(src\a.rs)", "Read(src/a.rs)"),
        ("Read(../x)", ""),
        ("WebFetch(https://example.com/*)", "WebFetch(domain:example.com)"),
        ("WebFetch(domain: example.com:443)", "WebFetch(domain:example.com)"),
        ("mcp__shop__get(*)", "mcp__shop__get"),
        ("", ""),
    ] {
        assert_eq!(defect(rule, Deny).expect(rule).fixes.join(", "), fixes, "{rule}");
    }
}

#[test]
fn working_rules_have_none() {
    for rule in [
        "Bash",
        "Bash(*)",
        "Bash( make * )",
        "Bash(timeout:*)",
        "Bash(command:*)",
        "Bash(echo '(x')",
        "Task(Explore)",
        "Read(!.env.example)",
        r"Read(\[a\])",
        "Write(*)",
        "WebFetch(domain:*.a.test)",
        "mcp__a-b__get_*",
        "Skill(x *)",
        "ToolOfNextYear",
    ] {
        assert_eq!(defect(rule, Allow), None, "{rule}");
    }
}

#[test]
fn some_forms_can_only_restrict() {
    for rule in ["*", "mcp__*", "mcp__*__get", "Write(content:*key*)", "WebFetch(prompt:x*)"] {
        assert!(defect(rule, Deny).is_none() && defect(rule, Allow).is_some(), "{rule}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_fix_is_sound(rule in r"(Bash|Read|write|WebFetch|mcp_|é)?[(\[]?[a-c*:/\\ (){},.!~é|]{0,10}\)?") {
        for fix in defect(&rule, Deny).map(|defect| defect.fixes).unwrap_or_default() {
            assert_eq!(defect(&fix, Deny), None);
        }
    }

    #[test]
    fn spelled_content_reads_back(content in r"a[a\\() ]{0,8}") {
        assert_eq!(Pattern::parse(&Pattern::spell("Bash", &content)).content, Some(content));
    }
}
