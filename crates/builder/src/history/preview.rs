//! What the rules and the guard would have stopped in a history, had it run in another mode.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use sayso_engine::{Decision, Open, Session, decide_guarded, host};
use sayso_policy::Verdict;
use serde::Serialize;

use super::examples::{Examples, Shown};
use super::replay::cause_of;
use super::{Entry, Fate, History};

#[derive(Debug, Default, Serialize)]
pub struct Preview {
    pub mode: &'static str,
    pub asked: u64,
    pub denied: u64,
    /// Left to auto mode's classifier.
    pub classified: u64,
    /// Of the calls that are asked about or denied, those that only the guard stops.
    pub only_by_guard: u64,
    pub guard_installed: bool,
    /// The most frequent first.
    pub stops: Vec<Stop>,
    /// Calls that the user refused, and that would have run unasked.
    pub refused_but_run: u64,
    pub refused_examples: Vec<String>,
}

/// The calls that are stopped for one cause.
#[derive(Debug, Serialize)]
pub struct Stop {
    pub verdict: Verdict,
    /// The rule, or else the reason.
    pub cause: String,
    pub calls: u64,
    pub examples: Vec<String>,
}

enum Outcome {
    Runs,
    Classified,
    Stopped { verdict: Verdict, cause: String, only_by_guard: bool },
}

/// Replays in `session`'s mode, with the guard.
pub fn preview(session: &Session, history: &History) -> Preview {
    let outcome = |entry: &Entry| {
        let (session, call) = (entry.call.place(session), entry.call.to_call());
        let decision = decide_guarded(&session, &call);
        if is_stop(&decision) {
            let cause = decision.deciding_step().map(cause_of).unwrap_or_default();
            let only_by_guard = !is_stop(&host::decide(&session, &call));
            Outcome::Stopped { verdict: decision.verdict, cause, only_by_guard }
        } else if decision.open == Some(Open::Classifier) {
            Outcome::Classified
        } else {
            Outcome::Runs
        }
    };
    let outcomes: Vec<Outcome> = history.entries.par_iter().map(outcome).collect();

    let mut preview = Preview {
        mode: session.mode.as_str(),
        guard_installed: session.policy.is_guarded(),
        ..Preview::default()
    };
    let (mut by_cause, mut refused) = (BTreeMap::<_, Examples>::new(), Examples::default());
    for (entry, outcome) in history.entries.iter().zip(outcomes) {
        match outcome {
            Outcome::Runs if entry.was_refused() => {
                refused.add_some(&entry.call, entry.count(|fate| fate == Fate::Refused));
            }
            Outcome::Runs => {}
            Outcome::Classified => preview.classified += entry.total(),
            Outcome::Stopped { verdict, cause, only_by_guard } => {
                let count = if verdict == Verdict::Deny { &mut preview.denied } else { &mut preview.asked };
                *count += entry.total();
                preview.only_by_guard += u64::from(only_by_guard) * entry.total();
                by_cause.entry((verdict, cause)).or_default().add(entry);
            }
        }
    }
    let shown = Shown::new(session.places);
    preview.stops.extend(by_cause.into_iter().map(|((verdict, cause), examples)| Stop {
        verdict,
        cause: shown.text(&cause),
        calls: examples.calls,
        examples: examples.show(&shown),
    }));
    preview.stops.sort_by_key(|stop| Reverse(stop.calls));
    Preview { refused_but_run: refused.calls, refused_examples: refused.show(&shown), ..preview }
}

fn is_stop(decision: &Decision) -> bool {
    decision.verdict != Verdict::Allow && decision.open != Some(Open::Classifier)
}
