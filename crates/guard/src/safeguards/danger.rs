//! What a safeguard has against an action.

use std::fmt;

use sayso_rules::Safeguard;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Danger {
    pub safeguard: Safeguard,
    /// The act: "discards uncommitted changes in".
    pub does: &'static str,
    /// What it is done to: "src/app.ts and 2 more files". It may hold other people's text.
    pub object: String,
    /// How the agent can go on without the user: "Run `git stash push -u` first".
    pub way_on: Option<&'static str>,
    /// The words of the command say that it does this, so an allow rule with those words means it.
    /// That is not so where the danger lies in an unknown word or in what the command leaves unsaid.
    pub(super) is_spelled_out: bool,
}

impl Danger {
    /// The words of a question. Its [`fmt::Display`] is the words of a refusal, which the agent reads.
    pub fn for_user(&self) -> String {
        let harm = Self { way_on: None, ..self.clone() };
        self.way_on.map_or_else(|| harm.to_string(), |way_on| format!("{harm} A safer way: {way_on}."))
    }

    pub(super) fn new(safeguard: Safeguard, does: &'static str) -> Self {
        Self { safeguard, does, object: String::new(), way_on: None, is_spelled_out: true }
    }

    pub(super) fn to(self, object: impl Into<String>) -> Self {
        Self { object: object.into(), ..self }
    }

    pub(super) fn instead(self, way_on: &'static str) -> Self {
        Self { way_on: Some(way_on), ..self }
    }

    pub(super) fn unsaid(self) -> Self {
        Self { is_spelled_out: false, ..self }
    }
}

impl fmt::Display for Danger {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let gap = if self.object.is_empty() { "" } else { " " };
        write!(out, "This {}{gap}{}.", self.does, self.object)?;
        self.way_on.map_or(Ok(()), |way_on| write!(out, " {way_on}, or ask the user."))
    }
}
