//! What replaying a history found. Every text in it has its secrets masked.

use jiff::civil::Date;
use sayso_policy::{Scope, Verdict};
use serde::Serialize;

use super::{Counts, Day};
use crate::generalise::Caution;
use crate::{Origin, Proposal, Proposed};

#[derive(Debug, Default, Serialize)]
pub struct Learnt {
    pub total: Counts,
    /// In order. Days without a call are left out.
    pub days: Vec<Day>,
    /// Allow rules, each after those that add more. Those for review come last.
    pub rules: Vec<Suggestion>,
    /// Folders to add as working directories. They are not part of [`Counts::proposed`].
    pub directories: Vec<Suggestion>,
    pub keeps_asking: Vec<Asking>,
    pub rules_in_force: Vec<RuleUse>,
    pub stopped: Vec<Stopped>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Suggestion {
    /// As it is written in a settings file.
    pub text: String,
    /// Ask rules that go with it, to keep its wildcard from what must ask.
    pub asks: Vec<String>,
    /// The prompts that it ends beyond those that the rules before it do.
    pub prompts: u64,
    /// Other rules of the proposal that some of its calls need.
    pub with: Vec<String>,
    /// How many of its calls ran, and how many the user refused.
    pub ran: u64,
    pub refused: u64,
    pub refused_examples: Vec<String>,
    /// Why a person should look at it.
    pub review: Option<String>,
    pub examples: Vec<String>,
}

/// Calls of one kind that no rule is proposed for.
#[derive(Debug, Serialize)]
pub struct Asking {
    pub what: String,
    pub why: Caution,
    /// `why` as a sentence.
    pub reason: &'static str,
    /// What the user can do about it.
    pub next: String,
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
    /// A rule or the mode denied it at the time.
    Host,
    Hook,
    /// It ran then, and today's rules deny it.
    TodaysRules,
}

impl Learnt {
    /// The rules that need no review, and those that do.
    pub fn split_rules(&self) -> (&[Suggestion], &[Suggestion]) {
        self.rules.split_at(self.rules.partition_point(|rule| rule.review.is_none()))
    }

    pub fn proposal(&self, scope: Scope) -> Proposal {
        let proposed = |rule: &Suggestion| Proposed {
            safeguard: None,
            verdict: Verdict::Allow,
            rule: rule.text.clone(),
            origin: Origin::History { calls: rule.ran as usize },
            reason: [rule.review.clone(), rule.refusals()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("; "),
            review: rule.review.is_some(),
            scope,
        };
        let fences = self.rules.iter().flat_map(|rule| {
            rule.asks.iter().map(move |ask| {
                Proposed { verdict: Verdict::Ask, rule: ask.clone(), ..proposed(rule) }
                    .because(format!("an exception to {}", rule.text))
            })
        });
        self.rules.iter().map(proposed).chain(fences).collect()
    }
}

impl Suggestion {
    /// `refused 2 of 40`, if any call was refused.
    pub fn refusals(&self) -> Option<String> {
        (self.refused > 0).then(|| format!("refused {} of {}", self.refused, self.ran + self.refused))
    }
}

impl StoppedBy {
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "refused",
            Self::Host => "denied",
            Self::Hook => "denied by a hook",
            Self::TodaysRules => "denied now",
        }
    }
}
