//! A timed profile's end. The host keeps its rules until it has read the settings again, so for that while
//! silence would be an allow, and the hook answers in the host's place.

use sayso_engine::{Call, Session, host};
use sayso_policy::{Policy, Scope, Verdict};
use sayso_profiles::timer::Lapse;

use super::message::shown;

/// While the profile is still in the file, none of that file's allow rules counts.
pub fn rules_left(lapse: Option<&Lapse>, policy: Policy) -> Policy {
    let Some(Lapse::Stuck(_)) = lapse else { return policy };
    let Some(mut own) = policy.files().iter().find(|file| file.scope() == Scope::User).cloned() else {
        return policy;
    };
    own.rules.retain(|rule| rule.verdict.restricts());
    policy.with_file(own)
}

/// What the host would answer had it read the settings, unless that is an allow.
pub fn answer(lapse: &Lapse, session: &Session, call: &Call) -> Option<(Verdict, String)> {
    let verdict = Some(host::decide(session, call).verdict).filter(|verdict| verdict.restricts())?;
    let reason = match lapse {
        Lapse::Restored => {
            "sayso: the profile's time is up, and your own rules do not allow this.".to_owned()
        }
        Lapse::Stuck(error) => {
            format!(
                "sayso: the profile's time is up, but it can't be taken out: {}",
                shown(&error.to_string())
            )
        }
    };
    Some((verdict, reason))
}
