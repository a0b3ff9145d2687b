//! Replays a history, searches for rules, and sums up what they would change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use sayso_engine::Session;
use sayso_policy::{Policy, Rule, Verdict};

use super::asking::keeps_asking;
use super::examples::{Examples, Shown};
use super::ranking::{Ranked, rank};
use super::refusals::Refusals;
use super::replay::{Replay, Replayed, rules_in_force};
use super::search::Search;
use super::{Counts, Day, Fate, History, Learnt, RuleUse, Stopped, StoppedBy, Suggestion, directories};
use crate::generalise::{Basis, Generaliser};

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

    let is_for_review = |rule: &str| search.evidence(rule).is_some_and(|own| own.review().is_some());
    let counted = ended.iter().zip(&calls).map(|(rules, call)| (rules.as_slice(), call.entry.total()));
    let suggest = |Ranked { rule, adds, with }: Ranked| {
        let evidence = search.evidence(rule)?;
        Some(Suggestion {
            text: rule.to_owned(),
            asks: generaliser.fences(rule),
            prompts: adds,
            with: with.into_iter().map(str::to_owned).collect(),
            ran: evidence.uses,
            refused: evidence.refusals.count(),
            refused_examples: evidence.refusals.show(&shown),
            review: evidence.review().map(|why| shown.text(why)),
            examples: by_rule[rule].show(&shown),
        })
    };
    let mut learnt = Learnt {
        rules: rank(counted, is_for_review).into_iter().filter_map(suggest).collect(),
        directories: folders(&replay, &policy, &left, min_uses, &shown),
        keeps_asking: keeps_asking(&replay, &search, &policy, &left, &shown),
        rules_in_force: rule_uses(session.policy, &calls, &shown),
        stopped: stopped(&calls, &shown),
        ..Learnt::default()
    };
    count(&calls, &ended, is_for_review, &mut learnt);
    learnt
}

fn folders(
    replay: &Replay,
    policy: &Policy,
    left: &[&Replayed],
    min_uses: u64,
    shown: &Shown,
) -> Vec<Suggestion> {
    let mut by_folder = BTreeMap::<String, (u64, Examples, Refusals)>::new();
    for (call, folders) in left.iter().zip(directories::needed(replay, policy, left)) {
        for folder in folders {
            let (ran, examples, refusals) = by_folder.entry(shown.folder(&folder)).or_default();
            *ran += call.entry.count(Fate::ran);
            examples.add(call.entry);
            refusals.add(call.entry);
        }
    }
    by_folder.retain(|_, (ran, _, refusals)| {
        *ran >= min_uses && !refusals.outweigh(*ran, Basis::Consent.uses_a_refusal())
    });
    let mut all = Vec::from_iter(by_folder.into_iter().map(|(text, (ran, examples, refusals))| Suggestion {
        text,
        prompts: examples.calls,
        ran,
        refused: refusals.count(),
        refused_examples: refusals.show(shown),
        examples: examples.show(shown),
        ..Suggestion::default()
    }));
    all.sort_by_key(|folder| Reverse(folder.prompts));
    all
}

fn count(
    calls: &[Replayed],
    ended: &[Vec<String>],
    is_for_review: impl Fn(&str) -> bool,
    learnt: &mut Learnt,
) {
    let mut days = BTreeMap::<_, Counts>::new();
    for (call, rules) in calls.iter().zip(ended) {
        let asks = call.verdict == Verdict::Ask;
        let takes_review = rules.iter().any(|rule| is_for_review(rule));
        for occasion in &call.entry.occasions {
            let when = |condition: bool| u64::from(condition) * u64::from(occasion.count);
            let counts = Counts {
                calls: when(true),
                approved: when(matches!(occasion.fate, Fate::Approved | Fate::ApprovedInVain)),
                refused: when(occasion.fate == Fate::Refused),
                unrecorded: when(occasion.fate == Fate::Ran),
                today: when(asks),
                proposed: when(asks && (rules.is_empty() || takes_review)),
                with_review: when(asks && rules.is_empty()),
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
    let mut uses = HashMap::<sayso_policy::RuleId, (u64, _)>::new();
    for call in calls {
        for &rule in &call.rules {
            let (count, last) = uses.entry(rule.id).or_insert((0, None));
            *count += call.entry.total();
            *last = call.entry.last_day().max(*last);
        }
    }
    let with_use = |rule: &Rule| {
        let (calls, last_used) = uses.get(&rule.id).copied().unwrap_or_default();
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
        for by in [StoppedBy::User, StoppedBy::Host, StoppedBy::Hook, StoppedBy::TodaysRules] {
            let counts = |fate: Fate| match by {
                StoppedBy::User => fate == Fate::Refused,
                StoppedBy::Host => fate == Fate::Denied,
                StoppedBy::Hook => fate == Fate::DeniedByHook,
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
