//! Findings as JSON.

use std::borrow::Cow;

use sayso_audit::{Finding, Severity};
use sayso_policy::Verdict;
use serde::Serialize;

use super::Report;

#[derive(Serialize)]
pub struct Document<'a> {
    findings: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    severity: Severity,
    file: Option<Cow<'a, str>>,
    line: Option<usize>,
    rule: Option<&'a str>,
    message: &'a str,
    example: Option<String>,
    example_verdict: Option<Verdict>,
    fix: &'a str,
    /// The options of `check` that make the fix.
    fixed_by: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

pub fn document<'a>(report: &Report<'a>) -> Document<'a> {
    let entry = |finding: &'a Finding| Entry {
        id: finding.id(),
        severity: finding.severity,
        file: report.path(finding).map(|path| path.to_string_lossy()),
        line: Some(finding.line).filter(|&line| line > 0),
        rule: finding.rule.as_deref(),
        message: &finding.message,
        example: finding.example.as_ref().map(|example| example.call.to_string()),
        example_verdict: finding.example.as_ref().map(|example| example.verdict),
        fix: &finding.fix,
        fixed_by: finding.mend.as_ref().map(|mend| if mend.widens { "--fix --widen" } else { "--fix" }),
        reason: finding.accepted.as_deref(),
    };
    let (findings, accepted) = report.findings.iter().map(entry).partition(|entry| entry.reason.is_none());
    Document { findings, accepted }
}
