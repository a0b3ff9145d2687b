//! The flags that say which settings to read, shared by every command that decides or audits.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use sayso_policy::{Mode, Places, Policy, Scope, SettingsFile, Source, Sources, Trust, Verdict, defect};

use crate::output;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Settings")]
pub struct SourceArgs {
    /// The folder in which Claude Code starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The user's settings, in place of ~/.claude/settings.json
    #[arg(long, value_name = "FILE|none")]
    pub user: Option<PathBuf>,
    /// The local settings, in place of .claude/settings.local.json
    #[arg(long, value_name = "FILE|none")]
    pub local: Option<PathBuf>,
    /// The managed settings, in place of the system's
    #[arg(long, value_name = "FILE|none")]
    pub managed: Option<PathBuf>,
    /// Settings to add on top, as Claude Code's --settings does
    #[arg(long, value_name = "FILE|JSON")]
    pub settings: Vec<String>,
    /// An allow rule to add
    #[arg(long, value_name = "RULE")]
    pub allow_tool: Vec<String>,
    /// A deny rule to add
    #[arg(long, value_name = "RULE")]
    pub deny_tool: Vec<String>,
    /// Take the project as not yet trusted
    #[arg(long)]
    pub untrusted: bool,
    /// default (or manual), acceptEdits, plan, auto, dontAsk or bypassPermissions [default: the settings' own]
    #[arg(long)]
    pub mode: Option<Mode>,
}

impl SourceArgs {
    /// Loads every source, and warns on stderr of each file that the host drops or does not read.
    pub fn load(&self) -> anyhow::Result<Policy> {
        Ok(load_and_warn(&self.sources()?))
    }

    /// What the host reads, as the flags change it.
    pub fn sources(&self) -> anyhow::Result<Sources> {
        self.apply(Sources::trusted(&Places::discover(self.project.as_deref())?))
    }

    /// The project's shared file alone, and what the flags add: the same on every machine.
    pub fn shared_sources(&self) -> anyhow::Result<Sources> {
        let all = Sources::trusted(&Places::discover(self.project.as_deref())?);
        self.apply(Sources { managed: None, local: Vec::new(), user: None, ..all })
    }

    /// `--mode`, else the settings' `defaultMode`; the default mode if the settings forbid that one.
    pub fn mode(&self, policy: &Policy) -> Mode {
        self.mode.or(policy.default_mode()).filter(|&mode| !policy.disables(mode)).unwrap_or_default()
    }

    fn apply(&self, mut sources: Sources) -> anyhow::Result<Sources> {
        if let Some(file) = &self.user {
            sources.user = named_file(file)?;
        }
        if let Some(file) = &self.local {
            sources.local = Vec::from_iter(named_file(file)?);
        }
        if let Some(file) = &self.managed {
            sources.managed = named_file(file)?;
        }
        for settings in self.settings.iter().rev() {
            sources.flags.extend(if settings.trim_start().starts_with('{') {
                Some(SettingsFile::from_source(Source { scope: Scope::Flag, path: None }, settings.clone()))
            } else {
                named_file(Path::new(settings))?.and_then(|path| SettingsFile::load(Scope::Flag, &path))
            });
        }
        let allowed = self.allow_tool.iter().map(|rule| (Verdict::Allow, rule));
        let rules: Vec<_> = allowed.chain(self.deny_tool.iter().map(|rule| (Verdict::Deny, rule))).collect();
        for &(verdict, rule) in &rules {
            if let Some(defect) = defect(rule, verdict) {
                output::warning(format_args!("{rule} does nothing: {defect}"));
            }
        }
        sources.flags.extend((!rules.is_empty()).then(|| SettingsFile::from_rules(rules)));
        if self.untrusted {
            sources.trust = Trust::Untrusted;
        }
        Ok(sources)
    }
}

#[derive(clap::Args)]
pub struct GuardArgs {
    /// Give the outcome with the guard, even where it is not installed
    #[arg(long, overrides_with = "no_guard")]
    guard: bool,
    /// Give only Claude Code's own decision
    #[arg(long)]
    no_guard: bool,
}

impl GuardArgs {
    pub fn choice(&self) -> Option<bool> {
        (self.guard || self.no_guard).then_some(self.guard)
    }
}

pub fn load_and_warn(sources: &Sources) -> Policy {
    let policy = Policy::load(sources);
    policy.files().iter().filter_map(SettingsFile::warning).for_each(output::warning);
    warn_of_unread(&policy);
    policy
}

/// Git finds its root from any folder and Claude Code does not, so a run from a subfolder gets a hint too.
pub fn warn_of_unread(policy: &Policy) {
    policy.unread_notes().for_each(output::warning);
    if let Some(folder) = policy.places().configured_parent() {
        let folder = policy.places().shorten(folder);
        output::remark(format_args!("If you start Claude Code in {folder}, add --project {folder}"));
    }
}

/// A file that the user names must exist, or a slip would pass for a file without rules.
fn named_file(path: &Path) -> anyhow::Result<Option<PathBuf>> {
    if path.as_os_str().eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    ensure!(path.exists(), "{}: no such file (`none` leaves a source out)", path.display());
    ensure!(path.is_file(), "{}: not a regular file", path.display());
    Ok(Some(sayso_policy::normalize(&std::path::absolute(path)?)))
}
