//! The input's first line is a rule, and the rest is a call to hold against it.

#![no_main]

use std::hint::black_box;

use sayso_engine::{Call, Session, decide_guarded, host};
use sayso_fuzz::{DISK, PLACES, answer};
use sayso_policy::{Policy, Verdict, defect};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rule, call) = text.split_once('\n').unwrap_or((text, text));
    let call = Call::parse(call);
    for verdict in Verdict::ALL {
        black_box(defect(rule, verdict));
    }
    let allowing = Policy::from_rules(&PLACES, [(Verdict::Allow, rule)]);
    let denying = Policy::from_rules(&PLACES, [(Verdict::Allow, rule), (Verdict::Deny, rule)]);
    let (before, after) = (Session::new(&allowing, &*DISK), Session::new(&denying, &*DISK));
    let verdicts = |session| (answer(session, &call).0, decide_guarded(session, &call).verdict);
    let (old, new) = (verdicts(&before), verdicts(&after));
    assert!(
        rule.contains('!') || (new.0 >= old.0 && new.1 >= old.1),
        "a deny rule loosens {old:?} to {new:?}"
    );
    black_box(host::explain(&after, &call).verdict);
});
