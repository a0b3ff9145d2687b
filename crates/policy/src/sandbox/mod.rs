//! The settings of Claude Code's sandbox, from all files together. See `docs/sandbox.md`.

mod binding;
mod holes;
mod keys;

use std::path::PathBuf;

pub use self::binding::Shortfall;
pub use self::holes::{upload_host, way_out};
pub use self::keys::{Block, Entry, List, Switch};
use crate::paths::{expand, normalize};
use crate::{DomainPattern, Policy, Rule, Scope, SettingsFile, Verdict};

#[derive(Clone, Copy)]
pub struct Sandbox<'p> {
    policy: &'p Policy,
}

impl Policy {
    pub fn sandbox(&self) -> Sandbox<'_> {
        Sandbox { policy: self }
    }
}

/// Whether a file of this scope may have come with the repository.
pub fn is_in_project(scope: Scope) -> bool {
    matches!(scope, Scope::Project | Scope::Local)
}

/// On Linux, an entry of `allowWrite` or `denyWrite` with a wildcard has no effect.
pub fn has_wildcard(entry: &str) -> bool {
    entry.trim_end_matches("/**").contains(['*', '?', '['])
}

impl<'p> Sandbox<'p> {
    /// The winning value of a switch, with the file that sets it.
    pub fn setting(self, switch: Switch) -> Option<(bool, &'p SettingsFile)> {
        self.settings(switch).next()
    }

    fn settings(self, switch: Switch) -> impl Iterator<Item = (bool, &'p SettingsFile)> {
        let files = self.policy.accepted_files().filter(move |file| switch.counts_in(file.scope()));
        files.filter_map(move |file| Some((file.keys.sandbox.switch(switch)?, file)))
    }

    pub fn has(self, switch: Switch) -> bool {
        match switch {
            // On unless it is set, and a project can't undo the user's `false`.
            Switch::AllowUnsandboxed => {
                let own = self.settings(switch).find(|(_, file)| !is_in_project(file.scope()));
                [self.setting(switch), own].into_iter().flatten().all(|(is_on, _)| is_on)
            }
            Switch::StrictAllowlist => self.settings(switch).any(|(is_on, _)| is_on),
            _ => self.setting(switch).is_some_and(|(is_on, _)| is_on),
        }
    }

    pub fn is_on(self) -> bool {
        self.has(Switch::Enabled)
    }

    /// Whether a command that runs inside needs no prompt. The documentation calls this the default, but
    /// the key has to be set.
    pub fn auto_allows(self) -> bool {
        let scrubs = |(name, value): &(String, String)| {
            name == "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB" && !matches!(value.as_str(), "" | "0" | "false")
        };
        self.is_on()
            && self.has(Switch::AutoAllow)
            && !self.policy.accepted_files().any(|file| file.keys.env.iter().any(scrubs))
    }

    /// Every entry in a file that the host reads, whether it counts there or not.
    pub fn written(self, list: List) -> impl Iterator<Item = (&'p Entry, &'p SettingsFile)> {
        let entries =
            |file: &'p SettingsFile| file.keys.sandbox.entries.iter().map(move |entry| (entry, file));
        self.policy.accepted_files().flat_map(entries).filter(move |(entry, _)| entry.list == list)
    }

    /// The entries in force.
    pub fn entries(self, list: List) -> impl Iterator<Item = (&'p Entry, &'p SettingsFile)> {
        self.written(list).filter(move |(entry, file)| {
            self.why_ignored(list, file.scope()).is_none() && !(entry.masks && is_in_project(file.scope()))
        })
    }

    pub fn texts(self, list: List) -> impl Iterator<Item = &'p str> {
        self.entries(list).map(|(entry, _)| entry.text.as_str())
    }

    /// Why the host passes over this list in a file of this scope.
    pub fn why_ignored(self, list: List, scope: Scope) -> Option<&'static str> {
        let is_locked = || {
            let strict = self.setting(Switch::AllowUnsandboxed);
            strict.is_some_and(|(is_on, file)| !is_on && file.scope() == Scope::Managed)
        };
        match list {
            _ if scope == Scope::Managed => None,
            List::EnabledPlatforms => Some("only the managed settings may hold it"),
            List::AllowedDomains if self.has(Switch::ManagedDomainsOnly) => {
                Some("the managed settings allow only their own domains")
            }
            List::AllowRead if self.has(Switch::ManagedReadPathsOnly) => {
                Some("the managed settings allow only their own paths")
            }
            _ if list.grants() && is_in_project(scope) && is_locked() => {
                Some("the managed settings require the sandbox, so a project can't widen it")
            }
            _ => None,
        }
    }

    /// The path that an entry in a file of this scope stands for. Wildcards stay in it.
    pub fn path(self, entry: &str, scope: Scope) -> PathBuf {
        let places = self.policy.places();
        let base = if scope == Scope::User { &places.claude_dir } else { &places.project };
        normalize(&expand(&places.home, base, entry.trim_end_matches("/**")))
    }

    /// The paths of a list's entries in force.
    pub fn paths(self, list: List) -> impl Iterator<Item = PathBuf> {
        self.entries(list).map(move |(entry, file)| self.path(&entry.text, file.scope()))
    }

    /// The program that the managed settings name in place of `bwrap` or `socat`.
    pub fn program(self, name: &str) -> Option<&'p str> {
        let managed = self.policy.accepted_files().filter(|file| file.scope() == Scope::Managed);
        let mut programs = managed.flat_map(|file| &file.keys.sandbox.programs);
        programs.find(|(it, path)| *it == name && path.starts_with('/')).map(|(_, path)| path.as_str())
    }

    /// Whether a connection to the host is settled, one way or the other, without a prompt.
    pub fn is_listed(self, host: &str, port: u16) -> bool {
        self.listing(host, port).is_some()
    }

    /// What the lists and the `WebFetch` rules say to a connection from inside.
    pub fn reach(self, host: &str, port: u16) -> Verdict {
        let is_strict = || self.has(Switch::ManagedDomainsOnly) || self.has(Switch::StrictAllowlist);
        self.listing(host, port).unwrap_or_else(|| if is_strict() { Verdict::Deny } else { Verdict::Ask })
    }

    fn listing(self, host: &str, port: u16) -> Option<Verdict> {
        let is_in = |list| self.texts(list).any(|entry| names_host(entry, host, port));
        let rules = |verdict| self.policy.in_force().domain(verdict, host);
        let counts = |rule: &Rule| self.why_ignored(List::AllowedDomains, rule.source.scope).is_none();
        if is_in(List::DeniedDomains) || rules(Verdict::Deny).next().is_some() {
            return Some(Verdict::Deny);
        }
        (is_in(List::AllowedDomains) || rules(Verdict::Allow).any(counts)).then_some(Verdict::Allow)
    }
}

/// Whether an entry of a list of domains, such as `*.example.com:443`, takes in this host.
pub fn names_host(entry: &str, host: &str, port: u16) -> bool {
    let with_port = entry.rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?)));
    let (name, wanted) = with_port.unwrap_or((entry, port));
    wanted == port && DomainPattern::parse(&format!("domain:{name}")).is_some_and(|it| it.matches(host))
}

/// The host and port of a web address.
pub fn address(url: &str) -> Option<(String, u16)> {
    let parsed = url::Url::parse(url).ok().filter(|it| matches!(it.scheme(), "http" | "https"))?;
    Some((crate::host_of(url)?, parsed.port_or_known_default()?))
}
