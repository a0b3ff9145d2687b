//! What a change of settings permits, and what it stops.

mod rules;
mod safeguards;
mod sandbox;
mod settings;

use sayso_engine::Call;
use sayso_policy::{Mode, Policy, Verdict, secrets};
use serde::Serialize;

use crate::Context;

/// Widenings first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    NoLongerDenied,
    NewlyAllowed,
    NoLongerAsked,
    /// A setting that lets more through, or whose effect can't be foretold.
    Loosened,
    NewlyAsked,
    NewlyDenied,
    Tightened,
}

impl ChangeKind {
    pub fn widens(self) -> bool {
        self <= Self::Loosened
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::NoLongerDenied => "No longer denied",
            Self::NewlyAllowed => "Newly allowed",
            Self::NoLongerAsked => "No longer always asked",
            Self::Loosened => "Looser settings",
            Self::NewlyAsked => "Newly asked",
            Self::NewlyDenied => "Newly denied",
            Self::Tightened => "Stricter settings",
        }
    }
}

/// Secrets are masked in its text.
#[derive(Clone, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    /// The rule or key.
    pub subject: String,
    /// What became of it, and what follows from that.
    pub message: String,
    pub example: Option<Flip>,
}

/// A call that the engine decides differently before and after.
#[derive(Clone, Debug)]
pub struct Flip {
    pub call: Call,
    pub before: Verdict,
    pub after: Verdict,
    /// The mode in which it shows, if it does not in the one that the settings start in.
    pub mode: Option<Mode>,
}

impl Change {
    fn new(kind: ChangeKind, subject: &str, message: impl AsRef<str>, example: Option<Flip>) -> Self {
        let example = example.filter(|flip| !flip.call.content().is_some_and(secrets::contains));
        Self {
            kind,
            subject: secrets::mask(subject).into(),
            message: secrets::mask(message.as_ref()).into(),
            example,
        }
    }
}

/// The changes, widenings first. None if the two decide alike.
pub fn diff(old: &Policy, new: &Policy, context: &Context) -> Vec<Change> {
    let mut changes = settings::changes(old, new);
    changes.extend(safeguards::changes(old, new));
    changes.extend(rules::changes(old, new, context));
    changes.sort_by_key(|change| change.kind);
    changes
}
