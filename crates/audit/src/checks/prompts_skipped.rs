use sayso_engine::{Call, host};
use sayso_policy::{Mode, Verdict};

use super::{BOTH, Check};
use crate::{Audit, Example, Finding, Severity};

pub static CHECK: Check = Check {
    id: "prompts-skipped",
    title: "A default mode that skips prompts",
    halves: BOTH,
    explanation: "With `\"defaultMode\": \"bypassPermissions\"` every call runs that no deny or ask rule matches, \
        and the allow list means nothing. High, unless a file also disables that mode. In a container \
        built for it, accept the finding.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let bypass = Mode::BypassPermissions;
    let files = audit.policy.accepted_files().filter(|file| file.keys.default_mode == Some(bypass));
    let findings = files.filter(|_| !audit.policy.disables(bypass)).map(|file| {
        let call = Call::bash("sh -c id");
        let verdict = host::decide(&audit.session(&audit.disk).in_mode(bypass), &call).verdict;
        let starts_so = audit.policy.default_mode() == Some(bypass);
        let message = "Sessions start without prompts: every call runs that no deny or ask rule matches.";
        Finding::new(
            &CHECK,
            Severity::High,
            message,
            "Use `acceptEdits` or `auto`, and `sayso learn` to end the prompts that remain.",
        )
        .at(file, file.span_of(&["permissions", "defaultMode"]))
        .about("defaultMode")
        .shown_by((starts_so && verdict == Verdict::Allow).then_some(Example { call, verdict }))
    });
    findings.collect()
}
