use sayso_policy::{SettingsFile, Verdict, edit};

use super::{BOTH, Check};
use crate::{Audit, Finding, Mend, Severity, mend::Edit};

pub static CHECK: Check = Check {
    id: "dropped-file",
    title: "A file that Claude Code ignores",
    halves: BOTH,
    explanation: "One flaw makes Claude Code drop a whole settings file, deny rules and hooks included, and say \
        nothing when it runs headless: a comment, a trailing comma, a list written as a string, an unknown \
        `defaultMode`, a value of the wrong type. Always high. `--fix --widen` mends the first four; it \
        counts as widening because the file's allow rules come back too.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    audit.policy.files().iter().filter_map(finding).collect()
}

fn finding(file: &SettingsFile) -> Option<Finding> {
    let flaw = file.flaw.as_ref()?;
    let lost = match file.rules.iter().filter(|rule| rule.verdict == Verdict::Deny).count() {
        _ if !file.is_dropped() => "this setting".to_owned(),
        0 => "the whole file".to_owned(),
        1 => "the whole file, with its deny rule".to_owned(),
        count => format!("the whole file, with its {count} deny rules"),
    };
    let mend = edit::without_flaw(file)
        .map(|text| Mend { widens: true, edit: Edit::Replace(0..file.text.len(), text) });
    let fix = match flaw.line {
        0 => "Make it a readable text file.",
        _ if mend.is_some() => "Correct it, or run `sayso check --fix --widen`.",
        _ => "Correct it; until then nothing in the file counts.",
    };
    let finding =
        Finding::new(&CHECK, Severity::High, format!("Claude Code ignores {lost}: {}.", flaw.cause), fix);
    Some(finding.at(file, (flaw.line > 0).then(|| flaw.span.clone())).mended_by(mend))
}
