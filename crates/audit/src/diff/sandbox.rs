//! Changes to the sandbox.

use std::collections::BTreeSet;

use sayso_policy::sandbox::{List, Switch, upload_host, way_out};
use sayso_policy::{Policy, Scope};

use super::Change;
use super::ChangeKind::{Loosened, Tightened};

/// Whether a switch is the stricter for being on, and what follows when it goes on and off.
fn meaning(switch: Switch) -> (bool, &'static str, &'static str) {
    match switch {
        Switch::Enabled => (true, "commands run in the sandbox", "commands leave the sandbox"),
        Switch::AutoAllow => {
            (false, "sandboxed commands run unasked", "sandboxed commands no longer run unasked")
        }
        Switch::AllowUnsandboxed => {
            (false, "a command may leave the sandbox", "no command may leave the sandbox")
        }
        Switch::FailIfUnavailable => (
            true,
            "Claude Code needs the sandbox to start",
            "commands run outside if the sandbox can't start",
        ),
        Switch::WeakerNested => {
            (false, "commands see the other processes", "other processes are hidden again")
        }
        Switch::WeakerNetwork => {
            (false, "commands reach the trust service", "the trust service is closed again")
        }
        Switch::AppleEvents => {
            (false, "commands can start programs outside the sandbox", "commands can't send Apple Events")
        }
        Switch::FilesystemDisabled => {
            (false, "commands can read and change any file", "files are confined again")
        }
        Switch::ManagedReadPathsOnly => {
            (true, "only managed paths are reopened", "any file may reopen a path")
        }
        Switch::AllUnixSockets => {
            (false, "commands reach every local socket", "local sockets are closed again")
        }
        Switch::LocalBinding => {
            (false, "commands can listen on local ports", "commands can't listen on a port")
        }
        Switch::StrictAllowlist => (true, "other domains are refused", "other domains get a prompt"),
        Switch::ManagedDomainsOnly => (true, "only managed domains are reached", "any file may add a domain"),
    }
}

fn noun(list: List) -> &'static str {
    match list {
        List::AllowWrite => "writable path in the sandbox",
        List::DenyWrite => "read-only path in the sandbox",
        List::DenyRead | List::HiddenFiles => "hidden path in the sandbox",
        List::AllowRead => "readable path in the sandbox",
        List::HiddenVariables => "hidden variable in the sandbox",
        List::AllowedDomains => "allowed domain in the sandbox",
        List::DeniedDomains => "denied domain in the sandbox",
        List::UnixSockets => "open socket in the sandbox",
        List::ExcludedCommands => "exception from the sandbox",
        List::EnabledPlatforms => "system with the sandbox",
    }
}

pub fn changes(old: &Policy, new: &Policy) -> Vec<Change> {
    let mut changes = Vec::new();
    let kind = |is_looser| if is_looser { Loosened } else { Tightened };
    for switch in Switch::ALL {
        let is_on = new.sandbox().has(switch);
        if is_on != old.sandbox().has(switch) {
            let (is_stricter, on, off) = meaning(switch);
            let message = if is_on { on } else { off };
            changes.push(Change::new(kind(is_on != is_stricter), &switch.keys().join("."), message, None));
        }
    }
    for list in List::ALL {
        let [before, after] = [old, new].map(|policy| policy.sandbox().texts(list).collect::<BTreeSet<_>>());
        for entry in before.symmetric_difference(&after) {
            let is_new = after.contains(entry);
            // The first system that is named takes the sandbox from all others.
            let is_looser = match list {
                List::EnabledPlatforms if before.is_empty() || after.is_empty() => is_new,
                _ => list.grants() == is_new,
            };
            let fate = if is_new { "added" } else { "gone" };
            let danger = match list {
                _ if !is_new => None,
                List::AllowedDomains => {
                    upload_host(entry).map(|_| "; anyone can have data sent there".to_owned())
                }
                List::AllowWrite => way_out(&new.sandbox().path(entry, Scope::Project), new.places())
                    .map(|what| format!("; code could change {what}")),
                _ => None,
            };
            let message = format!("{} {fate}{}", noun(list), danger.unwrap_or_default());
            changes.push(Change::new(kind(is_looser), entry, message, None));
        }
    }
    changes
}
