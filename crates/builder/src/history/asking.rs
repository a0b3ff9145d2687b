//! Sorts the calls that the proposal leaves asking by their cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use sayso_engine::{Call, Session, decide_guarded, guard};
use sayso_policy::{Policy, Verdict};

use super::Asking;
use super::examples::{Examples, Shown};
use super::replay::{Replay, Replayed};
use super::search::Search;
use crate::generalise::{Caution, Lesson};
use crate::trial::under;

pub fn keeps_asking(
    replay: &Replay,
    search: &Search,
    policy: &Policy,
    left: &[&Replayed],
    shown: &Shown,
) -> Vec<Asking> {
    let session = under(replay.session, policy);
    let cause_of = |call: &&Replayed| {
        let causes = call.lessons.iter().filter_map(|lesson| match lesson {
            Lesson::KeepAsking { what, why } => Some((*why, what.clone())),
            Lesson::Allow(found) => Some((search.objection(found)?, subject(&found.rules[0]))),
            Lesson::Nothing => None,
        });
        match causes.min() {
            Some((why, what)) if why.is_danger() => (why, what),
            _ if call.entry.was_refused() => (Caution::Refused, call.entry.call.tool.clone()),
            cause => {
                let (session, call) = (call.entry.call.place(&session), call.entry.call.to_call());
                if !replay.generaliser.is_guarded()
                    && decide_guarded(&session, &call).verdict == Verdict::Allow
                {
                    return (Caution::NeedsGuard, "harmless commands".to_owned());
                }
                cause.unwrap_or_else(|| (Caution::Unreadable, obstacle(&session, &call)))
            }
        }
    };
    let mut by_cause = BTreeMap::<_, Examples>::new();
    for (call, cause) in left.iter().zip(left.par_iter().map(cause_of).collect::<Vec<_>>()) {
        by_cause.entry(cause).or_default().add(call.entry);
    }
    let asking = |((why, what), examples): ((_, String), Examples)| Asking {
        what: shown.text(&what),
        why,
        prompts: examples.calls,
        examples: examples.show(shown),
    };
    let mut all: Vec<Asking> = by_cause.into_iter().map(asking).collect();
    all.sort_by_key(|asking| Reverse(asking.prompts));
    all
}

/// `git stash pop` for `Bash(git stash pop *)`, and `git checkout` for `Bash(git checkout main)`.
fn subject(rule: &str) -> String {
    let Some(command) = rule.strip_prefix("Bash(").and_then(|rule| rule.strip_suffix(')')) else {
        return rule.to_owned();
    };
    command
        .strip_suffix(" *")
        .map_or_else(|| command.split(' ').take(2).collect::<Vec<_>>().join(" "), str::to_owned)
}

/// What stands in the way of a call that lacks no rule.
fn obstacle(session: &Session, call: &Call) -> String {
    match guard::weigh(session, call) {
        Err(gap) if call.command().is_some() => format!("{}: {}", call.tool, gap.why),
        _ => call.tool.clone(),
    }
}
