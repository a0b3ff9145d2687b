use sayso_policy::{Member, SettingsFile, did_you_mean};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity, keys, mend::Edit};

pub static CHECK: Check = Check {
    id: "misspelt-key",
    title: "A misspelt or unknown key",
    halves: LINT,
    explanation: "Claude Code passes over a key that it does not know, such as `permission` or `denied`. High if \
        deny or ask rules are lost, medium for another slip, low for a key in `permissions` that resembles \
        none. `--fix` corrects a list's name; other keys take `--widen`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, members) in audit.outlines() {
        // The top level has too many keys to know; only near misses of those that bear on permissions count.
        for member in members.iter().filter(|member| !keys::TOP_LEVEL.contains(&member.name.as_str())) {
            let meant = did_you_mean(&member.name, keys::TOP_LEVEL.iter().copied());
            let meant = meant.filter(|&meant| meant != sayso_policy::regex::KEY);
            findings.extend(meant.map(|meant| slip(file, member, meant, members)));
        }
        for member in keys::permissions(members) {
            let name = member.name.as_str();
            if keys::IN_PERMISSIONS.contains(&name) || keys::TOP_LEVEL.contains(&name) {
                continue;
            }
            match keys::list_meant(name).or_else(|| did_you_mean(name, keys::IN_PERMISSIONS.iter().copied()))
            {
                Some(meant) => findings.push(slip(file, member, meant, keys::permissions(members))),
                None if name.starts_with(char::is_alphabetic) && !name.contains("omment") => {
                    findings.push(unknown(file, member, Severity::Low, "Remove it."));
                }
                None => {}
            }
        }
    }
    findings
}

fn slip(file: &SettingsFile, member: &Member, meant: &str, siblings: &[Member]) -> Finding {
    let is_free = siblings.iter().all(|sibling| sibling.name != meant);
    let moved = keys::move_rules(meant, member);
    let renamed = is_free.then(|| Mend {
        widens: moved.as_ref().is_none_or(|moved| moved.widens),
        edit: Edit::Replace(member.key.clone(), format!("\"{meant}\"")),
    });
    // Two slips for one key must not both take its name.
    let is_only_list =
        siblings.iter().filter(|sibling| !keys::IN_PERMISSIONS.contains(&sibling.name.as_str())).count() == 1;
    let mend = if is_only_list { renamed.or(moved) } else { moved.or(renamed) };
    unknown(file, member, keys::severity_of_losing(meant, member), &format!("Write `{meant}`."))
        .mended_by(mend)
}

fn unknown(file: &SettingsFile, member: &Member, severity: Severity, fix: &str) -> Finding {
    let message = format!("Claude Code knows no key `{}` here, and passes over it.", member.name);
    Finding::new(&CHECK, severity, message, fix).at(file, Some(member.key.clone())).about(&member.name)
}
