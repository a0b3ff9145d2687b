//! The deny and ask rules of a file that the host has dropped, for the host's own kind of matching.

use sayso_policy::{Mode, Policy, Rule, SettingsFile};

use crate::{Call, Session, Step, host};

pub fn stops<'a>(session: &Session<'a>, call: &Call) -> Vec<Step<'a>> {
    let policy = session.policy;
    let is_lost = |rule: &Rule| rule.dormant.is_some() && policy.as_meant().counts(rule);
    if !policy.all_rules().any(is_lost) {
        return Vec::new();
    }
    let restore = |file: &SettingsFile| {
        let rules =
            file.rules.iter().filter(|rule| is_lost(rule)).map(|rule| Rule { dormant: None, ..rule.clone() });
        SettingsFile { rules: rules.collect(), flaw: None, keys: Default::default(), ..file.clone() }
    };
    let restored = Policy::from_files(session.places, policy.files().iter().map(restore));
    let trial = Session::new(&restored, session.disk).in_mode(Mode::Default).in_folder(&session.cwd);
    let original =
        |copy: &Rule| policy.all_rules().find(|rule| rule.source == copy.source && rule.span == copy.span);
    let step = |step: &Step| {
        Some(Step { file: step.file.clone(), ..Step::by_rule(step.part.to_string(), original(step.rule?)?) })
    };
    host::decide(&trial, call).steps.iter().filter_map(step).collect()
}
