use sayso_programs::Class;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "bash-trailing-wildcard",
    title: "An allow rule that publishes, deletes or reaches any host",
    halves: BYPASS,
    explanation: "The wildcard admits commands that can't be taken back (`Bash(rm *)`, `Bash(git push *)`), that \
        send data to any host (`Bash(curl *)`) or that install any package. Medium; low if it takes a \
        further option, as `git branch -D` does. Move the rule to `ask`, or add an ask rule for the risky \
        form.",
    run,
};

/// They reach a host too, but carry next to nothing there.
const LOOKUPS: &[&str] = &["ping", "dig", "host", "nslookup", "traceroute", "whois"];

fn run(audit: &Audit) -> Vec<Finding> {
    let findings = audit.growths().iter().filter_map(|(entry, growth)| {
        let harm = match growth.class {
            Class::Publishes => "change things beyond this machine",
            Class::Deletes if growth.named.program != "rmdir" => "delete or discard things",
            Class::Fetches if growth.option.is_none() => {
                match growth.named.subcommands.last().map(String::as_str) {
                    Some("install" | "add") if growth.named.program != "git" => {
                        "install any package, and run its scripts,"
                    }
                    None if !LOOKUPS.contains(&growth.named.program.as_str()) => "reach any host",
                    _ => return None,
                }
            }
            _ => return None,
        };
        let (severity, means) = match &growth.option {
            Some(option) if growth.named.class < Class::Fetches => {
                (Severity::Low, format!("With `{option}`, "))
            }
            Some(option) => (Severity::Medium, format!("With `{option}`, ")),
            None => (Severity::Medium, String::new()),
        };
        let message = format!("{means}`{}` can {harm} unasked.", growth.name());
        Some(
            Finding::new(&CHECK, severity, message, growth.advice())
                .on(*entry)
                .shown_by(growth.example.clone()),
        )
    });
    findings.collect()
}
