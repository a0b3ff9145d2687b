use sayso_policy::Verdict;

use super::{Check, LINT};
use crate::{
    Audit, Finding, Severity,
    audit::Entry,
    containment::{bears_on, is_negation, may_overlap},
};

pub static CHECK: Check = Check {
    id: "idle-negation",
    title: "A `!` that takes nothing back",
    halves: LINT,
    explanation: "`!pattern` takes back matches of the relative patterns before it, for the same tool, in the same \
        list of the same file. Anywhere else it does nothing. Medium in an allow list, where the exception \
        was meant to restrict, otherwise low.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let negations = audit.live.iter().filter(|entry| is_negation(entry.rule));
    let idle = negations.filter(|Entry { file, rule: negation }| {
        !file
            .rules
            .iter()
            .rev()
            .any(|rule| bears_on(negation, rule) && may_overlap(negation, rule, audit.places))
    });
    let findings = idle.map(|&entry| {
        let severity = if entry.rule.verdict == Verdict::Allow { Severity::Medium } else { Severity::Low };
        let message =
            "This `!` takes nothing back: no relative pattern before it in this list matches such a path.";
        let fix =
            "Put it after the pattern that it narrows, which must not start with `/` or `~`; or remove it.";
        Finding::new(&CHECK, severity, message, fix).on(entry)
    });
    findings.collect()
}
