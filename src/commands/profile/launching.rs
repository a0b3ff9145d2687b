//! `sayso profile run`.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context as _, Result};
use sayso_policy::install::Setup;
use sayso_policy::{Scope, SettingsFile, platform};
use sayso_profiles::{Lists, NORMAL, launch};

use super::Context;
use crate::commands::Outcome;
use crate::output;

impl Context {
    pub fn launch(self, name: &str, given: &[OsString]) -> Result<Outcome> {
        let rules = if name == NORMAL { Lists::default() } else { self.profiles.get(name)?.rules };
        let expanded = self.servers_for(&rules).expand(&rules);
        let arguments = launch::arguments(&expanded, &Setup::new(Scope::Flag)?, &self.places, given)?;
        let host = platform::find_program("claude").context("`claude` is not on PATH")?;

        let before = self.policy();
        let after = before.with_file(SettingsFile::parse(Scope::Flag, "", arguments[1].to_string_lossy()));
        match (before.hooks_disabled(Scope::Flag), after.hooks_disabled(Scope::Flag)) {
            (_, Some(why)) => output::warning(format_args!("the guard can't be passed along: {why}")),
            (Some(why), None) => output::warning(format_args!("{why}, but all hooks run in this session")),
            (None, None) => {}
        }
        let active = self.profiles.active_name()?;
        if active != NORMAL && active != name {
            output::warning(format_args!("{active} is active, and its rules hold in this session too"));
        }
        self.state_risks(name, &rules, after.is_guarded());

        // The session may last for days, and the store must not stay locked.
        drop(self);
        let status = platform::replace_process(Command::new(&host).args(arguments))
            .with_context(|| format!("can't start {}", host.display()))?;
        Ok(Outcome::Status(status))
    }
}
