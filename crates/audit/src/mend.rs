//! The edit that mends a finding.

use std::ops::Range;

use sayso_policy::{Rule, Verdict};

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
    /// Puts these rules in the place of one entry.
    Entries(Range<usize>, Vec<String>),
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
        Self::replace(rule.span.clone(), rule.verdict, texts)
    }

    /// Puts rules in the place of the list entry at `span`.
    pub(crate) fn replace(span: Range<usize>, verdict: Verdict, texts: &[String]) -> Self {
        let widens = texts.iter().any(|text| widens(verdict, text));
        Self { widens, edit: Edit::Entries(span, texts.to_vec()) }
    }
}

fn widens(verdict: Verdict, text: &str) -> bool {
    verdict.restricts() == is_negation(&Rule::new(verdict, text))
}
