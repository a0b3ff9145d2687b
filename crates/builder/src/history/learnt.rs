//! What replaying a history found. Every text in it has its secrets masked.

use std::ops::AddAssign;

use jiff::civil::Date;
use sayso_policy::{Scope, Verdict};
use serde::Serialize;

use crate::generalise::Caution;
use crate::{Origin, Proposal, Proposed};

#[derive(Debug, Default, Serialize)]
pub struct Learnt {
    pub total: Counts,
    /// In order. Days without a call are left out.
    pub days: Vec<Day>,
    /// Allow rules, those that end the most prompts first.
    pub rules: Vec<Suggestion>,
    /// Folders to add as working directories. They are not part of [`Counts::proposed`].
    pub directories: Vec<Suggestion>,
    pub keeps_asking: Vec<Asking>,
    pub rules_in_force: Vec<RuleUse>,
    pub stopped: Vec<Stopped>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub calls: u64,
    /// Prompts that the transcripts record.
    pub happened: u64,
    /// Calls of which the transcripts are too old to say whether they were asked about.
    pub unrecorded: u64,
    /// Prompts when the calls are replayed under today's rules.
    pub today: u64,
    /// Prompts when they are replayed with the proposed rules added.
    pub proposed: u64,
}

#[derive(Debug, Serialize)]
pub struct Day {
    pub date: Date,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    /// As it is written in a settings file.
    pub text: String,
    /// Ask rules that go with it, to keep its wildcard from what must ask.
    pub asks: Vec<String>,
    /// The prompts that it ends, alone or with others of the proposal.
    pub prompts: u64,
    /// Why a person should look at it.
    pub review: Option<String>,
    pub examples: Vec<String>,
}

/// Calls of one kind that no rule is proposed for.
#[derive(Debug, Serialize)]
pub struct Asking {
    pub what: String,
    pub why: Caution,
    pub prompts: u64,
    pub examples: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct RuleUse {
    pub rule: String,
    /// Not masked.
    #[serde(skip)]
    pub written: String,
    pub verdict: Verdict,
    /// Its file and line.
    pub place: String,
    /// The calls that it has a part in deciding.
    pub calls: u64,
    pub last_used: Option<Date>,
}

#[derive(Debug, Serialize)]
pub struct Stopped {
    pub call: String,
    pub by: StoppedBy,
    /// The rule that denies it today.
    pub rule: Option<String>,
    pub calls: u64,
    pub last: Option<Date>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StoppedBy {
    /// The user said no.
    User,
    /// A rule, a hook or the mode denied it at the time.
    Host,
    /// It ran then, and today's rules deny it.
    TodaysRules,
}

impl Learnt {
    pub fn proposal(&self, scope: Scope) -> Proposal {
        let proposed = |rule: &Suggestion| Proposed {
            verdict: Verdict::Allow,
            rule: rule.text.clone(),
            origin: Origin::History { calls: rule.prompts as usize },
            reason: rule.review.clone().unwrap_or_default(),
            review: rule.review.is_some(),
            scope,
        };
        let fences = self.rules.iter().flat_map(|rule| {
            rule.asks.iter().map(move |ask| Proposed {
                verdict: Verdict::Ask,
                rule: ask.clone(),
                reason: format!("an exception to {}", rule.text),
                ..proposed(rule)
            })
        });
        self.rules.iter().map(proposed).chain(fences).collect()
    }
}

impl Counts {
    /// The share of today's prompts that the proposal ends, rounded down.
    pub fn percent_ended(&self) -> u64 {
        (self.today.saturating_sub(self.proposed) * 100).checked_div(self.today).unwrap_or(0)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.happened += other.happened;
        self.unrecorded += other.unrecorded;
        self.today += other.today;
        self.proposed += other.proposed;
    }
}

impl StoppedBy {
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "refused",
            Self::Host => "denied",
            Self::TodaysRules => "denied now",
        }
    }
}
