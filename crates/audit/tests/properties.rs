//! What must hold for any settings, tried on rules put together from awkward parts.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use sayso_audit::{Audit, Context, diff, fix};
use sayso_engine::{Call, MemoryDisk, Session, host};
use sayso_policy::{Places, Policy, Scope, SettingsFile, Verdict};
use serde_json::json;

const COMMANDS: &[&str] = &["make", "make a", "tool", " ", "*", ":*", " b", "'", "|", "é", "-f", "do", "\\"];
const PATHS: &[&str] = &["a", "b", "*", "**", "/", "!", "./", "~/", ".", "[a-b]", "?", "{a,b}", "é", "/etc/"];
const NAMES: &[&str] =
    &["Bash", "Read", "Edit", "*", "mcp__a", "mcp__a__*", "mcp__*", "", "WebFetch(domain:*.a)"];
const CALLS: &[&str] = &[
    "make",
    "make a",
    "make a b",
    "make b",
    "tool",
    "tool b",
    "tool -f",
    "Read(a)",
    "Read(b)",
    "Read(a/b)",
    "Read(b/a)",
    "Read(ab)",
    "Read(~/a)",
    "Read(/etc/a)",
    "Read(etc/a)",
    "Edit(a)",
    "Edit(a/b)",
    "Write(b)",
    "mcp__a__b",
];

fn rule() -> impl Strategy<Value = String> {
    let content =
        |parts| prop::collection::vec(select(parts), 1..4).prop_map(|parts: Vec<&str>| parts.concat());
    prop_oneof![
        3 => content(COMMANDS).prop_map(|content| format!("Bash({content})")),
        4 => (select(&["Read", "Read", "Edit", "Write"][..]), content(PATHS)).prop_map(|(tool, path)| format!("{tool}({path})")),
        1 => select(NAMES).prop_map(str::to_owned),
    ]
}

fn settings() -> impl Strategy<Value = String> {
    let list = || prop::collection::vec(rule(), 0..6);
    (list(), list(), list()).prop_map(|(allow, ask, deny)| {
        format!("{:#}", json!({"permissions": {"allow": allow, "ask": ask, "deny": deny}}))
    })
}

fn policy(text: &str) -> Policy {
    let places = Places::new("/home/dev", "/home/dev/project");
    Policy::from_files(&places, [SettingsFile::parse(Scope::Project, places.file(Scope::Project), text)])
}

fn verdicts(policy: &Policy) -> Vec<Verdict> {
    let disk = MemoryDisk::default();
    let session = Session::new(policy, &disk);
    CALLS.iter().map(|call| host::decide(&session, &Call::parse(call)).verdict).collect()
}

/// The first call that `new` is laxer about.
fn widened(old: &Policy, new: &Policy) -> Option<&'static str> {
    verdicts(old).iter().zip(verdicts(new)).position(|(old, new)| new < *old).map(|index| CALLS[index])
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_fix_never_widens_and_leaves_nothing_to_fix(text in settings()) {
        let context = Context::default();
        let audit = |policy: &Policy| Audit::new(policy, &context).findings(None);
        let old = policy(&text);
        let fixed = fix(&old, &old.files()[0], false, audit).unwrap();
        let new = policy(&fixed);
        prop_assert_eq!(widened(&old, &new), None, "{}", fixed);
        prop_assert_eq!(fix(&new, &new.files()[0], false, audit).unwrap(), fixed);
    }

    #[test]
    fn a_diff_misses_no_widening(text in settings(), cut: prop::sample::Index, added in rule()) {
        let old = policy(&text);
        let rules = &old.files()[0].rules;
        prop_assume!(!rules.is_empty());
        let mut changed = text.clone();
        changed.replace_range(cut.get(rules).span.clone(), &json!(added).to_string());
        let new = policy(&changed);
        let is_reported = diff(&old, &new, &Context::default()).iter().any(|change| change.kind.widens());
        prop_assert_eq!(widened(&old, &new).filter(|_| !is_reported), None, "{}", changed);
    }
}
