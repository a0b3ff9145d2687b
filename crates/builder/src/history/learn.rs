//! Replays a history, searches for rules, and sums up what they would change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use sayso_engine::Session;
use sayso_policy::{Policy, Rule, Verdict};

use super::asking::keeps_asking;
use super::examples::{Examples, Shown};
use super::replay::{Replay, Replayed, address, rules_in_force};
use super::search::Search;
use super::{Counts, Day, Fate, History, Learnt, RuleUse, Stopped, StoppedBy, Suggestion, directories};
use crate::generalise::Generaliser;

/// How often a rule's calls must have run, unless the user says otherwise.
pub const MIN_USES: u64 = 2;

/// Replays in `session`'s mode, and with the guard if `generaliser` counts on it.
pub fn learn(session: &Session, generaliser: &Generaliser, history: &History, min_uses: u64) -> Learnt {
    let replay = Replay::new(session, generaliser);
    let calls: Vec<Replayed> = history.entries.par_iter().map(|entry| replay.replay(entry)).collect();
    let search = Search::new(&replay, &calls, min_uses);
    let ended = search.run(&calls);
    let shown = Shown::new(session.places);

    let mut by_rule = BTreeMap::<&str, Examples>::new();
    let mut left = Vec::new();
    for (call, rules) in calls.iter().zip(&ended) {
        rules.iter().for_each(|rule| by_rule.entry(rule).or_default().add(call.entry));
        left.extend((call.verdict == Verdict::Ask && rules.is_empty()).then_some(call));
    }
    let policy = generaliser.policy_with(by_rule.keys().copied());

    let mut by_folder = BTreeMap::<String, Examples>::new();
    for (call, folders) in left.iter().zip(directories::needed(&replay, &policy, &left)) {
        folders.iter().for_each(|folder| by_folder.entry(shown.folder(folder)).or_default().add(call.entry));
    }
    by_folder.retain(|_, examples| examples.calls >= min_uses);

    let suggest = |text: &str, examples: &Examples, review: Option<&str>| Suggestion {
        text: text.to_owned(),
        asks: generaliser.fences(text),
        prompts: examples.calls,
        review: review.map(|why| shown.text(why)),
        examples: examples.show(&shown),
    };
    let mut learnt = Learnt {
        rules: by_rule.iter().map(|(rule, examples)| suggest(rule, examples, search.review(rule))).collect(),
        directories: by_folder.iter().map(|(folder, examples)| suggest(folder, examples, None)).collect(),
        keeps_asking: keeps_asking(&replay, &search, &policy, &left, &shown),
        rules_in_force: rule_uses(session.policy, &calls, &shown),
        stopped: stopped(&calls, &shown),
        ..Learnt::default()
    };
    learnt.rules.sort_by_key(|rule| Reverse(rule.prompts));
    learnt.directories.sort_by_key(|folder| Reverse(folder.prompts));
    count(&calls, &ended, &mut learnt);
    learnt
}

fn count(calls: &[Replayed], ended: &[Vec<String>], learnt: &mut Learnt) {
    let mut days = BTreeMap::<_, Counts>::new();
    for (call, rules) in calls.iter().zip(ended) {
        let asks = call.verdict == Verdict::Ask;
        for occasion in &call.entry.occasions {
            let when = |condition: bool| u64::from(condition) * u64::from(occasion.count);
            let counts = Counts {
                calls: when(true),
                happened: when(occasion.fate.was_prompt()),
                unrecorded: when(occasion.fate == Fate::Ran),
                today: when(asks),
                proposed: when(asks && rules.is_empty()),
            };
            learnt.total += counts;
            if let Some(day) = occasion.day {
                *days.entry(day).or_default() += counts;
            }
        }
    }
    learnt.days = days.into_iter().map(|(date, counts)| Day { date, counts }).collect();
}

fn rule_uses(policy: &Policy, calls: &[Replayed], shown: &Shown) -> Vec<RuleUse> {
    let mut uses = HashMap::<usize, (u64, _)>::new();
    for call in calls {
        for &rule in &call.rules {
            let (count, last) = uses.entry(address(rule)).or_insert((0, None));
            *count += call.entry.total();
            *last = call.entry.last_day().max(*last);
        }
    }
    let with_use = |rule: &Rule| {
        let (calls, last_used) = uses.get(&address(rule)).copied().unwrap_or_default();
        let place = rule.source.locate(policy.places(), rule.line);
        RuleUse {
            rule: shown.text(&rule.text),
            written: rule.text.clone(),
            verdict: rule.verdict,
            place,
            calls,
            last_used,
        }
    };
    let mut all: Vec<RuleUse> = rules_in_force(policy).map(with_use).collect();
    all.sort_by_key(|rule| Reverse(rule.calls));
    all
}

fn stopped(calls: &[Replayed], shown: &Shown) -> Vec<Stopped> {
    let mut all = Vec::new();
    for call in calls {
        let denying = call.rules.iter().find(|rule| rule.verdict == Verdict::Deny);
        for by in [StoppedBy::User, StoppedBy::Host, StoppedBy::TodaysRules] {
            let counts = |fate: Fate| match by {
                StoppedBy::User => fate == Fate::Refused,
                StoppedBy::Host => fate == Fate::Denied,
                StoppedBy::TodaysRules => fate.ran() && call.verdict == Verdict::Deny,
            };
            if let Some(last) = call.entry.occasions.iter().rfind(|occasion| counts(occasion.fate)) {
                let rule = denying.map(|rule| shown.text(&rule.text));
                let calls = call.entry.count(counts);
                all.push(Stopped { call: shown.call(&call.entry.call), by, rule, calls, last: last.day });
            }
        }
    }
    all.sort_by_key(|stopped| Reverse((stopped.last, stopped.calls)));
    all
}
