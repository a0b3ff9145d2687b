//! Whether the guard is installed, where, and whether the host will run it.

use std::path::Path;

use crate::{Hook, Policy, Scope, SettingsFile};

impl Hook {
    /// If this runs `sayso hook`: the program, then what follows `hook`.
    pub fn guard_arguments(&self) -> Option<(String, Vec<String>)> {
        let words = match &self.args {
            Some(args) => [std::slice::from_ref(&self.command), args].concat(),
            None => shlex::split(&self.command)?,
        };
        let is_sayso = |word: &str| {
            Path::new(word).file_name().is_some_and(|name| name.to_string_lossy().starts_with("sayso"))
        };
        let leads_to_command = |word: &str| {
            matches!(word, "exec" | "env" | "then") || word.ends_with([';', '&', '|']) || word.contains('=')
        };
        let at = (0..words.len().checked_sub(1)?).find(|&at| {
            is_sayso(&words[at]) && words[at + 1] == "hook" && (at == 0 || leads_to_command(&words[at - 1]))
        })?;
        Some((words[at].clone(), words[at + 2..].to_vec()))
    }
}

/// A place where the guard is set to run before tool calls.
#[derive(Clone, Debug)]
pub struct Installation<'p> {
    pub file: &'p SettingsFile,
    /// `None` if the file enables the sayso plugin instead.
    pub hook: Option<&'p Hook>,
    /// As written: a path, or a name to look up on `PATH`.
    pub program: String,
    pub observing: bool,
    pub log: Option<String>,
    /// Why the host will not run it.
    pub disabled: Option<Disabled<'p>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Disabled<'p> {
    DroppedFile,
    /// By `disableAllHooks` in this file.
    AllHooks(&'p SettingsFile),
    /// By `allowManagedHooksOnly` in this file.
    ManagedOnly(&'p SettingsFile),
}

impl std::fmt::Display for Disabled<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::DroppedFile => out.write_str("Claude Code drops the file that holds it"),
            Self::AllHooks(file) => write!(out, "{} sets `disableAllHooks`", file.source),
            Self::ManagedOnly(file) => write!(out, "{} sets `allowManagedHooksOnly`", file.source),
        }
    }
}

impl Policy {
    /// Every place where the guard is installed, whether it will run or not.
    pub fn guard_installations(&self) -> Vec<Installation<'_>> {
        let disabled = |file: &'_ SettingsFile| {
            if file.is_dropped() || file.keys.hooks_are_refused {
                Some(Disabled::DroppedFile)
            } else {
                self.hooks_disabled(file.scope())
            }
        };
        let hooks = self.hooks().filter(|(_, hook)| hook.event == "PreToolUse").filter_map(|(file, hook)| {
            let (program, args) = hook.guard_arguments()?;
            let observing = args.iter().any(|arg| arg == "--observe");
            let log = args.iter().skip_while(|&arg| arg != "--log").nth(1).cloned();
            Some(Installation { file, hook: Some(hook), program, observing, log, disabled: disabled(file) })
        });
        let enabled = self.setting(|keys| {
            keys.enabled_plugins.iter().rfind(|(name, _)| name.starts_with("sayso@")).map(|&(_, on)| on)
        });
        let plugin = enabled.filter(|&(on, _)| on).map(|(_, file)| {
            // A plugin that managed settings enable is exempt only from `allowManagedHooksOnly`.
            let disabled = self.all_hooks_disabled(Scope::User).or(disabled(file));
            Installation {
                file,
                hook: None,
                program: "sayso".to_owned(),
                observing: false,
                log: None,
                disabled,
            }
        });
        hooks.chain(plugin).collect()
    }

    /// Why the host runs no hook of a scope.
    pub fn hooks_disabled(&self, scope: Scope) -> Option<Disabled<'_>> {
        let managed_only = self.setting(|keys| keys.managed_hooks_only);
        let managed_only = managed_only
            .filter(|&(on, file)| on && file.scope() == Scope::Managed && scope != Scope::Managed);
        self.all_hooks_disabled(scope).or(managed_only.map(|(_, file)| Disabled::ManagedOnly(file)))
    }

    fn all_hooks_disabled(&self, scope: Scope) -> Option<Disabled<'_>> {
        let (on, file) = self.setting(|keys| keys.disable_all_hooks)?;
        (on && (scope != Scope::Managed || file.scope() == Scope::Managed))
            .then_some(Disabled::AllHooks(file))
    }
}
