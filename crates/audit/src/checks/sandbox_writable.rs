use sayso_policy::sandbox::{List, Switch, has_wildcard, way_out};
use sayso_policy::{Anchor, Scope, Verdict};

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "sandbox-writable",
    title: "A writable path that leads out of the sandbox",
    halves: BYPASS,
    explanation: "A command inside may change a folder of programs, such as one on `PATH`, or a file that your \
        shell or git loads. What it puts there runs outside the next time. `allowWrite`, `Edit` allow rules and \
        `additionalDirectories` all make a path writable, and `filesystem.disabled` makes every path so. Always \
        high. Name the cache alone: `~/.cargo/registry`, not `~/.cargo`.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let sandbox = audit.policy.sandbox();
    if !sandbox.is_on() {
        return Vec::new();
    }
    let finding = |path: &std::path::Path| {
        let message = format!(
            "A command in the sandbox can change {}, and so run code outside it.",
            way_out(path, audit.places)?
        );
        Some(Finding::new(&CHECK, Severity::High, message, "Name only the folder that the command needs."))
    };
    let mut findings = Vec::new();
    if let Some((true, file)) = sandbox.setting(Switch::FilesystemDisabled) {
        let place = file.span_of(Switch::FilesystemDisabled.keys());
        findings
            .extend(finding("/".as_ref()).map(|it| it.at(file, place).about("sandbox.filesystem.disabled")));
    }
    for (entry, file) in sandbox.entries(List::AllowWrite) {
        let found = finding(&sandbox.path(&entry.text, file.scope()));
        findings.extend(found.map(|it| it.at(file, Some(entry.span.clone())).about(&entry.text)));
    }
    for entry in audit.rules(Verdict::Allow).filter(|entry| entry.rule.pattern.tool == "Edit") {
        let is_outside =
            entry.rule.pattern.path().is_some_and(|it| matches!(it.anchor, Anchor::Home | Anchor::Root));
        let text = entry.rule.pattern.content.as_deref().filter(|text| is_outside && !has_wildcard(text));
        findings.extend(
            text.and_then(|text| finding(&sandbox.path(text, Scope::Project))).map(|it| it.on(entry)),
        );
    }
    for file in audit.policy.accepted_files() {
        for folder in &file.keys.additional_directories {
            let place = file.span_of(&["permissions", "additionalDirectories"]);
            findings.extend(
                finding(&sandbox.path(folder, Scope::Project)).map(|it| it.at(file, place).about(folder)),
            );
        }
    }
    findings
}
