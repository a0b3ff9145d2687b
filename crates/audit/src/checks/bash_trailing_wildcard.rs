use sayso_programs::Class;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "bash-trailing-wildcard",
    title: "An allow rule that publishes, deletes or reaches any host",
    halves: BYPASS,
    explanation: "The wildcard admits commands that can't be taken back (`Bash(rm *)`, `Bash(git push *)`) or that \
        send data to any host (`Bash(curl *)`). Medium; low if it takes a further option, as `git branch \
        -D` does. Move the rule to `ask`, or add an ask rule for the risky form.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let findings = audit.growths().iter().filter_map(|(entry, growth)| {
        let harm = match growth.class {
            Class::Publishes => "change things beyond this machine",
            Class::Deletes => "delete or discard things",
            Class::Fetches if growth.named.subcommands.is_empty() && growth.option.is_none() => {
                "reach any host"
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
