use sayso_policy::sandbox::Shortfall;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "sandbox-unbound",
    title: "A deny rule that binds running code only at the top",
    halves: BYPASS,
    explanation: "For Claude Code's tools, `Read(.env)` means every file of that name. The sandbox hides only the \
        one at the top of the project, so a test can read `api/.env`. Medium. `sayso init --sandbox` adds the \
        entry that hides them all.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let sandbox = audit.policy.sandbox();
    let findings = sandbox.shortfalls().filter(|_| sandbox.is_on()).filter_map(|(rule, shortfall)| {
        let Shortfall::Needs(list, text) = shortfall else { return None };
        let entry = audit.live.iter().find(|entry| entry.rule.id == rule.id)?;
        let message = "In a subfolder, this rule does not bind a command in the sandbox.";
        let fix = format!("Add `{text}` to `{}` in the project's settings.", list.keys().join("."));
        Some(Finding::new(&CHECK, Severity::Medium, message, fix).on(*entry))
    });
    findings.collect()
}
