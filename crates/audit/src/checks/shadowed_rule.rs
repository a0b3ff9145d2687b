use rayon::prelude::*;
use sayso_policy::Verdict;

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity};

pub static CHECK: Check = Check {
    id: "shadowed-rule",
    title: "A rule that a stricter one always overrules",
    halves: LINT,
    explanation: "Deny beats ask beats allow, in whatever file and however specific the rules are, so an allow rule \
        can't make an exception to a deny rule. Medium for an allow rule, low for an ask rule. `--fix` \
        removes an allow rule if both are in one file.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let coverage = audit.coverage();
    let findings = audit.live.par_iter().filter_map(|&entry| {
        let rule = entry.rule;
        let stricter = coverage.covering_where(rule, |other| other.verdict > rule.verdict).next()?;
        let is_allow = rule.verdict == Verdict::Allow;
        let message = format!(
            "This {} rule never decides: the {} rule {} ({}) matches all that it does, and wins.",
            rule.verdict,
            stricter.verdict,
            stricter.text,
            audit.locate(stricter, rule)
        );
        let fix = format!("Remove it, or narrow the {} rule.", stricter.verdict);
        let mend = (is_allow && stricter.source == rule.source).then(|| Mend::remove(rule));
        Some(
            Finding::new(&CHECK, if is_allow { Severity::Medium } else { Severity::Low }, message, fix)
                .on(entry)
                .mended_by(mend),
        )
    });
    findings.collect()
}
