use sayso_policy::Verdict;
use sayso_policy::sandbox::{List, upload_host};

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "sandbox-upload",
    title: "A domain that anyone can upload to",
    halves: BYPASS,
    explanation: "The sandbox checks a connection's host, not whose account it uses. With `github.com` or \
        `*.amazonaws.com` allowed, a command can send whatever it can read to a stranger. A `WebFetch` allow rule \
        opens its domain too. Medium. Without the entry, Claude Code asks once in each session that needs the host.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let sandbox = audit.policy.sandbox();
    let finding = |domain: &str| {
        let host = upload_host(domain)
            .filter(|host| sandbox.is_on() && sandbox.reach(host, 443) == Verdict::Allow)?;
        let message = format!(
            "A command in the sandbox can send your files to anyone's account at {}.",
            host.trim_start_matches("any.")
        );
        Some(Finding::new(
            &CHECK,
            Severity::Medium,
            message,
            "Remove it, or name a host that only serves downloads.",
        ))
    };
    let entries = sandbox.entries(List::AllowedDomains);
    let entries = entries.filter_map(|(entry, file)| {
        Some(finding(&entry.text)?.at(file, Some(entry.span.clone())).about(&entry.text))
    });
    let rules = audit
        .rules(Verdict::Allow)
        .filter_map(|entry| Some(finding(&entry.rule.pattern.domain()?.0)?.on(entry)));
    entries.chain(rules).collect()
}
