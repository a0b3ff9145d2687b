//! Sorts the calls that the proposal leaves asking by their cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use sayso_engine::guard::Lack;
use sayso_engine::{Call, Session, decide_guarded, guard};
use sayso_policy::{Policy, Verdict, paths, secrets};

use super::Asking;
use super::directories::place_of;
use super::examples::{Examples, Shown};
use super::replay::{Replay, Replayed};
use super::search::Search;
use crate::generalise::{Caution, Lesson, edits};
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
            Lesson::KeepAsking { what, why } => Some((*why, what.clone(), None)),
            Lesson::Allow(found) => {
                let (why, rule) = (search.objection(found)?, &found.rules[0]);
                Some((why, subject(rule), matches!(why, Caution::Refused | Caution::Seldom).then_some(rule)))
            }
            Lesson::Nothing => None,
        });
        let (session, past) = (call.entry.call.place(&session), call.entry.call.to_call());
        let (why, what, rule) = match causes.min() {
            Some(cause) if cause.0.is_danger() => cause,
            _ if !replay.generaliser.is_guarded()
                && decide_guarded(&session, &past).verdict == Verdict::Allow =>
            {
                (Caution::NeedsGuard, "harmless commands".to_owned(), None)
            }
            cause => cause.unwrap_or_else(|| {
                let (why, what) = obstacle(&session, &past);
                (why, what, None)
            }),
        };
        ((why, what), rule.cloned())
    };
    let mut by_cause = BTreeMap::<_, (Examples, Option<String>)>::new();
    for (call, (cause, rule)) in left.iter().zip(left.par_iter().map(cause_of).collect::<Vec<_>>()) {
        let (examples, shared_rule) =
            by_cause.entry(cause).or_insert_with(|| (Examples::default(), rule.clone()));
        examples.add(call.entry);
        shared_rule.take_if(|shared| Some(&*shared) != rule.as_ref());
    }
    let asking = |((why, what), (examples, rule)): ((Caution, String), (Examples, Option<String>))| {
        // A wildcard without its ask rules would let too much through.
        let is_whole = |rule: &String| replay.generaliser.fences(rule).is_empty() && !secrets::contains(rule);
        let command = rule
            .filter(is_whole)
            .map(|rule| format!("To allow it anyway, run `sayso add allow --scope local '{rule}'`."));
        Asking {
            what: shown.text(&what),
            why,
            reason: why.sentence(),
            next: command.unwrap_or_else(|| why.next_step().to_owned()),
            prompts: examples.calls,
            examples: examples.show(shown),
        }
    };
    let mut all: Vec<Asking> = by_cause.into_iter().map(asking).collect();
    all.sort_by_key(|asking| Reverse(asking.prompts));
    all
}

/// `git stash pop` for `Bash(git stash pop *)`, and `git checkout` for `Bash(git checkout main)`.
fn subject(rule: &str) -> String {
    if rule.strip_prefix("Edit(/").is_some_and(|path| !path.contains('/')) {
        return edits::TOP_FILES.to_owned();
    }
    let Some(command) = rule.strip_prefix("Bash(").and_then(|rule| rule.strip_suffix(')')) else {
        return rule.to_owned();
    };
    command
        .strip_suffix(" *")
        .map_or_else(|| command.split(' ').take(2).collect::<Vec<_>>().join(" "), str::to_owned)
}

/// What stands in the way of a call that lacks no rule.
fn obstacle(session: &Session, call: &Call) -> (Caution, String) {
    match guard::weigh(session, call).map_err(|gap| gap.why) {
        Err(Lack::Outside(path)) => {
            let path = paths::expand(&session.places.home, &session.cwd, path);
            (Caution::Outside, place_of(&path, session))
        }
        Err(why) if call.command().is_some() => (Caution::Unreadable, format!("{}: {why}", call.tool)),
        _ => (Caution::Unreadable, call.tool.clone()),
    }
}
