//! Adding a deny rule without `!` never loosens a decision, with the guard or without it.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use sayso_engine::{Call, MemoryDisk, Session, decide_guarded, host};
use sayso_policy::{Mode, Places, Policy, Verdict};

const WORD: &str = r"(rm|git|cat|make|push|-rf|--force|build|\.env|cfg|src/a\.rs)";
const PATH: &str = r"(|/|~/|\./|//)(\.env|cfg|src|out|\*|\*\*)(/(a\.rs|\*|\*\*))?";
const WHOLE_TOOL: &str = r"Bash|Read|Edit|Write|WebFetch|\*|mcp__shop|mcp__shop__(\*|buy)";

fn matching(pattern: String) -> impl Strategy<Value = String> {
    prop::string::string_regex(&pattern).unwrap()
}

fn rule(negation: &str) -> impl Strategy<Value = String> {
    prop_oneof![
        4 => matching(format!(r"Bash\({WORD}( {WORD})?( \*|:\*|\*)?\)")),
        4 => matching(format!(r"(Read|Edit)\({negation}{PATH}\)")),
        1 => r"WebFetch\(domain:(\*|a\.test|\*\.test)\)",
        1 => WHOLE_TOOL,
    ]
}

fn call() -> impl Strategy<Value = String> {
    let simple = format!(r"(|env |sudo |timeout 5 |X=1 |cd src && |xargs ){WORD}( {WORD}| \*| \$X){{0,2}}");
    prop_oneof![
        4 => matching(format!(r"{simple}( > {WORD}| < {WORD}|( \||;| &&) {simple})?")),
        1 => matching(format!(r"sh -c '{simple}'|echo \$\({simple}\)|for f in \*; do {simple}; done")),
        2 => r"(Read|Edit|Write)\((\.env|cfg|src/a\.rs|out/a\.rs|\.\./a\.rs)\)",
        1 => r"WebFetch\(https://[ab]\.test/\)|mcp__shop__buy",
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 250, ..Config::default() })]

    #[test]
    fn a_new_deny_rule_loosens_nothing(
        old in prop::collection::vec((select(&Verdict::ALL[..]), rule("!?")), 0..6),
        (added, position) in (rule(""), any::<prop::sample::Index>()),
        calls in prop::collection::vec(call(), 12),
        mode in select(&Mode::ALL[..]),
    ) {
        let places = Places::new("/home/dev", "/home/dev/project");
        let mut disk = MemoryDisk::default();
        disk.add_file("/home/dev/project/.env", "x").add_file("/home/dev/project/src/a.rs", "x");
        disk.add_link("/home/dev/project/cfg", ".env").add_link("/home/dev/project/out", "/home/dev");
        let mut new = old.clone();
        new.insert(position.index(old.len() + 1), (Verdict::Deny, added));
        let policies = [old, new].map(|rules| Policy::from_rules(&places, rules));
        let [before, after] = policies.each_ref().map(|policy| Session::new(policy, &disk).in_mode(mode));
        for call in calls.iter().map(|call| Call::parse(call)) {
            prop_assert!(host::decide(&after, &call).verdict >= host::decide(&before, &call).verdict, "{call}");
            prop_assert!(
                decide_guarded(&after, &call).verdict >= decide_guarded(&before, &call).verdict,
                "{call}, with the guard"
            );
        }
    }
}
