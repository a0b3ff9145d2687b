use sayso_policy::Scope;
use sayso_policy::Verdict::{Allow, Deny};
use sayso_policy::regex::{GuardNative, Match, Regex};
use serde_json::json;

use crate::policy;

#[test]
fn rules_match_by_tool_and_content() {
    let block = json!({"regexPermissions": {"deny": [
        {"rule": r"Bash(^git\s+push\s+.*--force\b(?!-))", "reason": "No force push", "flags": "i"},
        r"Edit|Write(\.(ts|js)$)", "mcp__hub__.*", "Read(unclosed", "(Grep|Glob)(key)",
    ]}});
    let policy = policy(&[(Scope::Project, &block.to_string())]);
    let rules: Vec<_> = policy.regex_rules(Deny).collect();
    assert_eq!(rules[0].reason.as_deref(), Some("No force push"));
    for (rule, tool, content, expected) in [
        (0, "Bash", Some("GIT push x --force"), Match::Yes),
        (0, "Bash", Some("git push --force-with-lease"), Match::No),
        (0, "MyBash", Some("git push --force"), Match::No),
        (1, "Write", Some("a.ts"), Match::Yes),
        (2, "mcp__hub__merge", None, Match::Yes),
        (3, "Bash", Some("ls"), Match::No),
        (4, "Glob", Some("*.key"), Match::Yes),
    ] {
        assert_eq!(rules[rule].matches(tool, content), expected, "{tool} {content:?}");
    }
    assert!(matches!(rules[3].matches("Read", Some("x")), Match::Broken(_)));
}

#[test]
fn only_allow_rules_are_lost_to_a_missing_reason_or_a_dropped_file() {
    let rules = r#"{"regexPermissions": {"allow": ["Bash(a)", {"rule": "Bash(b)", "reason": "r"}], "deny": ["Bash(c)"]}}"#;
    let options = r#"{"regexPermissions": {"requireReason": true, "guardNativePermissions": "auto"}}"#;
    let strict = policy(&[(Scope::Project, rules), (Scope::User, options)]);
    assert_eq!((strict.regex_rules(Allow).count(), strict.regex_rules(Deny).count()), (1, 1));
    assert_eq!(strict.regex_options().guard_native, GuardNative::Convert);
    let dropped = policy(&[(Scope::Project, &format!("// ours\n{rules}"))]);
    assert_eq!((dropped.regex_rules(Allow).count(), dropped.regex_rules(Deny).count()), (0, 1));
}

#[test]
fn slips_get_a_hint() {
    let text = "{\"regexPermission\": {},\n\"regexPermissions\": {\"alow\": [], \"deny\": [{\"rule\": \"a\", \"reson\": 1}]}}";
    let policy = policy(&[(Scope::User, text)]);
    let hints =
        policy.files()[0].regex.problems.iter().map(|it| (it.line, it.message.rsplit(' ').next().unwrap()));
    assert_eq!(Vec::from_iter(hints), [(1, "`regexPermissions`?"), (2, "`allow`?"), (2, "`reason`?")]);
}

#[test]
fn a_broken_or_runaway_pattern_says_so() {
    assert!(matches!(Regex::new("(?i)DROP", "").test("drop"), Match::Broken(_)));
    assert!(matches!(Regex::new("a", "x").test("b"), Match::Broken(_)));
    assert_eq!(Regex::new(r"^(\w+\s?)+$", "").test(&format!("{}!", "a".repeat(60))), Match::Runaway);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 5000, ..crate::seeded() })]

    #[test]
    fn the_prefilter_hides_no_match(
        pattern in r"([abK|*+?.^$()\]-]|\\[sb.x]|\[\^?[ab]?\]|\{[01],?\}|\(\?[:!=]){1,7}",
        flags in "i?u?",
        text in "[abk .\u{212a}]{0,5}",
    ) {
        if let Ok(plain) = regress::Regex::with_flags(&pattern, flags.as_str()) {
            assert_eq!(Regex::new(&pattern, &flags).test(&text), plain.find(&text).is_some().into());
        }
    }
}
