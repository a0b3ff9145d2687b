use sayso_policy::regex::RegexRule;

use super::{Check, LINT};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "broken-regex",
    title: "A fault in `regexPermissions`",
    halves: LINT,
    explanation: "A pattern that JavaScript would not compile, an entry that is no rule, an unknown key, or an allow \
        rule that `requireReason` sets aside. High for a deny or ask pattern, otherwise medium.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let needs_reason = audit.policy.regex_options().require_reason;
    let mut findings = Vec::new();
    for file in audit.policy.files() {
        for problem in &file.regex.problems {
            let message = format!("Part of `regexPermissions` has no effect: {}", problem.message);
            let finding = Finding::new(&CHECK, Severity::Medium, message, "Correct or remove it.");
            findings.push(finding.at(file, Some(problem.span.clone())));
        }
        for rule in &file.regex.rules {
            let finding = finding(rule, needs_reason);
            findings
                .extend(finding.map(|finding| finding.at(file, Some(rule.span.clone())).about(&rule.text)));
        }
    }
    findings
}

fn finding(rule: &RegexRule, needs_reason: bool) -> Option<Finding> {
    if let Some(error) = rule.error() {
        let severity = if rule.verdict.restricts() { Severity::High } else { Severity::Medium };
        let message = format!("This {} pattern does not compile: {error}.", rule.verdict);
        return Some(Finding::new(
            &CHECK,
            severity,
            message,
            "Correct it; in JSON each backslash is written twice.",
        ));
    }
    if rule.text.contains('\u{8}') {
        let severity = if rule.verdict.restricts() { Severity::High } else { Severity::Medium };
        let message = "In JSON `\\b` is a backspace, not a word's edge, so this pattern matches no call.";
        return Some(Finding::new(&CHECK, severity, message, "Write `\\\\b`."));
    }
    (needs_reason && rule.reason.is_none() && !rule.verdict.restricts()).then(|| {
        let message = "Under `requireReason`, an allow rule without a reason does nothing.";
        Finding::new(&CHECK, Severity::Medium, message, r#"Write {"rule": …, "reason": …}."#)
    })
}
