use sayso_programs::Class;

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "bash-exec-option",
    title: "An allow rule that admits an option which runs code",
    halves: BYPASS,
    explanation: "The command is what the rule names, but one of its options starts another program, as in `go test \
        -exec` and `rg --pre`. Medium for a program that otherwise only reads or changes files, low for a \
        subcommand or a build tool. `--fix` does not touch it: follow the finding's advice.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let runners = audit.growths().iter().filter(|(_, growth)| growth.class == Class::RunsAnything);
    let findings = runners.filter_map(|(entry, growth)| {
        let means = growth.means.as_ref()?;
        let is_plain = growth.named.subcommands.is_empty()
            && matches!(growth.named.class, Class::Reads | Class::Changes);
        let severity = if is_plain { Severity::Medium } else { Severity::Low };
        let message = format!("{means}, `{}` runs any program unasked.", growth.name());
        Some(
            Finding::new(&CHECK, severity, message, growth.advice(entry.rule))
                .on(*entry)
                .shown_by(growth.example.clone()),
        )
    });
    findings.collect()
}
