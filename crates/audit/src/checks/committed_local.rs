use sayso_git::is_tracked;
use sayso_policy::Scope;

use super::{Check, LINT};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "committed-local",
    title: "Local settings that are committed",
    halves: LINT,
    explanation: "`settings.local.json` collects one person's \"always allow\" answers, with their paths and \
        sometimes their tokens. Once git tracks it, they apply to everyone who trusts the project. Medium.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let local = audit.policy.files().iter().filter(|file| audit.in_project && file.scope() == Scope::Local);
    let findings = local.filter_map(|file| file.path()).filter(|path| is_tracked(path)).map(|path| {
        let name = audit.places.shorten(path);
        let message = "git tracks this file, so one person's approvals are shared with everyone.";
        let fix = format!("Run `git rm --cached {name}` and add the file to .gitignore.");
        Finding::new(&CHECK, Severity::Medium, message, fix).in_file(path)
    });
    findings.collect()
}
