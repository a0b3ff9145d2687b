//! Picks the rules to propose. Each is tried in the engine, and counts only for the prompts that it ends there.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use sayso_audit::Coverage;
use sayso_policy::{Policy, Rule, Verdict, secrets};

use super::refusals::Refusals;
use super::replay::{Replay, Replayed};
use super::{Fate, PastCall};
use crate::generalise::{Basis, Candidate, Caution, edits};
use crate::trial::{blamed, under};

/// A rule that spells out arguments or a variable pays only if those are a habit.
const HABIT: u64 = 3;

pub struct Search<'a> {
    replay: &'a Replay<'a>,
    /// Every rule that some call suggests.
    evidence: BTreeMap<&'a str, Evidence<'a>>,
}

pub struct Evidence<'a> {
    /// Its place among a candidate's rules.
    rank: usize,
    basis: &'a Basis,
    pub uses: u64,
    /// The uses that it takes.
    needed: u64,
    pub refusals: Refusals<'a>,
    barred: Option<Caution>,
    /// A wider rule that is as good makes it needless.
    is_covered: bool,
}

impl Evidence<'_> {
    /// Why a person should look at the rule.
    pub fn review(&self) -> Option<&str> {
        let is_disputed = self.refusals.outweigh(self.uses, self.basis.uses_a_refusal());
        self.basis.review().or(is_disputed.then_some("you often refused calls like these"))
    }

    fn objection(&self) -> Option<Caution> {
        let refused = self.refusals.count();
        let is_unwanted = (refused > 0 && refused >= self.uses).then_some(Caution::Refused);
        self.barred.or(is_unwanted).or((self.uses < self.needed).then_some(Caution::Seldom))
    }

    fn is_usable(&self) -> bool {
        self.objection().is_none() && !self.is_covered
    }

    /// Rules are tried in this order: a rule for review or a fallback gets only the calls that still ask.
    fn turn(&self) -> (bool, usize) {
        (self.review().is_some(), self.rank)
    }
}

impl<'a> Search<'a> {
    pub fn new(replay: &'a Replay<'a>, calls: &'a [Replayed<'a>], min_uses: u64) -> Self {
        let mut search = Self { replay, evidence: BTreeMap::new() };
        calls.iter().for_each(|call| search.take_in(call, min_uses));

        let dangers: Vec<&PastCall> = calls.iter().flat_map(|call| &call.dangers).collect();
        for (at, rule) in search.rules_that_free(&dangers) {
            let call = dangers[at].to_call();
            if rule.starts_with("Edit(") && call.command().is_some() {
                // Through an `Edit` rule a command runs only on the guard's proof, as a deletion that git can undo does.
            } else if let Some(fence) = edits::fence(rule, &call) {
                replay.generaliser.add_fence(rule, fence);
            } else {
                search.evidence.entry(rule).and_modify(|evidence| evidence.barred = Some(Caution::TooWide));
            }
        }
        let refused = calls.iter().filter(|call| call.verdict == Verdict::Ask && call.entry.was_refused());
        let (entries, refused): (Vec<_>, Vec<_>) = refused.map(|call| (call.entry, &call.entry.call)).unzip();
        for (at, rule) in search.rules_that_free(&refused) {
            search.evidence.entry(rule).and_modify(|evidence| evidence.refusals.add(entries[at]));
        }
        search.mark_covered();
        search
    }

    fn take_in(&mut self, call: &'a Replayed, min_uses: u64) {
        let mut suggested: Vec<_> = (call.candidates())
            .flat_map(|Candidate { rules, basis }| {
                rules.iter().enumerate().map(move |(rank, rule)| (rule, rank, basis))
            })
            .collect();
        suggested.sort_by_key(|&(rule, ..)| rule);
        suggested.dedup_by_key(|&mut (rule, ..)| rule);
        for (rule, rank, basis) in suggested {
            let found = self.evidence.entry(rule.as_str()).or_insert_with(|| Evidence {
                rank,
                basis,
                uses: 0,
                needed: 0,
                refusals: Refusals::default(),
                barred: secrets::contains(rule).then_some(Caution::Secret),
                is_covered: false,
            });
            if basis.review().is_some() {
                found.basis = basis;
            }
            let is_exact = !rule.ends_with("*)") && rule.split(' ').count() > 2;
            let is_particular = rule.starts_with("Bash(") && (is_exact || rule.contains('='));
            let least = if is_particular { min_uses.max(HABIT) } else { min_uses };
            found.rank = found.rank.min(rank);
            found.needed = found.needed.max(basis.uses_needed(least));
            found.uses += call.entry.count(if basis.needs_consent() { Fate::had_consent } else { Fate::ran });
        }
    }

    /// For each call, the new rules that end its prompt; none if it keeps asking or never did.
    pub fn run(&self, calls: &[Replayed]) -> Vec<Vec<String>> {
        let mut ended = vec![Vec::new(); calls.len()];
        let turns: BTreeSet<_> = self.usable().map(|(_, evidence)| evidence.turn()).collect();
        for turn in turns {
            let policy = self.policy(|_, evidence| evidence.turn() <= turn);
            let session = under(self.replay.session, &policy);
            let is_new = |rule: &String| {
                self.evidence(rule)
                    .is_some_and(|own| own.is_covered || (own.is_usable() && own.turn() == turn))
            };
            let open = ended.par_iter_mut().zip(calls).filter(|(rules, _)| rules.is_empty());
            open.for_each(|(rules, call)| {
                let may_change = turn.1 == 0 || call.candidates().flat_map(|found| &found.rules).any(is_new);
                if call.verdict == Verdict::Ask && may_change {
                    *rules = self.replay.allowed_by(&session, &call.entry.call).unwrap_or_default();
                }
            });
        }
        ended
    }

    pub fn evidence(&self, rule: &str) -> Option<&Evidence<'a>> {
        self.evidence.get(rule)
    }

    /// Why none of a candidate's rules may be proposed.
    pub fn objection(&self, candidate: &Candidate) -> Option<Caution> {
        let objections = candidate.rules.iter().map(|rule| self.evidence(rule)?.objection());
        objections.collect::<Option<Vec<_>>>()?.into_iter().min()
    }

    fn usable(&self) -> impl Iterator<Item = (&'a str, &Evidence<'a>)> {
        self.evidence.iter().map(|(&rule, evidence)| (rule, evidence)).filter(|(_, own)| own.is_usable())
    }

    /// Today's policy with some of the usable rules, the better ones first.
    fn policy(&self, is_wanted: impl Fn(&str, &Evidence) -> bool) -> Policy {
        let mut rules: Vec<_> = self.usable().filter(|(rule, evidence)| is_wanted(rule, evidence)).collect();
        rules.sort_by_key(|(_, evidence)| evidence.turn());
        self.replay.generaliser.policy_with(rules.into_iter().map(|(rule, _)| rule))
    }

    /// Each of the calls, by position, with each usable rule that has a part in letting it through.
    fn rules_that_free(&self, calls: &[&PastCall]) -> BTreeSet<(usize, &'a str)> {
        let (mut found, mut open) = (BTreeSet::new(), Vec::from_iter(0..calls.len()));
        // A decision names one rule a part, and another may stand behind it.
        while !open.is_empty() {
            let named: BTreeSet<&str> = found.iter().map(|&(_, rule)| rule).collect();
            let policy = self.policy(|rule, _| !named.contains(rule));
            let session = under(self.replay.session, &policy);
            let blame = |at: usize| {
                let rules = blamed(&calls[at].place(&session), &calls[at].to_call()).into_iter();
                rules.filter_map(move |rule| Some((at, *self.evidence.get_key_value(&*rule)?.0)))
            };
            let freed: Vec<_> = open.into_par_iter().flat_map_iter(blame).collect();
            open = freed.iter().map(|&(at, _)| at).collect();
            open.dedup();
            found.extend(freed);
        }
        found
    }

    fn mark_covered(&mut self) {
        let rules: Vec<Rule> = self.usable().map(|(rule, _)| Rule::new(Verdict::Allow, rule)).collect();
        let coverage =
            Coverage::new(rules.iter().filter(|rule| rule.text.contains('*')), self.replay.session.places);
        let is_for_review = |rule: &Rule| self.evidence[&*rule.text].review().is_some();
        let is_covered = |rule: &&Rule| {
            let is_as_good =
                |other: &Rule| other.text != rule.text && is_for_review(other) <= is_for_review(rule);
            coverage.covering_where(rule, is_as_good).next().is_some()
        };
        for rule in rules.par_iter().filter(is_covered).collect::<Vec<_>>() {
            self.evidence.get_mut(&*rule.text).expect("it is one of them").is_covered = true;
        }
    }
}
