use sayso_programs::Class;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "bash-exec-runner",
    title: "An allow rule that runs any code",
    halves: BYPASS,
    explanation: "The wildcard follows an interpreter (`Bash(python3:*)`), a runner (`Bash(npx *)`) or a program \
        with a subcommand that runs others (`Bash(git *)`). Such a rule is worth as much as `Bash`. Always \
        high. Allow the script or subcommand that you use: `Bash(python3 -m pytest *)`, `Bash(git log *)`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let runners = audit
        .growths()
        .iter()
        .filter(|(_, growth)| growth.class == Class::RunsAnything && growth.means.is_none());
    let findings = runners.map(|(entry, growth)| {
        let start = entry.rule.pattern.command().map_or("", |command| command.literal_start().trim_end());
        let message = format!("Through `{start}`, any code runs unasked.");
        let fix = "Name the script or subcommand in the rule; `sayso learn` finds the ones you use.";
        Finding::new(&CHECK, Severity::High, message, fix).on(*entry).shown_by(growth.example.clone())
    });
    findings.collect()
}
