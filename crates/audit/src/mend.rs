//! The edit that mends a finding.

use std::ops::Range;

use sayso_policy::{Rule, Verdict};
use serde_json::Value;

use crate::containment::is_negation;

#[derive(Clone, Debug)]
pub struct Mend {
    /// After it, some call may be allowed, or no longer denied, that was not before.
    pub widens: bool,
    pub(crate) edit: Edit,
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Replace(Range<usize>, String),
    /// Takes out the entry or key that starts at this byte, and adds rules to their lists.
    Move {
        remove: Option<usize>,
        add: Vec<(Verdict, String)>,
    },
}

impl Mend {
    /// For a rule that does nothing, or nothing that another does not.
    pub(crate) fn remove(rule: &Rule) -> Self {
        Self::moving(Some(rule.span.start), Vec::new())
    }

    pub(crate) fn moving(remove: Option<usize>, add: Vec<(Verdict, String)>) -> Self {
        let widens = add.iter().any(|(verdict, text)| widens(*verdict, text));
        Self { widens, edit: Edit::Move { remove, add } }
    }

    /// Puts working rules in the place of a dead one.
    pub(crate) fn respell(rule: &Rule, texts: &[String]) -> Self {
        let quoted: Vec<String> = texts.iter().map(|text| Value::from(text.as_str()).to_string()).collect();
        let widens = texts.iter().any(|text| widens(rule.verdict, text));
        Self { widens, edit: Edit::Replace(rule.span.clone(), quoted.join(", ")) }
    }
}

fn widens(verdict: Verdict, text: &str) -> bool {
    verdict.restricts() == is_negation(&Rule::new(verdict, text))
}
