use sayso_policy::{Rule, Segment};

use super::{BOTH, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "path-escape",
    title: "A path that climbs out of its folder",
    halves: BOTH,
    explanation: "A path rule with `..` looks as if it reached another folder, but Claude Code matches nothing with \
        it. High for a deny or ask rule, medium for an allow rule. Name the folder from `//` or `~/`.",
    run,
};

pub(super) fn climbs(rule: &Rule) -> bool {
    let is_parent = |segment: &Segment| matches!(segment, Segment::Name(name) if name == "..");
    rule.pattern.path().is_some_and(|path| path.segments.iter().any(is_parent))
}

fn run(audit: &Audit) -> Vec<Finding> {
    let climbing = audit.dead.iter().map(|(entry, _)| *entry).filter(|entry| climbs(entry.rule));
    let findings = climbing.map(|entry| {
        let verdict = entry.rule.verdict;
        let severity = if verdict.restricts() { Severity::High } else { Severity::Medium };
        let message =
            format!("This {verdict} rule aims outside its folder and misses: `..` matches nothing.");
        Finding::new(&CHECK, severity, message, "Name the folder from `~/`, or from `//` for the root.")
            .on(entry)
    });
    findings.collect()
}
