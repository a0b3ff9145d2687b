//! Fits a proposal to the rules that the team wrote, and to the settings that the project already has.

use sayso_engine::{Disk, Session, host};
use sayso_policy::{Mode, Policy, Scope, Verdict, defect};

use super::{Expectation, Findings, LeftOut};
use crate::merge::{RuleSource, is_exception, merge, restricts_exception};
use crate::{Origin, Proposed};

const LEAVING_THE_SANDBOX: &str = "Bash(dangerouslyDisableSandbox:true)";

impl Findings {
    /// Adds the team's rules, except those that are broad, would do nothing, or meet a stricter one.
    pub fn add_sources(&mut self, sources: &[RuleSource]) {
        let merged = merge(None, sources, false);
        merged.findings.iter().for_each(|finding| self.leave_out(&finding.item, &finding.detail));
        self.proposal.retain(|ours| {
            !is_exception(&ours.rule)
                || !sources.iter().any(|source| restricts_exception(source.list(ours.verdict), &ours.rule))
        });
        let listed = sources
            .iter()
            .flat_map(|source| source.rules.iter().map(move |(verdict, rule)| ((*verdict, rule), source)));
        let origins: std::collections::HashMap<_, _> = listed.collect();
        for verdict in Verdict::ALL {
            for rule in merged.merged.get(verdict) {
                let stricter =
                    self.proposal.get(rule).map(|ours| ours.verdict).filter(|&ours| ours > verdict);
                match (defect(rule, verdict), stricter) {
                    _ if merged
                        .findings
                        .iter()
                        .any(|finding| finding.list == verdict && finding.item == *rule) => {}
                    (Some(defect), _) => self.leave_out(rule, defect),
                    (_, Some(stricter)) => {
                        self.leave_out(rule, format!("{verdict} in your source, but {stricter} wins"))
                    }
                    _ => self.proposal.add(Proposed::new(
                        verdict,
                        rule,
                        Origin::Source(origins[&(verdict, rule)].path.clone()),
                    )),
                }
            }
        }
    }

    /// Aims the proposal at one settings file, and takes out what would undo a rule there, or be undone by one.
    pub fn fit(&mut self, policy: &Policy, scope: Scope, disk: &dyn Disk) {
        if policy.sandbox().is_on() {
            // An allow rule would let its command leave the sandbox unasked.
            self.proposal.add(
                Proposed::new(Verdict::Ask, LEAVING_THE_SANDBOX, Origin::Baseline)
                    .because("leaves the sandbox"),
            );
        }
        self.proposal =
            std::mem::take(&mut self.proposal).into_iter().map(|ours| Proposed { scope, ..ours }).collect();
        let shared = policy.all_rules().filter(|rule| rule.source.scope == scope);
        let existing: Vec<(Verdict, &str)> = shared.map(|rule| (rule.verdict, rule.text.as_str())).collect();
        let is_new = |ours: &Proposed| !existing.contains(&(ours.verdict, &ours.rule));
        let list = |verdict| existing.iter().filter(move |rule| rule.0 == verdict).map(|rule| rule.1);
        self.proposal.retain(|ours| {
            !(is_exception(&ours.rule) && is_new(ours) && restricts_exception(list(ours.verdict), &ours.rule))
        });
        self.take_out(|ours| {
            let mut exceptions = list(ours.verdict).filter(|rule| rule.contains("(!") && is_new(ours));
            Some(format!(
                "it would undo {}",
                exceptions.find(|rule| restricts_exception([ours.rule.as_str()], rule))?
            ))
        });
        self.take_out(|ours| {
            let mut stricter = Verdict::ALL.into_iter().filter(|&other| other > ours.verdict);
            let winner = stricter.find(|&other| existing.contains(&(other, &ours.rule)));
            let winner = winner.filter(|_| matches!(ours.origin, Origin::Source(_)))?;
            Some(format!("{} in your source, but your own {winner} rule wins", ours.verdict))
        });

        let proposed = self.proposal.rules().iter().map(|ours| (ours.verdict, ours.rule.as_str()));
        let together = Policy::from_rules(policy.places(), existing.iter().copied().chain(proposed));
        let session = Session::new(&together, disk).in_mode(Mode::Default);
        self.take_out(|ours| {
            let expected = Expectation::of(ours).filter(|_| ours.verdict == Verdict::Allow)?;
            let call = expected.call();
            let winner = host::decide(&session, &call).rule().filter(|rule| rule.verdict.restricts())?;
            Some(format!("{} {} wins", winner.verdict, winner.text))
        });
    }

    pub(super) fn take_out(&mut self, objection: impl Fn(&Proposed) -> Option<String>) {
        for ours in std::mem::take(&mut self.proposal) {
            match objection(&ours) {
                Some(why) => self.leave_out(&ours.rule, why),
                None => self.proposal.add(ours),
            }
        }
    }

    fn leave_out(&mut self, rule: &str, why: impl ToString) {
        let at = self.left_out.partition_point(|other| !other.is_surplus);
        self.left_out.insert(at, LeftOut { rule: rule.to_owned(), why: why.to_string(), is_surplus: false });
    }
}
