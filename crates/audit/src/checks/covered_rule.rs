use std::collections::HashSet;

use rayon::prelude::*;
use sayso_policy::{Rule, Scope, Verdict};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity};

pub static CHECK: Check = Check {
    id: "covered-rule",
    title: "A rule that a wider one makes needless",
    halves: LINT,
    explanation: "Another rule of the same list, in this file or in one with a wider audience, matches every call \
        that this one does. That is decided on the patterns, not on samples. Always low. `--fix` removes \
        an allow rule that its own file covers, unless the wider rule is itself a risk.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let risky: HashSet<&str> = (audit.growths().iter())
        .filter(|(_, growth)| growth.means.is_none())
        .map(|(entry, _)| entry.rule.text.as_str())
        .collect();
    let coverage = audit.coverage();
    let findings = audit.live.par_iter().filter_map(|&entry| {
        let rule = entry.rule;
        let mut covering = coverage.covering_where(rule, |other| serves_for(other, rule));
        let wider = covering.find(|other| !super::duplicate_rule::is_same(rule, other, audit))?;
        let message = format!(
            "{} ({}) already matches all that this rule does.",
            wider.text,
            audit.locate(wider, rule)
        );
        // The narrow rule is the one to keep when the wide one goes.
        let is_risky = risky.contains(wider.text.as_str()) || wider.pattern.content.is_none();
        let is_safe_to_remove = rule.verdict == Verdict::Allow && wider.source == rule.source && !is_risky;
        let fix = if is_risky && rule.verdict == Verdict::Allow {
            "Remove the wider rule, or else this one."
        } else {
            "Remove this rule."
        };
        Some(
            Finding::new(&CHECK, Severity::Low, message, fix)
                .on(entry)
                .mended_by(is_safe_to_remove.then(|| Mend::remove(rule))),
        )
    });
    findings.collect()
}

/// Whether `other` is in the same list and applies wherever `rule` does, as far as this user can tell.
pub(super) fn serves_for(other: &Rule, rule: &Rule) -> bool {
    let audience = |rule: &Rule| match rule.source.scope {
        Scope::Flag => 0,
        Scope::Local => 1,
        Scope::Project => 2,
        Scope::User => 3,
        Scope::Managed => 4,
    };
    // A project's deny rule is there for the teammates too, who lack this user's settings.
    let is_for_the_team =
        rule.verdict.restricts() && (rule.source.scope, other.source.scope) == (Scope::Project, Scope::User);
    other.verdict == rule.verdict && audience(other) >= audience(rule) && !is_for_the_team
}
