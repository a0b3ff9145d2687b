//! Picks the rules to propose. Each is tried in the engine, and counts only for the prompts that it ends there.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sayso_policy::{Policy, Verdict, secrets};

use super::replay::{Replay, Replayed};
use super::{Fate, PastCall};
use crate::generalise::{Basis, Candidate, Caution};
use crate::trial::{blamed, under};

const EXACT_USES: u64 = 3;

pub struct Search<'a> {
    replay: &'a Replay<'a>,
    /// Every rule that some call suggests.
    evidence: BTreeMap<&'a str, Evidence<'a>>,
}

struct Evidence<'a> {
    /// Its place among a candidate's rules.
    rank: usize,
    basis: &'a Basis,
    uses: u64,
    /// The uses that it takes.
    needed: u64,
    barred: Option<Caution>,
}

impl<'a> Search<'a> {
    pub fn new(replay: &'a Replay<'a>, calls: &'a [Replayed<'a>], min_uses: u64) -> Self {
        let mut evidence = BTreeMap::new();
        for call in calls {
            let mut suggested: Vec<_> = (call.candidates())
                .flat_map(|Candidate { rules, basis }| {
                    rules.iter().enumerate().map(move |(rank, rule)| (rule, rank, basis))
                })
                .collect();
            suggested.sort_by_key(|&(rule, ..)| rule);
            suggested.dedup_by_key(|&mut (rule, ..)| rule);
            for (rule, rank, basis) in suggested {
                let found = evidence.entry(rule.as_str()).or_insert_with(|| {
                    let barred = secrets::contains(rule).then_some(Caution::Secret);
                    Evidence { rank, basis, uses: 0, needed: 0, barred }
                });
                if basis.review().is_some() {
                    found.basis = basis;
                }
                // A rule for one exact command with arguments pays only if that is a habit.
                let is_exact =
                    rule.starts_with("Bash(") && !rule.ends_with("*)") && rule.split(' ').count() > 2;
                let least = if is_exact { min_uses.max(EXACT_USES) } else { min_uses };
                found.rank = found.rank.min(rank);
                found.needed = found.needed.max(basis.uses_needed(least));
                found.uses +=
                    call.entry.count(if *basis == Basis::Known { Fate::ran } else { Fate::had_consent });
            }
        }
        let mut search = Self { replay, evidence };
        search.bar_rules_that_free(calls.iter().flat_map(|call| &call.forbidden).collect());
        search
    }

    /// For each call, the new rules that end its prompt; none if it keeps asking or never did.
    pub fn run(&self, calls: &[Replayed]) -> Vec<Vec<String>> {
        let mut ended = vec![Vec::new(); calls.len()];
        let last_rank = self.evidence.values().map(|evidence| evidence.rank).max().unwrap_or(0);
        // A fallback gets its turn only with the calls that the better rules left asking.
        for rank in 0..=last_rank {
            let policy = self.policy(rank);
            let session = under(self.replay.session, &policy);
            let is_new = |rule: &String| self.usable(rule).is_some_and(|evidence| evidence.rank == rank);
            ended.par_iter_mut().zip(calls).filter(|(rules, _)| rules.is_empty()).for_each(
                |(rules, call)| {
                    let may_change =
                        rank == 0 || call.candidates().flat_map(|found| &found.rules).any(is_new);
                    if call.verdict == Verdict::Ask && call.forbidden.is_empty() && may_change {
                        *rules = self.replay.allowed_by(&session, &call.entry.call).unwrap_or_default();
                    }
                },
            );
        }
        ended
    }

    pub fn review(&self, rule: &str) -> Option<&str> {
        self.evidence.get(rule)?.basis.review()
    }

    /// Why none of a candidate's rules may be proposed.
    pub fn objection(&self, candidate: &Candidate) -> Option<Caution> {
        let is_usable = candidate.rules.iter().any(|rule| self.usable(rule).is_some());
        let barred = candidate.rules.iter().find_map(|rule| self.evidence.get(rule.as_str())?.barred);
        (!is_usable).then(|| barred.unwrap_or(Caution::Seldom))
    }

    fn usable(&self, rule: &str) -> Option<&Evidence<'a>> {
        self.evidence
            .get(rule)
            .filter(|evidence| evidence.barred.is_none() && evidence.uses >= evidence.needed)
    }

    /// Today's policy with the usable rules up to a rank, the better ones first.
    fn policy(&self, rank: usize) -> Policy {
        let mut rules: Vec<_> =
            self.evidence.keys().filter_map(|&rule| Some((self.usable(rule)?.rank, rule))).collect();
        rules.retain(|&(own, _)| own <= rank);
        rules.sort_unstable();
        self.replay.generaliser.policy_with(rules.into_iter().map(|(_, rule)| rule))
    }

    fn bar_rules_that_free(&mut self, mut forbidden: Vec<&(PastCall, Caution)>) {
        // A decision names one rule a part, and another may stand behind it.
        while !forbidden.is_empty() {
            let policy = self.policy(usize::MAX);
            let session = under(self.replay.session, &policy);
            let blame = |(call, _): &(PastCall, _)| blamed(&call.place(&session), &call.to_call());
            let freed: Vec<_> = forbidden.par_iter().map(|&call| (call, blame(call))).collect();
            forbidden.clear();
            for (call, rules) in freed.into_iter().filter(|(_, rules)| !rules.is_empty()) {
                forbidden.push(call);
                for rule in rules {
                    let evidence =
                        self.evidence.get_mut(rule.as_str()).expect("only suggested rules are tried");
                    evidence.barred = Some(call.1);
                }
            }
        }
    }
}
