use sayso_policy::{CommandPattern, Level, Safeguard, Scope, Verdict};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity};

pub static CHECK: Check = Check {
    id: "blanket-ask",
    title: "An ask rule that a safeguard does better",
    halves: LINT,
    explanation: "A rule such as `Bash(rm -rf *)` asks about `rm -rf node_modules` as it does about `rm -rf src`. Where \
        the guard runs, a safeguard asks only when something would be lost. Low. `--fix --widen` removes the rule, \
        and its line in `permissions.test`. Keep the rule if a teammate works without the guard.",
    run,
};

/// Commands that are harmless most of the time.
const BLANKETS: &[(&str, Safeguard)] = &[
    ("rm -r", Safeguard::LostWork),
    ("rm -rf", Safeguard::LostWork),
    ("git reset --hard", Safeguard::LostWork),
    ("git clean", Safeguard::LostWork),
    ("git restore", Safeguard::LostWork),
    ("git checkout --", Safeguard::LostWork),
    ("git branch -D", Safeguard::LostWork),
    ("git push", Safeguard::Publishing),
];

fn run(audit: &Audit) -> Vec<Finding> {
    let own = audit.rules(Verdict::Ask).filter(|entry| audit.guarded && entry.file.scope() != Scope::Managed);
    let findings = own.filter_map(|entry| {
        let CommandPattern::Prefix(words) = entry.rule.pattern.command()? else { return None };
        let (_, safeguard) = BLANKETS.iter().find(|(blanket, _)| blanket == words)?;
        let message = format!("This asks about every `{words}`, while the {safeguard} safeguard stops only those that can't be undone.");
        let finding = Finding::new(&CHECK, Severity::Low, message, "Remove the rule, unless someone here works without the guard.");
        let removal = Mend { widens: true, ..Mend::remove(entry.rule) };
        (audit.policy.safeguard(*safeguard).0 != Level::Off).then(|| finding.on(entry).mended_by(removal))
    });
    findings.collect()
}
