use rayon::prelude::*;
use sayso_policy::{Rule, Verdict};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity, checks::covered_rule::serves_for, containment::beyond};

pub static CHECK: Check = Check {
    id: "duplicate-rule",
    title: "A rule that is there twice",
    halves: LINT,
    explanation: "The same rule, perhaps spelled otherwise (`Bash(ls:*)` and `Bash(ls *)`), stands earlier in the \
        list or in a file with a wider audience. Always low. `--fix` removes the later one within a file; \
        of deny and ask rules, only an exact repeat.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let finding =
        |message: &str, entry| Finding::new(&CHECK, Severity::Low, message, "Remove this rule.").on(entry);
    let repeats = audit
        .repeats
        .iter()
        .map(|&entry| finding("This list already has this rule.", entry).mended_by(Mend::remove(entry.rule)));
    let coverage = audit.coverage();
    let respelled = audit.live.par_iter().filter_map(|&entry| {
        let rule = entry.rule;
        let comes_first = |other: &Rule| other.source != rule.source || other.span.start < rule.span.start;
        let mut covering =
            coverage.covering_where(rule, |other| serves_for(other, rule) && comes_first(other));
        let twin = covering.find(|other| is_same(rule, other, audit))?;
        let message = format!("{} ({}) says the same.", twin.text, audit.locate(twin, rule));
        let is_safe_to_remove = rule.verdict == Verdict::Allow && twin.source == rule.source;
        Some(finding(&message, entry).mended_by(is_safe_to_remove.then(|| Mend::remove(rule))))
    });
    repeats.chain(respelled.collect::<Vec<_>>()).collect()
}

/// For a `wider` that covers `rule`: whether it matches no more than that.
pub(super) fn is_same(rule: &Rule, wider: &Rule, audit: &Audit) -> bool {
    beyond(wider, rule, audit.places).is_none()
}
