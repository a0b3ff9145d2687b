use sayso_engine::Call;
use sayso_policy::sandbox::{Entry, List};
use sayso_policy::{CommandPattern, Pattern, Policy, SettingsFile, Verdict};
use sayso_programs::Class;

use super::{BYPASS, Check};
use crate::{Audit, Example, Finding, Severity, samples};

pub static CHECK: Check = Check {
    id: "sandbox-exclusion",
    title: "An exception from the sandbox that runs any code",
    halves: BYPASS,
    explanation: "An entry of `excludedCommands` runs outside the sandbox. With an interpreter (`python *`) or a \
        build (`npm test`), so does code that a command inside has written. High if a rule allows such a call, \
        since nothing then asks; otherwise medium. `docker *` and `gh *` can't run inside, and are reported only \
        with such a rule. Prefer `allowWrite` and `allowedDomains`, which keep the command inside.",
    run,
};

const CANNOT_RUN_INSIDE: [&str; 4] = ["docker", "docker-compose", "podman", "gh"];

fn run(audit: &Audit) -> Vec<Finding> {
    let sandbox = audit.policy.sandbox();
    let entries = sandbox.entries(List::ExcludedCommands).filter(|_| sandbox.is_on());
    entries.filter_map(|(entry, file)| finding(audit, entry, file)).collect()
}

fn finding(audit: &Audit, entry: &Entry, file: &SettingsFile) -> Option<Finding> {
    let pattern = CommandPattern::parse(&entry.text);
    let is_expected = pattern.first_word().is_some_and(|program| CANNOT_RUN_INSIDE.contains(&program));
    let unasked = unasked(audit, &pattern, is_expected);
    if unasked.is_none() && (is_expected || !admits_code(audit, &entry.text)) {
        return None;
    }
    let (severity, manner) =
        if unasked.is_some() { (Severity::High, "unasked") } else { (Severity::Medium, "after one prompt") };
    let message = format!("Through `{}`, any code runs outside the sandbox {manner}.", entry.text);
    let fix = match is_expected {
        true => "Narrow the allow rule, so that such a call gets a prompt.",
        false => "Remove it, and give the command the folder or domain that it needs.",
    };
    Some(
        Finding::new(&CHECK, severity, message, fix)
            .at(file, Some(entry.span.clone()))
            .about(&entry.text)
            .shown_by(unasked),
    )
}

/// Whether the command runs the project's code, or any that it is given.
fn runs_code(audit: &Audit, command: &str) -> bool {
    let described =
        shlex::split(command).map(|words| samples::describe(&audit.context.guard.catalog, &words));
    described.is_some_and(|it| matches!(it.class, Class::Builds | Class::RunsAnything))
        || command.starts_with("./")
}

/// Judges the entry as if it were an allow rule.
fn admits_code(audit: &Audit, text: &str) -> bool {
    let pattern = CommandPattern::parse(text);
    let policy = Policy::from_rules(audit.places, [(Verdict::Allow, Pattern::spell("Bash", text))]);
    pattern.literal_start().is_empty()
        || runs_code(audit, &samples::command(&pattern))
        || Audit::new(&policy, audit.context).growths().iter().any(|(_, it)| it.class == Class::RunsAnything)
}

/// A call that the entry takes outside, that an allow rule lets run, and that runs code.
fn unasked(audit: &Audit, pattern: &CommandPattern, is_expected: bool) -> Option<Example> {
    let grown = audit.growths().iter().filter(|(_, growth)| growth.class == Class::RunsAnything);
    let grown = grown.filter_map(|(_, growth)| Some(growth.example.as_ref()?.call.command()?.to_owned()));
    let allowed =
        audit.rules(Verdict::Allow).filter_map(|entry| entry.rule.pattern.command()).chain([pattern]);
    let plain = allowed.map(samples::command).filter(|command| !is_expected && runs_code(audit, command));
    grown
        .chain(plain)
        .filter(|command| pattern.matches(command))
        .find_map(|command| audit.unasked(Call::bash(&command)))
}
