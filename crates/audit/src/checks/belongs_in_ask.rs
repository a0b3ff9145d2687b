use sayso_policy::{Verdict, tools};

use super::{Check, LINT};
use crate::{Audit, Finding, Severity, samples};

pub static CHECK: Check = Check {
    id: "belongs-in-ask",
    title: "An allowed MCP tool that sounds as if it changed things",
    halves: LINT,
    explanation: "The tool's name starts or ends with a verb such as `delete`, `send` or `deploy`. Medium; low for a \
        tool that only creates or updates. `sayso mcp` sorts a server's tools by what they declare.",
    run,
};

#[rustfmt::skip]
const FINAL_VERBS: &[&str] = &[
    "delete", "remove", "drop", "destroy", "purge", "send", "post", "publish", "push", "merge", "execute", "exec", "run",
    "deploy", "grant", "revoke", "install", "uninstall", "write",
];
const MILDER_VERBS: &[&str] =
    &["create", "add", "insert", "update", "edit", "set", "put", "patch", "move", "rename"];
const READING_VERBS: &[&str] =
    &["get", "list", "read", "search", "find", "fetch", "describe", "show", "view"];

fn run(audit: &Audit) -> Vec<Finding> {
    let findings = audit.rules(Verdict::Allow).filter_map(|entry| {
        let tool = tools::mcp_parts(&entry.rule.pattern.tool)?.1.filter(|tool| !tool.contains('*'))?;
        let spaced =
            tool.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        let spaced: String = spaced.collect();
        let words: Vec<&str> = spaced.split(['_', '-']).filter(|word| !word.is_empty()).collect();
        let verb = words
            .iter()
            .find(|word| [FINAL_VERBS, MILDER_VERBS, READING_VERBS].iter().any(|verbs| verbs.contains(word)));
        let verb = verb.filter(|verb| !READING_VERBS.contains(verb))?;
        let severity = if FINAL_VERBS.contains(verb) { Severity::Medium } else { Severity::Low };
        let example = audit.unasked(samples::call(entry.rule, audit.places)?)?;
        let message = format!("By its name this tool can {verb} things, and it runs unasked.");
        Some(Finding::new(&CHECK, severity, message, "Move the rule to `ask`.").on(entry).shown_by(example))
    });
    findings.collect()
}
