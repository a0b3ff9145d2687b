//! What one action teaches: a rule, or why there must be none.

use std::fmt;

use sayso_programs::Class;
use serde::Serialize;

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
    /// What it permits is plain, but whether that is wanted is the user's to say.
    Consent,
    /// A task whose body was not found, with a name such as `test` or `lint`.
    Routine,
    /// Only its name does, for this reason. A person should look at it.
    Review(String),
}

/// Why a kind of call keeps asking. Of several reasons the least is the one to name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caution {
    Publishes,
    Deletes,
    RunsAnything,
    Network,
    Secret,
    Configures,
    Refused,
    AskRule,
    Outside,
    TooWide,
    Unreadable,
    Seldom,
    NeedsGuard,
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
            Self::Consent | Self::Routine => least.max(2),
            Self::Review(_) => least.max(3),
        }
    }

    pub fn review(&self) -> Option<&str> {
        match self {
            Self::Known | Self::Consent => None,
            Self::Routine => Some(BODY_NOT_FOUND),
            Self::Review(why) => Some(why),
        }
    }
}

impl Caution {
    pub(super) fn of(class: Class) -> Option<Self> {
        match class {
            Class::Reads | Class::Builds | Class::Changes | Class::Unknown => None,
            Class::Fetches => Some(Self::Network),
            Class::Deletes => Some(Self::Deletes),
            Class::Publishes => Some(Self::Publishes),
            Class::RunsAnything => Some(Self::RunsAnything),
        }
    }

    /// Whether the action itself is the reason, so that no learnt rule may let it through.
    pub fn is_danger(self) -> bool {
        self <= Self::Refused
    }
}

impl fmt::Display for Caution {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Publishes => "publishes",
            Self::Deletes => "deletes",
            Self::RunsAnything => "runs arbitrary code",
            Self::Network => "reaches the network",
            Self::Secret => "involves a secret",
            Self::Configures => "may change what runs",
            Self::Refused => "a call like it was refused",
            Self::AskRule => "an ask rule says so",
            Self::Outside => "outside the working directories",
            Self::TooWide => "no narrow rule fits",
            Self::Unreadable => "can't be checked",
            Self::Seldom => "not approved often enough",
            Self::NeedsGuard => "the guard would allow them: sayso install",
        })
    }
}
