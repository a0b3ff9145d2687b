//! What a proposal changes: the same calls, decided before and after it.

use rayon::prelude::*;
use sayso_engine::{Call, Decision, Disk, Open, SandboxStart, Session, decide_guarded, host};
use sayso_policy::{Mode, Policy, Verdict};
use serde::Serialize;

use super::Expectation;
use crate::history::{Entry, History};

#[derive(Debug, Serialize)]
pub struct Effects {
    /// The project's commands, in the default mode.
    pub commands: Change,
    /// The calls in the transcripts, in the default mode.
    pub history: Change,
    /// The mode that the settings start in. If they name none it is `auto`, as on the subscription plans.
    pub own_mode: &'static str,
    /// Every tested call, the risky ones too, in that mode.
    pub in_own_mode: Change,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Change {
    pub before: Tally,
    pub after: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub run: u64,
    /// Left to auto mode's classifier.
    pub classified: u64,
    pub asked: u64,
    pub denied: u64,
}

impl Effects {
    pub fn new(
        before: &Policy,
        after: &Policy,
        expected: &[Expectation],
        past: &History,
        disk: &dyn Disk,
    ) -> Self {
        let change = |mode, tally: &dyn Fn(&Session, Decide) -> Tally| {
            let [before, after] = [before, after].map(|policy| {
                let decide: Decide = if policy.is_guarded() { decide_guarded } else { host::decide };
                tally(&Session::new(policy, disk).in_mode(mode).with_sandbox(SandboxStart::Certain), decide)
            });
            Change { before, after }
        };
        let of_expected = |wanted: fn(&&Expectation) -> bool| {
            move |session: &Session, decide: Decide| {
                expected
                    .iter()
                    .filter(wanted)
                    .map(|expected| Tally::of(&decide(session, &expected.call()), 1))
                    .sum()
            }
        };
        let of_history = |session: &Session, decide: Decide| {
            let tally = |entry: &Entry| {
                Tally::of(&decide(&entry.call.place(session), &entry.call.to_call()), entry.total())
            };
            past.entries.par_iter().map(tally).sum()
        };
        let own_mode = Session::new(after, disk).in_mode(after.default_mode().unwrap_or(Mode::Auto)).mode;
        Self {
            commands: change(
                Mode::Default,
                &of_expected(|expected| expected.verdict == Verdict::Allow && expected.call().tool == "Bash"),
            ),
            history: change(Mode::Default, &of_history),
            own_mode: own_mode.as_str(),
            in_own_mode: change(own_mode, &of_expected(|_| true)),
        }
    }
}

type Decide = for<'s> fn(&Session<'s>, &'s Call) -> Decision<'s>;

impl Tally {
    fn of(decision: &Decision, calls: u64) -> Self {
        let none = Self::default();
        match decision.verdict {
            _ if decision.open == Some(Open::Classifier) => Self { classified: calls, ..none },
            Verdict::Allow => Self { run: calls, ..none },
            Verdict::Ask => Self { asked: calls, ..none },
            Verdict::Deny => Self { denied: calls, ..none },
        }
    }

    pub fn total(self) -> u64 {
        self.run + self.classified + self.asked + self.denied
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, one| Self {
            run: sum.run + one.run,
            classified: sum.classified + one.classified,
            asked: sum.asked + one.asked,
            denied: sum.denied + one.denied,
        })
    }
}
