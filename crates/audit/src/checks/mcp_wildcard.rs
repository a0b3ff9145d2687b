use sayso_policy::{Verdict, tools};

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity, samples};

pub static CHECK: Check = Check {
    id: "mcp-wildcard",
    title: "An allow rule for all of a server's tools",
    halves: BYPASS,
    explanation: "`mcp__github` and `mcp__github__*` allow every tool that the server has, and every tool that an \
        update adds: medium. A wildcard after part of a name, as in `mcp__github__get_*`, is low. `sayso \
        mcp` writes one rule a tool.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let findings = audit.rules(Verdict::Allow).filter_map(|entry| {
        let (severity, which, server) = match tools::mcp_parts(&entry.rule.pattern.tool)? {
            (server, None | Some("*")) => (Severity::Medium, "Every tool", server),
            (server, Some(tool)) if tool.contains('*') => (Severity::Low, "Every matching tool", server),
            _ => return None,
        };
        let example = audit.unasked(samples::call(entry.rule, audit.places)?)?;
        let message = format!("{which} of `{server}` runs unasked, and so will those that an update adds.");
        let fix = "Replace it with one rule a tool: `sayso mcp` writes them.";
        Some(Finding::new(&CHECK, severity, message, fix).on(entry).shown_by(example))
    });
    findings.collect()
}
