use sayso_policy::sandbox::{List, Switch, has_wildcard, is_in_project};
use sayso_policy::{Scope, SettingsFile, platform};

use super::{Check, LINT};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "sandbox-ignored",
    title: "A sandbox setting that has no effect",
    halves: LINT,
    explanation: "Claude Code reads some keys only from your own or the managed settings, such as \
        `network.strictAllowlist` and credentials with the mode `mask`. On Linux it also skips an entry of \
        `allowWrite` or `denyWrite` that has a wildcard. High if a restriction is lost, otherwise low.",
    run,
};

const MOVE: &str = "Move it to ~/.claude/settings.json.";
const REMOVE: &str = "Remove it, or have it put into the managed settings.";

fn run(audit: &Audit) -> Vec<Finding> {
    audit.policy.accepted_files().flat_map(|file| switches(file).chain(entries(audit, file))).collect()
}

fn finding(restricts: bool, name: &str, why: &str, fix: &str) -> Finding {
    let severity = if restricts { Severity::High } else { Severity::Low };
    Finding::new(&CHECK, severity, format!("Claude Code ignores `{name}`: {why}."), fix).about(name)
}

fn switches(file: &SettingsFile) -> impl Iterator<Item = Finding> {
    let ignored =
        file.keys.sandbox.switches.iter().filter(|(switch, is_on)| *is_on && !switch.counts_in(file.scope()));
    ignored.map(|&(switch, _)| {
        let restricts = !matches!(switch, Switch::FilesystemDisabled | Switch::AppleEvents);
        let (why, fix) = match switch.counts_in(Scope::User) {
            true => ("a project may not set it", MOVE),
            false => ("only the managed settings may hold it", REMOVE),
        };
        finding(restricts, &switch.keys().join("."), why, fix).at(file, file.span_of(switch.keys()))
    })
}

fn entries(audit: &Audit, file: &SettingsFile) -> impl Iterator<Item = Finding> {
    file.keys.sandbox.entries.iter().filter_map(move |entry| {
        let is_mounted = platform::SANDBOX_MOUNTS && matches!(entry.list, List::AllowWrite | List::DenyWrite);
        let (why, fix) = match audit.policy.sandbox().why_ignored(entry.list, file.scope()) {
            Some(why) => (why, REMOVE),
            None if entry.masks && is_in_project(file.scope()) => {
                ("a project may not mask a credential", MOVE)
            }
            None if is_mounted && has_wildcard(&entry.text) => {
                ("on Linux it takes no wildcard here", "Name each path.")
            }
            None => return None,
        };
        let restricts = !entry.list.grants() && entry.list != List::EnabledPlatforms;
        Some(finding(restricts, &entry.text, why, fix).at(file, Some(entry.span.clone())))
    })
}
