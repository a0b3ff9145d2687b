use sayso_engine::host::sandbox::obstacle;
use sayso_engine::{RealDisk, Session};
use sayso_policy::sandbox::Switch;

use super::{BYPASS, Check};
use crate::sandbox_start::Failure;
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "sandbox-unavailable",
    title: "A sandbox that may silently not start",
    halves: BYPASS,
    explanation: "Where the sandbox can't start, Claude Code warns once and runs every command outside, unless \
        `failIfUnavailable` is true. High if it can't start on this machine, otherwise low.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let sandbox = audit.policy.sandbox();
    let enabled = sandbox
        .setting(Switch::Enabled)
        .filter(|(is_on, _)| *is_on && !sandbox.has(Switch::FailIfUnavailable));
    let Some((_, file)) = enabled else { return Vec::new() };
    let here = audit.in_project.then(|| obstacle(&Session::new(audit.policy, &RealDisk))).flatten();
    let (severity, message, fix) = match here.map(Failure::Noticed) {
        Some(why) => (
            Severity::High,
            format!("Commands run outside the sandbox on this machine: {why}."),
            format!("Set `failIfUnavailable` to true, and {}.", why.remedy()),
        ),
        None => (
            Severity::Low,
            "Where the sandbox can't start, commands run outside it.".to_owned(),
            "Set `failIfUnavailable` to true.".to_owned(),
        ),
    };
    vec![
        Finding::new(&CHECK, severity, message, fix)
            .at(file, file.span_of(Switch::Enabled.keys()))
            .about("sandbox.enabled"),
    ]
}
