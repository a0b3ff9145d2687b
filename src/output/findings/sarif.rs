//! Findings as a SARIF 2.1.0 log.

use std::path::Path;

use sayso_audit::{CHECKS, Finding, Severity};
use serde_json::{Value, json};

use super::{Report, in_words};

pub fn log(report: &Report) -> Value {
    let rules = CHECKS.iter().map(|check| {
        json!({
            "id": check.id,
            "shortDescription": {"text": check.title},
            "help": {"text": check.explanation, "markdown": check.explanation},
        })
    });
    let results = report.findings.iter().map(|finding| result(finding, report));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "sayso", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    })
}

fn result(finding: &Finding, report: &Report) -> Value {
    let level = match finding.severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    };
    // In a SARIF message, braces are placeholders and brackets are links.
    let text =
        in_words(finding).replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]");
    let mut result = json!({"ruleId": finding.id(), "level": level, "message": {"text": text}});
    if let Some(path) = report.path_in_checkout(finding) {
        let column = finding.excerpt.as_ref().map_or(1, |excerpt| excerpt.column);
        result["locations"] = json!([{"physicalLocation": {
            "artifactLocation": {"uri": uri(path)},
            "region": {"startLine": finding.line.max(1), "startColumn": column},
        }}]);
    }
    if let Some(reason) = &finding.accepted {
        result["suppressions"] = json!([{"kind": "inSource", "justification": reason}]);
    }
    result
}

fn uri(path: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let spelled = sayso_policy::platform::rule_spelling(path);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encoding::utf8_percent_encode(&spelled, ESCAPED))
}
