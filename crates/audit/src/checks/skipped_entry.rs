use sayso_policy::{Pattern, SettingsFile, Verdict, defect};
use serde_json::Value;

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity};

pub static CHECK: Check = Check {
    id: "skipped-entry",
    title: "An entry that is not a string",
    halves: LINT,
    explanation: "A rule is a string. Claude Code passes over anything else in a list, such as \
        `{\"rule\": \"Bash(rm *)\"}` or a list within the list. High in a deny or ask list, medium in an allow list. \
        `--fix` writes the rule as a string where its meaning is plain; in an allow list that takes `--widen`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, members) in audit.outlines() {
        let lists =
            members.iter().filter(|member| member.name == "permissions").flat_map(|block| &block.members);
        for list in lists {
            let Some(verdict) = Verdict::ALL.into_iter().find(|verdict| verdict.as_str() == list.name) else {
                continue;
            };
            findings.extend(list.other_entries.iter().map(|span| finding(file, verdict, span.clone())));
        }
    }
    findings
}

fn finding(file: &SettingsFile, verdict: Verdict, span: std::ops::Range<usize>) -> Finding {
    let written = &file.text[span.clone()];
    let value = serde_json::from_str(written).unwrap_or_default();
    let works =
        |rules: &Vec<String>| !rules.is_empty() && rules.iter().all(|rule| defect(rule, verdict).is_none());
    let rules = meant(&value).filter(works);
    let severity = match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => Severity::Low,
        _ if verdict.restricts() => Severity::High,
        _ => Severity::Medium,
    };
    let message = format!("This {verdict} entry does nothing: Claude Code reads only strings in the list.");
    let fix = match &rules {
        Some(rules) => format!("Write {}.", rules.join(" and ")),
        None => "Write it as a string such as \"Bash(rm *)\", or remove it.".to_owned(),
    };
    let mend = rules.map(|rules| Mend::replace(span.clone(), verdict, &rules));
    Finding::new(&CHECK, severity, message, fix)
        .at(file, Some(span))
        .about(&value.to_string())
        .mended_by(mend)
}

/// `None` if any part of the entry would be lost.
fn meant(entry: &Value) -> Option<Vec<String>> {
    let fields = match entry {
        Value::String(rule) => return Some(vec![rule.clone()]),
        Value::Array(entries) => {
            return Some(entries.iter().map(meant).collect::<Option<Vec<_>>>()?.concat());
        }
        other => other.as_object()?,
    };
    let is_remark = |key: &str| matches!(key, "reason" | "description" | "comment");
    let fields: Vec<_> = fields.iter().filter(|(key, _)| !is_remark(key)).collect();
    let content = || ["pattern", "command", "path"].iter().find_map(|key| entry[key].as_str());
    match fields.len() {
        1 => meant(entry.get("rule").or(entry.get("tool"))?),
        2 => Some(vec![Pattern::spell(entry["tool"].as_str()?, content()?)]),
        _ => None,
    }
}
