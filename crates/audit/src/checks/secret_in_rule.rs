use sayso_policy::{Verdict, secrets};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity, audit::Entry};

pub static CHECK: Check = Check {
    id: "secret-in-rule",
    title: "A token or password saved in a rule",
    halves: LINT,
    explanation: "Answering \"always allow\" saves the whole command, with any token in it, to a file that Claude \
        reads and people commit. sayso masks such secrets in all that it prints. Always high. `--fix` \
        removes the allow rule; the secret still has to be replaced.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let entries =
        audit.policy.files().iter().flat_map(|file| file.rules.iter().map(move |rule| Entry { file, rule }));
    let finding = |entry: Entry| {
        let kind = secrets::find(entry.rule.pattern.content.as_ref()?).first()?.kind;
        let message = format!("This rule holds {kind}, for anyone who reads the file.");
        let fix = "Remove the rule, replace the secret, and pass the new one in an environment variable.";
        let mend = (entry.rule.verdict == Verdict::Allow).then(|| Mend::remove(entry.rule));
        Some(Finding::new(&CHECK, Severity::High, message, fix).on(entry).mended_by(mend))
    };
    entries.filter_map(finding).collect()
}
