use sayso_policy::{Defect, DefectKind, Rule, tools};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity, audit::Entry, containment::is_negation, samples};

pub static CHECK: Check = Check {
    id: "dead-rule",
    title: "A rule that never matches",
    halves: LINT,
    explanation: "Claude Code accepts the rule and never applies it: `Write(path)`, `$HOME` or braces in a path, a \
        misplaced `:*`, a regular expression, a tool's name in the wrong case, a URL as a domain, a piece \
        of a shell loop. High for a deny or ask rule, medium for an allow rule with a spelling that works, \
        low for one that is only litter. `--fix` respells deny and ask rules and removes litter; \
        respelling an allow rule takes `--widen`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let others = audit.dead.iter().filter(|(entry, _)| !super::path_escape::climbs(entry.rule));
    others.map(|(entry, defect)| finding(audit, *entry, defect)).collect()
}

fn finding(audit: &Audit, entry: Entry, defect: &Defect) -> Finding {
    let rule = entry.rule;
    let meant: Vec<Rule> = defect
        .fixes
        .iter()
        .map(|text| Rule { source: rule.source.clone(), ..Rule::new(rule.verdict, text) })
        .collect();
    // People often write `Write(x)` beside `Edit(x)`; then nothing is lost.
    let is_said = |meant: &Rule| {
        audit
            .coverage()
            .covering_where(meant, |other| other.verdict == rule.verdict && other.source == rule.source)
            .next()
            .is_some()
    };
    let is_retired = meant.is_empty() && tools::heir(&rule.pattern.tool).is_some();
    let is_litter = defect.kind == DefectKind::Fragment || is_retired || rule.text.trim().is_empty();
    let (severity, fix, mend) = match rule.verdict {
        _ if !meant.is_empty() && meant.iter().all(is_said) => (
            Severity::Low,
            format!("Remove it; {} is there already.", defect.fixes.join(" and ")),
            Some(Mend::remove(rule)),
        ),
        verdict if is_litter => {
            (Severity::Low, "Remove it.".to_owned(), (!verdict.restricts()).then(|| Mend::remove(rule)))
        }
        verdict if meant.is_empty() => (
            if verdict.restricts() { Severity::High } else { Severity::Medium },
            "Write a rule that Claude Code can match; `sayso explain` tries it.".to_owned(),
            None,
        ),
        verdict => (
            if verdict.restricts() && !is_negation(rule) { Severity::High } else { Severity::Medium },
            format!("Write {}.", defect.fixes.join(" and ")),
            Some(Mend::respell(rule, &defect.fixes)),
        ),
    };
    let example = meant.first().filter(|_| severity == Severity::High).and_then(|meant| {
        let call = samples::harmless_call(meant, audit.places, &audit.context.guard.catalog)?;
        audit.laxer_than(rule.verdict, call, &audit.disk)
    });
    let message = format!("This {} rule does nothing: {}.", rule.verdict, defect.why);
    Finding::new(&CHECK, severity, message, fix).on(entry).shown_by(example).mended_by(mend)
}
