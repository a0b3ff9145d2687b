use sayso_policy::{Scope, did_you_mean, tools};

use super::{Check, LINT};
use crate::{Audit, Finding, Severity, audit::Entry};

pub static CHECK: Check = Check {
    id: "unknown-server",
    title: "A rule for an MCP server that is not configured",
    halves: LINT,
    explanation: "The rule names a server that neither the project, the user nor a plugin configures. If one has \
        nearly that name, it is a slip: high for a deny or ask rule, medium for an allow rule. Otherwise \
        low, and only for an allow rule in a project that has servers.",
    run,
};

/// Servers that Claude Code brings along, or gets from an account.
const BUILT_IN: &[&str] = &["ide", "claude_ai_", "claude-in-chrome", "computer-use"];

fn run(audit: &Audit) -> Vec<Finding> {
    audit.live.iter().filter_map(|&entry| finding(audit, entry)).collect()
}

fn finding(audit: &Audit, entry: Entry) -> Option<Finding> {
    let rule = entry.rule;
    let (name, _) = tools::mcp_parts(&rule.pattern.tool)?;
    let known = || audit.servers().iter().map(|server| server.segment.as_str());
    if name.contains('*')
        || BUILT_IN.iter().any(|start| name.starts_with(start))
        || known().any(|known| known == name)
    {
        return None;
    }
    let with_one_underscore = || {
        known().find(|known| {
            rule.pattern.tool == format!("mcp__{name}") && name.starts_with(&format!("{known}_"))
        })
    };
    let meant = did_you_mean(name, known()).map(|meant| rule.text.replacen(name, meant, 1));
    let meant = meant.or_else(|| {
        with_one_underscore().map(|known| rule.text.replacen(&format!("{known}_"), &format!("{known}__"), 1))
    });
    let message = format!("No MCP server is named `{name}`, so this {} rule matches nothing.", rule.verdict);
    let finding = match meant {
        Some(meant) => {
            let severity = if rule.verdict.restricts() { Severity::High } else { Severity::Medium };
            Finding::new(&CHECK, severity, message, format!("Write {meant}."))
        }
        None if rule.verdict.restricts() || matches!(rule.source.scope, Scope::User | Scope::Managed) => {
            return None;
        }
        None => known().next().map(|_| {
            Finding::new(
                &CHECK,
                Severity::Low,
                message,
                "Remove it, unless others on the team have that server.",
            )
        })?,
    };
    Some(finding.on(entry))
}
