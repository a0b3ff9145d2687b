//! What still stops an action while the user has paused the guard.

use sayso_rules::{Level, Rule, Scope, Verdict};

use crate::{Cause, Context, Gap, Lack, Stop};

/// Deny rules and managed settings hold, and so does whatever keeps the agent from lifting those.
pub fn outlasts(context: &Context, stop: &Stop) -> bool {
    let is_managed = |rule: &Rule| rule.source.scope == Scope::Managed;
    match (&stop.cause, stop.rule) {
        (_, Some(rule)) => rule.verdict == Verdict::Deny || is_managed(rule),
        (Cause::HiddenCode(_), None) => super::shell_rules(context).any(is_managed),
        (Cause::Safeguard(danger), None) => context.managed_safeguards.of(danger.safeguard) != Level::Off,
        _ => true,
    }
}

impl Gap {
    pub(crate) fn pause(part: &str) -> Self {
        Self::new(part, Lack::Paused)
    }

    pub fn is_pause(&self) -> bool {
        self.why == Lack::Paused
    }
}
