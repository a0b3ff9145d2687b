use std::collections::HashMap;

use sayso_policy::{Member, SettingsFile, line_at};

use super::{Check, LINT};
use crate::{Audit, Finding, keys};

pub static CHECK: Check = Check {
    id: "duplicate-key",
    title: "A key that is written twice",
    halves: LINT,
    explanation: "Of two keys with one name, Claude Code takes the last and forgets the first; a merge often leaves \
        such a pair. High if deny or ask rules are lost, otherwise medium. `--fix` joins two lists of \
        rules; two allow lists take `--widen`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, members) in audit.outlines() {
        visit(file, members, &[], &mut findings);
    }
    findings
}

fn visit(file: &SettingsFile, members: &[Member], way: &[&str], findings: &mut Vec<Finding>) {
    let last: HashMap<&str, &Member> = members.iter().map(|member| (member.name.as_str(), member)).collect();
    for member in members {
        let (name, winner) = (member.name.as_str(), last[member.name.as_str()]);
        if std::ptr::eq(member, winner) {
            visit(file, &member.members, &[way, &[name]].concat(), findings);
        } else if name.starts_with(char::is_alphabetic) {
            let line = line_at(&file.text, winner.key.start);
            let message = format!("Claude Code forgets this `{name}`: the one on line {line} replaces it.");
            let holds_rules = matches!((way, name), ([], "permissions") | (["permissions"], _));
            let finding =
                Finding::new(&CHECK, keys::severity_of_losing(name, member), message, "Join the two.");
            let mend = keys::move_rules(name, member).filter(|_| holds_rules);
            findings.push(finding.at(file, Some(member.key.clone())).about(name).mended_by(mend));
        }
    }
}
