use sayso_policy::Scope;
use sayso_programs::Class;

use super::{BYPASS, Check};
use crate::growth::installs;
use crate::{Audit, Finding, Severity, safeguard_of};

pub static CHECK: Check = Check {
    id: "bash-trailing-wildcard",
    title: "An allow rule that publishes, deletes or reaches any host",
    halves: BYPASS,
    explanation: "The wildcard admits commands that can't be taken back (`Bash(rm *)`, `Bash(git push *)`, `Bash(gh api *)`), that \
        send data to any host (`Bash(curl *)`) or that install any package. Medium; low if it takes a \
        further option, as `git branch -D` does. Move the rule to `ask`, or add an ask rule for the risky \
        form. A personal rule for a git subcommand is no finding while a safeguard stops its harmful uses.",
    run,
};

/// They reach a host too, but carry next to nothing there.
const LOOKUPS: &[&str] = &["ping", "dig", "host", "nslookup", "traceroute", "whois"];

fn run(audit: &Audit) -> Vec<Finding> {
    let findings = audit.growths().iter().filter_map(|(entry, growth)| {
        // Teammates may lack the guard, and a rule with more words may lift the safeguard.
        let is_safeguarded = audit.guarded
            && entry.rule.source.scope != Scope::Project
            && growth.named.subcommands.len() == 1
            && growth.named.options.is_empty()
            && growth.named.operands.is_empty()
            && safeguard_of(&growth.named, audit.policy.safeguards()).is_some();
        let harm = match growth.class {
            _ if is_safeguarded => return None,
            Class::Publishes => "change things beyond this machine",
            Class::Deletes if growth.named.program != "rmdir" => "delete or discard things",
            Class::Fetches if growth.means.is_some() => return None,
            Class::Fetches if installs(&growth.named) => "install any package, and run its scripts,",
            Class::Fetches
                if growth.named.subcommands.is_empty() && !LOOKUPS.contains(&&*growth.named.program) =>
            {
                "reach any host"
            }
            _ => return None,
        };
        let is_aside =
            growth.means.is_some() && growth.named.class < Class::Fetches && !growth.changes_a_service();
        let severity = if is_aside { Severity::Low } else { Severity::Medium };
        let means = growth.means.as_ref().map(|means| format!("{means}, ")).unwrap_or_default();
        let message = format!("{means}`{}` can {harm} unasked.", growth.name());
        Some(
            Finding::new(&CHECK, severity, message, growth.advice(entry.rule))
                .on(*entry)
                .shown_by(growth.example.clone()),
        )
    });
    findings.collect()
}
