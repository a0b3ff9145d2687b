//! Tries rules in the engine before they are proposed.

use sayso_engine::{Call, Decision, Session, decide_guarded, host};
use sayso_policy::{Policy, SettingsFile, Verdict};

/// Stands for the line of a rule that is only being tried.
const ON_TRIAL: usize = usize::MAX;

pub fn with_rules(policy: &Policy, rules: impl IntoIterator<Item = (Verdict, String)>) -> Policy {
    let mut file = SettingsFile::from_rules(rules);
    file.rules.iter_mut().for_each(|rule| rule.line = ON_TRIAL);
    policy.with_file(file)
}

/// The same session under another policy.
pub fn under<'a>(session: &Session<'a>, policy: &'a Policy) -> Session<'a> {
    Session::new(policy, session.disk)
        .in_mode(session.mode)
        .with_guard(session.guard)
        .with_sandbox(session.sandbox)
}

/// The rules on trial by which a decision allows its call.
pub fn credited(decision: &Decision) -> Vec<String> {
    let cited = decision.steps.iter().filter_map(|step| step.rule);
    let tried = cited.filter(|rule| {
        decision.verdict == Verdict::Allow && rule.verdict == Verdict::Allow && rule.line == ON_TRIAL
    });
    let mut rules: Vec<String> = tried.map(|rule| rule.text.clone()).collect();
    rules.sort_unstable();
    rules.dedup();
    rules.shrink_to_fit();
    rules
}

/// The rules on trial that let a call through with the guard or without it, since it can come and go.
pub fn blamed(session: &Session, call: &Call) -> Vec<String> {
    [host::decide(session, call), decide_guarded(session, call)].iter().flat_map(credited).collect()
}
