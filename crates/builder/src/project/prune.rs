//! Takes out the proposed rules that add nothing, or that `sayso check` would flag.

use std::collections::HashMap;

use sayso_audit::{Audit, Context};
use sayso_engine::{Disk, Session, decide_guarded};
use sayso_policy::{Level, Levels, Mode, Policy, Scope, SettingsFile, Verdict};
use sayso_programs::Catalog;
use sayso_shell::Arg;

use super::{Expectation, Findings};
use crate::{Origin, Proposal, Proposed};

impl Findings {
    /// Call it before the team's own rules are added, which stay whatever a safeguard does.
    pub fn leave_to_safeguards(&mut self, levels: Levels) {
        let is_replaced = |rule: &Proposed| rule.safeguard.is_some_and(|one| levels.of(one) != Level::Off);
        (self.safeguarded, self.proposal) = std::mem::take(&mut self.proposal).split(is_replaced);
    }

    /// The team's own rules stay as they are.
    pub fn prune(&mut self, policy: &Policy, disk: &dyn Disk, guarded: bool) {
        let is_ours =
            |rule: &Proposed| rule.verdict == Verdict::Allow && !matches!(rule.origin, Origin::Source(_));
        let no_rules = Policy::from_files(policy.places(), []);
        let session = Session::new(&no_rules, disk).in_mode(Mode::Default);
        self.proposal.retain(|rule| !(guarded && is_ours(rule) && only_reads(&session, rule)));

        let shared = policy.all_rules().filter(|rule| rule.source.scope == Scope::Project);
        let restricting =
            shared.filter(|rule| rule.verdict.restricts()).map(|rule| (rule.verdict, &*rule.text));
        let proposed = self.proposal.rules().iter().map(|rule| (rule.verdict, &*rule.rule));
        let together = no_rules.with_file(SettingsFile::from_rules(restricting.chain(proposed)));
        let context = Context { with_guard: Some(guarded), ..Context::default() };
        let findings = Audit::new(&together, &context).findings(None);
        let flagged: HashMap<_, _> =
            findings.iter().filter_map(|finding| Some((finding.rule.as_ref()?, finding))).collect();
        let is_covered =
            |rule: &Proposed| flagged.get(&rule.rule).is_some_and(|finding| finding.id() == "covered-rule");
        self.proposal.retain(|rule| matches!(rule.origin, Origin::Source(_)) || !is_covered(rule));
        self.take_out(|rule| Some(flagged.get(&rule.rule).filter(|_| is_ours(rule))?.message.clone()));
    }

    /// A task that gets a rule for review is listed once, as that.
    pub fn add_learnt(&mut self, to_write: Proposal, held_back: Proposal) {
        self.proposal.extend(to_write);
        self.held_back = held_back;
        let is_listed = |rule: String| self.proposal.get(&rule).or(self.held_back.get(&rule)).is_some();
        self.undecided
            .retain(|task| !["", " *"].iter().any(|end| is_listed(format!("Bash({}{end})", task.command))));
    }
}

/// Whether the rule is for a command that reads, and that the guard allows by itself.
fn only_reads(session: &Session, rule: &Proposed) -> bool {
    let Some(call) = Expectation::of(rule).map(|expected| expected.call()) else { return false };
    let words: Vec<Arg> = call.command().unwrap_or("").split(' ').map(Arg::from).collect();
    Catalog::builtin().describe(&words).reads_only()
        && decide_guarded(session, &call).verdict == Verdict::Allow
}
