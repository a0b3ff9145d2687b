//! Rules that someone may want, each with where it came from and where it should go.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use sayso_policy::{Safeguard, Scope, Verdict};

/// Rules in the order in which they were proposed, which matters to `!` patterns.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    rules: Vec<Proposed>,
    positions: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposed {
    pub verdict: Verdict,
    /// As it is written in a settings file: `Bash(cargo test *)`.
    pub rule: String,
    pub origin: Origin,
    /// Why it has this verdict, in a few words. May be empty.
    pub reason: String,
    /// What it permits could not be read in full, so a person should look at it.
    pub review: bool,
    /// The settings file that it is meant for.
    pub scope: Scope,
    /// Where this safeguard is on, the rule is not needed.
    pub safeguard: Option<Safeguard>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// What every project gets.
    Baseline,
    /// A file of the project, named from its root.
    File(PathBuf),
    /// A file of rules that the user named.
    Source(PathBuf),
    /// This many calls in the transcripts.
    History { calls: usize },
    /// An MCP server's own description of its tools.
    Server(String),
    /// A rule that an entry of the sandbox makes hold.
    Rule(String),
    /// The environment, the home folder or the system.
    Machine,
    /// An option on the command line.
    Choice,
}

impl Proposed {
    /// A rule for the project's shared settings that needs no review.
    pub fn new(verdict: Verdict, rule: impl Into<String>, origin: Origin) -> Self {
        Self {
            verdict,
            rule: rule.into(),
            origin,
            reason: String::new(),
            review: false,
            scope: Scope::Project,
            safeguard: None,
        }
    }

    #[must_use]
    pub fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..self }
    }
}

impl Proposal {
    /// Adds a rule. Of two with the same text the stricter stays, as in the host; else the first.
    pub fn add(&mut self, proposed: Proposed) {
        match self.positions.get(&proposed.rule) {
            Some(&position) if self.rules[position].verdict < proposed.verdict => {
                self.rules[position] = proposed
            }
            Some(_) => {}
            None => {
                self.positions.insert(proposed.rule.clone(), self.rules.len());
                self.rules.push(proposed);
            }
        }
    }

    pub fn rules(&self) -> &[Proposed] {
        &self.rules
    }

    pub fn get(&self, rule: &str) -> Option<&Proposed> {
        self.positions.get(rule).map(|&position| &self.rules[position])
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn retain(&mut self, keep: impl FnMut(&Proposed) -> bool) {
        *self = std::mem::take(self).into_iter().filter(keep).collect();
    }

    /// The rules that are `wanted`, and the others.
    pub fn split(self, wanted: impl FnMut(&Proposed) -> bool) -> (Self, Self) {
        self.into_iter().partition(wanted)
    }

    /// The texts of one list of one settings file.
    pub fn list(&self, scope: Scope, verdict: Verdict) -> Vec<&str> {
        let belongs = |proposed: &&Proposed| proposed.scope == scope && proposed.verdict == verdict;
        self.rules.iter().filter(belongs).map(|proposed| proposed.rule.as_str()).collect()
    }
}

impl Extend<Proposed> for Proposal {
    fn extend<I: IntoIterator<Item = Proposed>>(&mut self, rules: I) {
        rules.into_iter().for_each(|proposed| self.add(proposed));
    }
}

impl FromIterator<Proposed> for Proposal {
    fn from_iter<I: IntoIterator<Item = Proposed>>(rules: I) -> Self {
        let mut proposal = Self::default();
        proposal.extend(rules);
        proposal
    }
}

impl IntoIterator for Proposal {
    type Item = Proposed;
    type IntoIter = std::vec::IntoIter<Proposed>;

    fn into_iter(self) -> Self::IntoIter {
        self.rules.into_iter()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Baseline => out.write_str("baseline"),
            Self::File(path) | Self::Source(path) => path.display().fmt(out),
            Self::History { calls: 1 } => out.write_str("history, 1 call"),
            Self::History { calls } => write!(out, "history, {calls} calls"),
            Self::Rule(rule) => out.write_str(rule),
            Self::Machine => out.write_str("this machine"),
            Self::Choice => out.write_str("your choice"),
            Self::Server(name) => write!(out, "server {name}"),
        }
    }
}
