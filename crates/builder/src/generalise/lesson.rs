//! What one action teaches: a rule, or why there must be none.

use super::Caution;

pub(super) const BODY_NOT_FOUND: &str = "the task's body was not found";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lesson {
    Allow(Candidate),
    /// `what` names the kind of action: `git push`.
    KeepAsking {
        what: String,
        why: Caution,
    },
    /// It only works on files, so it is for the rules on paths to decide.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// Never empty. The best rule first, then those to fall back on if it does not take or may not be used.
    pub rules: Vec<String>,
    pub basis: Basis,
}

/// What vouches for a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The catalog or a task's body shows what it permits.
    Known,
    /// Changes to ordinary files of the project. A mode that lets them through is the user's word too.
    Edits,
    /// What it permits is plain, but whether that is wanted is the user's to say.
    Consent,
    /// A task whose body was not found, with a name such as `test` or `lint`.
    Routine,
    /// Only its name does, for this reason. A person should look at it.
    Review(String),
}

impl Lesson {
    pub(super) fn allow(rule: String, basis: Basis) -> Self {
        Self::Allow(Candidate { rules: vec![rule], basis })
    }

    pub(crate) fn keep(what: impl Into<String>, why: Caution) -> Self {
        Self::KeepAsking { what: what.into(), why }
    }
}

impl Basis {
    pub fn uses_needed(&self, least: u64) -> u64 {
        match self {
            Self::Known => least,
            Self::Edits | Self::Consent | Self::Routine => least.max(2),
            Self::Review(_) => least.max(3),
        }
    }

    /// Whether a call counts only if the user or one of their rules let it run.
    pub fn needs_consent(&self) -> bool {
        !matches!(self, Self::Known | Self::Edits)
    }

    /// How many uses it takes to make up for one refusal: the fewer, the more harmless the calls are.
    pub fn uses_a_refusal(&self) -> u64 {
        if self.needs_consent() { 10 } else { 4 }
    }

    pub fn review(&self) -> Option<&str> {
        match self {
            Self::Known | Self::Edits | Self::Consent => None,
            Self::Routine => Some(BODY_NOT_FOUND),
            Self::Review(why) => Some(why),
        }
    }
}
