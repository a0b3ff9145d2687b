use sayso_policy::{Level, Member, Safeguard, Scope, SettingsFile, did_you_mean};

use super::{Check, LINT};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "idle-safeguard",
    title: "A safeguard's setting that has no effect",
    halves: LINT,
    explanation: "An entry of `safeguards` has an unknown name or level, or tries to switch a safeguard off in a \
        project's file, which can only tighten. Medium. `sayso safeguards` shows what is in force.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, members) in audit.outlines() {
        let Some(block) = members.iter().rfind(|member| member.name == Safeguard::KEY) else { continue };
        let mut report = |member: &Member, (message, fix): (String, String)| {
            let finding = Finding::new(&CHECK, Severity::Medium, message, fix);
            findings.push(finding.at(file, Some(member.key.clone())).about(&member.name));
        };
        if !file.text[block.value.clone()].starts_with('{') {
            report(
                block,
                (
                    "`safeguards` is no object, so it has no effect.".into(),
                    r#"Write it as in {"all": "ask"}."#.into(),
                ),
            );
        }
        for member in &block.members {
            fault(file, &member.name).into_iter().for_each(|fault| report(member, fault));
        }
    }
    findings
}

/// What is wrong with the entry of this name, and what to do.
fn fault(file: &SettingsFile, name: &str) -> Option<(String, String)> {
    let names = || Safeguard::ALL.map(Safeguard::as_str).into_iter().chain([Safeguard::EVERY]);
    if !names().any(|known| known == name) {
        let fix = match did_you_mean(name, names()) {
            Some(meant) => format!("Write `{meant}`."),
            None => format!("Use one of {}.", Vec::from_iter(names()).join(", ")),
        };
        return Some((format!("No safeguard is named `{name}`."), fix));
    }
    match file.keys.safeguards.iter().rfind(|entry| entry.name == name)?.level {
        None => Some((
            format!("The value of `{name}` is no level, so it has no effect."),
            r#"Write "off", "ask" or "deny"."#.into(),
        )),
        Some(Level::Off) if matches!(file.scope(), Scope::Project | Scope::Local) => Some((
            "A project's settings can't switch a safeguard off.".into(),
            format!("Remove it. `sayso safeguards {name} off` sets it in your own settings."),
        )),
        Some(_) => None,
    }
}
