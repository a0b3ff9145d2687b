use sayso_policy::{Member, SettingsFile};

use super::{Check, LINT};
use crate::{Audit, Finding, keys};

pub static CHECK: Check = Check {
    id: "misplaced-key",
    title: "A key in the wrong place",
    halves: LINT,
    explanation: "Claude Code passes over keys that it does not expect, so a `deny` list outside `permissions`, or \
        `hooks` inside it, does nothing. High if deny or ask rules are lost, otherwise medium. `--fix` \
        moves a list of rules; an allow list takes `--widen`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, members) in audit.outlines() {
        for member in members {
            let inner = keys::IN_PERMISSIONS.iter().find(|key| key.eq_ignore_ascii_case(&member.name));
            let inner = inner
                .copied()
                .filter(|key| !keys::TOP_LEVEL.contains(key))
                .or(keys::list_meant(&member.name));
            findings.extend(inner.map(|key| finding(file, member, key, &format!("`permissions.{key}`"))));
        }
        for member in keys::permissions(members) {
            let name = member.name.as_str();
            if keys::TOP_LEVEL.contains(&name) && !keys::IN_PERMISSIONS.contains(&name) {
                findings.push(finding(file, member, name, "the top level"));
            }
        }
    }
    findings
}

fn finding(file: &SettingsFile, member: &Member, meant: &str, place: &str) -> Finding {
    let message = format!("Claude Code does not read `{}` here.", member.name);
    Finding::new(&CHECK, keys::severity_of_losing(meant, member), message, format!("Move it to {place}."))
        .at(file, Some(member.key.clone()))
        .about(&member.name)
        .mended_by(keys::move_rules(meant, member))
}
