//! Prompts in some span of a history: those that happened, and those that a replay gives.

use std::ops::AddAssign;

use jiff::civil::Date;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "Printed")]
pub struct Counts {
    pub calls: u64,
    /// Prompts at which the transcripts record a yes.
    pub approved: u64,
    pub refused: u64,
    /// Calls of which the transcripts are too old to say whether they were asked about.
    pub unrecorded: u64,
    /// Prompts when the calls are replayed under today's rules.
    pub today: u64,
    /// The same with the proposed rules added.
    pub proposed: u64,
    /// The same with the rules that are marked for review added too.
    pub with_review: u64,
}

/// How often the user was really asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happened {
    Exactly(u64),
    AtLeast(u64),
    /// The transcripts record only refusals.
    Unknown,
}

#[derive(Debug, Serialize)]
pub struct Day {
    pub date: Date,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Serialize)]
struct Printed {
    calls: u64,
    happened: Option<u64>,
    refused: u64,
    unrecorded: u64,
    today: u64,
    proposed: u64,
    with_review: u64,
}

impl From<Counts> for Printed {
    fn from(counts: Counts) -> Self {
        let Counts { calls, approved, refused, unrecorded, today, proposed, with_review } = counts;
        let happened = (counts.happened() != Happened::Unknown).then_some(approved + refused);
        Self { calls, happened, refused, unrecorded, today, proposed, with_review }
    }
}

impl Counts {
    pub fn happened(&self) -> Happened {
        match (self.unrecorded, self.approved) {
            (0, _) => Happened::Exactly(self.approved + self.refused),
            (_, 0) => Happened::Unknown,
            _ => Happened::AtLeast(self.approved + self.refused),
        }
    }

    /// `None` unless every prompt is on record.
    pub fn known_prompts(&self) -> Option<u64> {
        (self.unrecorded == 0).then_some(self.approved + self.refused)
    }

    /// The share of today's prompts that the proposal ends, rounded down.
    pub fn percent_ended(&self) -> u64 {
        (self.today.saturating_sub(self.proposed) * 100).checked_div(self.today).unwrap_or(0)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.approved += other.approved;
        self.refused += other.refused;
        self.unrecorded += other.unrecorded;
        self.today += other.today;
        self.proposed += other.proposed;
        self.with_review += other.with_review;
    }
}
