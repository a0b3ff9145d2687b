use sayso_engine::Call;
use sayso_policy::{Scope, Verdict, tools};

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "mcp-uncovered",
    title: "An MCP server or tool that no rule names",
    halves: BYPASS,
    explanation: "No rule names a configured server, or a tool given with `--mcp-tool`, so each call prompts and an \
        unattended run stalls. Always low. Servers are only read from the configuration, never started.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let rules = audit.policy.in_force();
    let is_decided =
        |tool: &str| Verdict::ALL.into_iter().any(|verdict| rules.whole_tool(verdict, tool).next().is_some());
    let is_named = |server: &str| {
        rules.iter().any(|rule| tools::mcp_parts(&rule.pattern.tool).is_some_and(|(own, _)| own == server))
    };
    let servers = audit.servers().iter().filter(|server| server.is_projects && !is_named(&server.segment));
    let servers = servers
        .map(|server| (format!("mcp__{}", server.segment), format!("mcp__{}__example_tool", server.segment)));
    let subjects = servers.chain(audit.context.mcp_tools.iter().map(|tool| (tool.clone(), tool.clone())));
    let findings = subjects.filter(|(_, tool)| !is_decided(tool)).map(|(subject, tool)| {
        let message =
            format!("No rule names `{subject}`, so each call prompts, and an unattended run stalls on it.");
        Finding::new(&CHECK, Severity::Low, message, "Run `sayso mcp` for one rule a tool.")
            .in_file(audit.places.file(Scope::Project))
            .about(&subject)
            .shown_by(audit.laxer_than(Verdict::Deny, Call::new(&tool, ""), &audit.disk))
    });
    findings.collect()
}
