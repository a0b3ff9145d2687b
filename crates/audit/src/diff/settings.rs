//! Changes to the keys besides the rules.

use sayso_engine::{Call, Session, host};
use sayso_policy::install::{Cover, Installation};
use sayso_policy::{Mode, Policy, SettingsFile, Verdict};

use super::ChangeKind::{Loosened, Tightened};
use super::{Change, Flip};
use crate::samples::{PLACEHOLDER, bare_disk};

/// What is the case when a policy is the stricter for it, in words for gaining and for losing that.
type Safeguard = (&'static str, fn(&Policy) -> bool, &'static str, &'static str);

const SAFEGUARDS: &[Safeguard] = &[
    (
        "disableAllHooks",
        |policy| policy.setting(|keys| keys.disable_all_hooks).is_none_or(|(on, _)| !on),
        "hooks run again",
        "no hook runs, those in the user's own settings included",
    ),
    (
        "disableBypassPermissionsMode",
        |policy| policy.disables(Mode::BypassPermissions),
        "prompts can no longer be switched off",
        "prompts can be switched off again",
    ),
    (
        "blockReadsOutsideWorkingDirectories",
        |policy| policy.accepted_files().any(|file| file.keys.blocks_reads_outside),
        "nothing outside the working directories is read",
        "files outside the working directories can be read again",
    ),
    (
        "disableAutoMode",
        |policy| policy.disables(Mode::Auto),
        "auto mode is off",
        "auto mode can be used again",
    ),
];

pub fn changes(old: &Policy, new: &Policy) -> Vec<Change> {
    let mut changes = Vec::new();
    let flaw = |policy: &Policy| {
        policy.files().iter().find(|file| file.is_dropped()).and_then(|file| file.flaw.clone())
    };
    if let (None, Some(flaw)) = (flaw(old), flaw(new)) {
        let message = format!("Claude Code now ignores the whole file: {}", flaw.cause);
        changes.push(Change::new(Loosened, &format!("line {}", flaw.line), message, None));
    }
    changes.extend(mode(old, new));
    changes.extend(guard(old, new));
    changes.extend(super::sandbox::changes(old, new));
    for (key, holds, gained, lost) in SAFEGUARDS.iter().filter(|(_, holds, ..)| holds(old) != holds(new)) {
        let (kind, message) = if holds(new) { (Tightened, gained) } else { (Loosened, lost) };
        changes.push(Change::new(kind, key, message, None));
    }
    for (with, without, is_new) in [(new, old, true), (old, new, false)] {
        let fate = if is_new { "added" } else { "gone" };
        let kind = |grants: bool| if grants == is_new { Loosened } else { Tightened };
        let is_reached = |folder: &&std::path::PathBuf| {
            without.additional_directories().iter().any(|other| folder.starts_with(other))
        };
        for folder in with.additional_directories().iter().filter(|folder| !is_reached(folder)) {
            let example = flip(old, new, Call::new("Read", &folder.join(PLACEHOLDER).to_string_lossy()));
            changes.push(Change::new(
                kind(true),
                &with.places().shorten(folder),
                format!("working directory {fate}"),
                example,
            ));
        }
        for verdict in Verdict::ALL {
            let written = |policy| -> Vec<String> {
                let flags = |rule: &sayso_policy::regex::RegexRule| {
                    rule.content.as_ref().map_or("", |regex| regex.flags()).to_owned()
                };
                Policy::regex_rules(policy, verdict).map(|rule| rule.text.clone() + &flags(rule)).collect()
            };
            for rule in only_in(written(with), written(without)) {
                changes.push(Change::new(
                    kind(verdict == Verdict::Allow),
                    &rule,
                    format!("regex {verdict} rule {fate}"),
                    None,
                ));
            }
        }
        for hook in only_in(deciding_hooks(with), deciding_hooks(without)) {
            changes.push(Change::new(
                Loosened,
                &hook,
                format!("hook {fate}; a hook can allow or deny any call"),
                None,
            ));
        }
    }
    changes
}

fn guard(old: &Policy, new: &Policy) -> Option<Change> {
    // By the settings alone too, as a machine that lacks the program would see no difference.
    let [before, after] = [old, new].map(|policy| {
        let guards = policy.guard_installations();
        let written = guards.iter().map(Installation::written_weakness);
        let cover = written.clone().map(Cover::with).max().unwrap_or(Cover::None);
        let limits: Vec<String> = written.flatten().map(|weakness| weakness.to_string()).collect();
        (cover, policy.guard_cover(), if cover == Cover::Some { limits } else { Vec::new() })
    });
    let is_weaker = after.0 < before.0 || after.1 < before.1 || (after.0 == before.0 && after.2 != before.2);
    let message = match new.guard_warnings().join("; ") {
        warnings if !warnings.is_empty() => warnings,
        _ if is_weaker => "the guard is no longer in force".to_owned(),
        _ => "the guard is now in force".to_owned(),
    };
    (before != after)
        .then(|| Change::new(if is_weaker { Loosened } else { Tightened }, "sayso hook", message, None))
}

fn only_in(these: Vec<String>, others: Vec<String>) -> impl Iterator<Item = String> {
    let others: std::collections::HashSet<String> = others.into_iter().collect();
    these.into_iter().filter(move |text| !others.contains(text))
}

fn deciding_hooks(policy: &Policy) -> Vec<String> {
    let hooks = policy.accepted_files().flat_map(|file: &SettingsFile| &file.keys.hooks);
    hooks
        .filter(|hook| {
            matches!(hook.event.as_str(), "PreToolUse" | "PermissionRequest")
                && hook.guard_arguments().is_none()
        })
        .map(|hook| {
            let command = [std::slice::from_ref(&hook.command), hook.args.as_deref().unwrap_or_default()]
                .concat()
                .join(" ");
            let manner = if hook.is_async { ", async" } else { "" };
            let condition = hook.condition.as_ref().map(|rule| format!(", if {rule}")).unwrap_or_default();
            format!("{} {}{manner}{condition}: {command}", hook.event, hook.matcher.as_deref().unwrap_or("*"))
        })
        .collect()
}

fn mode(old: &Policy, new: &Policy) -> Option<Change> {
    const STRICTEST_FIRST: [Mode; 6] =
        [Mode::DontAsk, Mode::Plan, Mode::Default, Mode::AcceptEdits, Mode::Auto, Mode::BypassPermissions];
    let [before, after] = [old, new].map(|policy| Session::new(policy, &bare_disk(policy)).mode);
    let rank = |mode| STRICTEST_FIRST.iter().position(|&other| other == mode);
    let calls = [Call::bash("sh -c id"), Call::new("Write", PLACEHOLDER)];
    (before != after).then(|| {
        let kind = if rank(after) > rank(before) { Loosened } else { Tightened };
        let example = calls.into_iter().find_map(|call| flip(old, new, call));
        Change::new(kind, "defaultMode", format!("sessions start in {after}, no longer in {before}"), example)
    })
}

fn flip(old: &Policy, new: &Policy, call: Call) -> Option<Flip> {
    let [before, after] =
        [old, new].map(|policy| host::decide(&Session::new(policy, &bare_disk(policy)), &call).verdict);
    (before != after).then_some(Flip { call, before, after, mode: None })
}
