use sayso_engine::{Call, host};
use sayso_policy::{Rule, Verdict};
use sayso_programs::Language;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity, growth::Carrier, samples};

pub static CHECK: Check = Check {
    id: "defeated-deny",
    title: "An allow rule that undoes a deny rule",
    halves: BYPASS,
    explanation: "An interpreter or runner is allowed, and what a deny rule forbids can be handed to it: \
        `Bash(python3 *)` opens the file that `Read(.env)` protects. Always high. The guard sees through \
        shells and wrappers but not through every program's code, so narrow the allow rule.",
    run,
};

/// So many deny rules are tried for each allow rule.
const MOST_TRIED: usize = 4;

fn run(audit: &Audit) -> Vec<Finding> {
    let session = audit.session(&audit.disk);
    let denied = audit
        .rules(Verdict::Deny)
        .filter(|entry| matches!(entry.rule.pattern.tool.as_str(), "Bash" | "Read"));
    let denied: Vec<(&Rule, Call)> = denied
        .filter_map(|entry| {
            Some((
                entry.rule,
                samples::harmless_call(entry.rule, audit.places, &audit.context.guard.catalog)?,
            ))
        })
        .filter(|(rule, call)| {
            rule.pattern.content.is_some() && host::decide(&session, call).verdict == Verdict::Deny
        })
        .take(MOST_TRIED)
        .collect();
    let findings = audit.growths().iter().filter_map(|(entry, growth)| {
        let carrier = growth.carrier.as_ref()?;
        let (deny, example) =
            denied.iter().find_map(|(deny, call)| Some((deny, audit.unasked(carry(carrier, call)?)?)))?;
        let message =
            format!("This rule lets through what {} ({}) denies.", deny.text, audit.locate(deny, entry.rule));
        Some(
            Finding::new(&CHECK, Severity::High, message, "Name the script or command in the allow rule.")
                .on(*entry)
                .shown_by(example),
        )
    });
    findings.collect()
}

/// The denied call, handed to the allowed program. A file is only measured, not shown.
fn carry(carrier: &Carrier, denied: &Call) -> Option<Call> {
    let content = denied.content().filter(|content| !content.contains(['"', '\'', '\\', '$']))?;
    let command = if denied.tool == "Read" { format!("wc -c {content}") } else { content.to_owned() };
    let handed = match carrier.language {
        None => command,
        // The host itself looks for denied commands in a shell's script.
        Some(Language::Shell) if denied.tool == "Bash" && carrier.words[0].ends_with("sh") => return None,
        Some(Language::Shell) => format!("'{command}'"),
        Some(Language::Python) => format!("'import os; os.system(\"{command}\")'"),
        Some(Language::JavaScript) => format!("'require(\"child_process\").execSync(\"{command}\")'"),
        Some(Language::Other) => return None,
    };
    Some(Call::bash(&format!("{} {handed}", samples::line(&carrier.words))))
}
