//! The three lists of rules, as plain text.

use std::collections::HashSet;
use std::ops::{Index, IndexMut};

use sayso_policy::Verdict;
use sayso_policy::edit::{self, EditError};
use serde::{Deserialize, Serialize};

/// A rule and the list that it stands in.
pub type Entry = (Verdict, String);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lists {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

impl Lists {
    /// The `permissions` of a settings text.
    pub(crate) fn read(text: &str) -> Result<Self, EditError> {
        let mut lists = Self::default();
        for verdict in Verdict::ALL {
            let entries = edit::entries(text, &keys(verdict))?;
            lists[verdict] = entries.iter().filter_map(|entry| Some(entry.as_str()?.to_owned())).collect();
        }
        Ok(lists)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Verdict, &str)> {
        let list = |verdict| self[verdict].iter().map(move |rule: &String| (verdict, rule.as_str()));
        Verdict::ALL.into_iter().rev().flat_map(list)
    }

    pub fn len(&self) -> usize {
        self.allow.len() + self.ask.len() + self.deny.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// These rules, then those of `other` that are new.
    pub fn with(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        let unwanted: HashSet<_> = other.iter().collect();
        self.iter().filter(|entry| !unwanted.contains(entry)).collect()
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    /// The deny and ask rules.
    pub(crate) fn restrictions(&self) -> Self {
        Self { allow: Vec::new(), ..self.clone() }
    }

    pub(crate) fn grants(&self) -> Self {
        Self { allow: self.allow.clone(), ..Self::default() }
    }

    pub(crate) fn add_to(&self, text: &str) -> Result<String, EditError> {
        let add = |text: String, verdict| edit::add_rules(&text, verdict, &self[verdict]);
        Verdict::ALL.into_iter().rev().try_fold(text.to_owned(), add)
    }

    pub(crate) fn remove_from(&self, text: &str) -> Result<String, EditError> {
        let remove = |text: String, verdict| edit::remove_rules(&text, verdict, &self[verdict]);
        Verdict::ALL.into_iter().try_fold(text.to_owned(), remove)
    }

    /// Takes each rule out only once: a second copy is someone else's.
    pub(crate) fn withdraw_from(&self, text: &str) -> Result<String, EditError> {
        Verdict::ALL.into_iter().try_fold(text.to_owned(), |text, verdict| {
            let mut left: HashSet<&str> = self[verdict].iter().map(String::as_str).collect();
            edit::remove_entries(&text, &keys(verdict), |entry| {
                entry.as_str().is_some_and(|rule| left.remove(rule))
            })
        })
    }
}

pub(crate) fn keys(verdict: Verdict) -> [&'static str; 2] {
    ["permissions", verdict.as_str()]
}

/// Keeps the order, and the first of equal rules.
impl<S: AsRef<str>> FromIterator<(Verdict, S)> for Lists {
    fn from_iter<I: IntoIterator<Item = (Verdict, S)>>(entries: I) -> Self {
        let (mut lists, mut seen) = (Self::default(), HashSet::new());
        for (verdict, rule) in entries {
            if seen.insert((verdict, rule.as_ref().to_owned())) {
                lists[verdict].push(rule.as_ref().to_owned());
            }
        }
        lists
    }
}

impl Index<Verdict> for Lists {
    type Output = Vec<String>;

    fn index(&self, verdict: Verdict) -> &Vec<String> {
        match verdict {
            Verdict::Allow => &self.allow,
            Verdict::Ask => &self.ask,
            Verdict::Deny => &self.deny,
        }
    }
}

impl IndexMut<Verdict> for Lists {
    fn index_mut(&mut self, verdict: Verdict) -> &mut Vec<String> {
        match verdict {
            Verdict::Allow => &mut self.allow,
            Verdict::Ask => &mut self.ask,
            Verdict::Deny => &mut self.deny,
        }
    }
}
