//! The user's own file: catalog entries, exceptions and the log's switch. A project has no such file.

pub mod edit;
mod exception;

use std::path::{Path, PathBuf};

use sayso_programs::Catalog;
use sayso_rules::{Rule, Scope};
use serde::Deserialize;

pub use self::exception::{Exception, HIDDEN_CODE};

#[derive(Debug)]
pub struct Config {
    pub catalog: Catalog,
    /// The running program, which the guard protects like its other files.
    pub binary: Option<PathBuf>,
    /// The agent's flags are not known, so none of the allow rules is sure to be in force.
    pub doubts_allow_rules: bool,
    /// The user has lifted the guard's asks and safeguards for a while.
    pub is_paused: bool,
    pub logs: bool,
    /// Each of them holds. Whoever loads the file leaves out those of other projects.
    pub exceptions: Vec<Exception>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{}:{line}: {cause}", path.display())]
    Invalid { path: PathBuf, line: usize, cause: String },
    #[error("{}: {cause}", path.display())]
    Entry { path: PathBuf, cause: sayso_programs::EntryError },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    log: Option<bool>,
    #[serde(default)]
    exceptions: Vec<toml::Spanned<Exception>>,
    programs: Option<serde::de::IgnoredAny>,
}

impl Default for Config {
    fn default() -> Self {
        Self::builtin()
    }
}

impl Config {
    pub const fn builtin() -> Self {
        Self {
            catalog: Catalog::builtin(),
            binary: None,
            doubts_allow_rules: false,
            is_paused: false,
            logs: true,
            exceptions: Vec::new(),
        }
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let file: File = toml::from_str(text).map_err(|error| invalid(path, text, &error))?;
        let catalog = match file.programs {
            Some(_) => Catalog::with_entries_under(text, "programs")
                .map_err(|cause| ConfigError::Entry { path: path.into(), cause })?,
            None => Catalog::builtin(),
        };
        let (mut line, mut counted) = (1, 0);
        let placed = file.exceptions.into_iter().map(|exception| {
            let start = exception.span().start.max(counted);
            line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            exception.into_inner().at_line(line)
        });
        Ok(Self { catalog, logs: file.log.unwrap_or(true), exceptions: placed.collect(), ..Self::builtin() })
    }

    /// The exceptions to a rule. A managed one has none.
    pub(crate) fn exceptions_to<'c>(&'c self, rule: &'c Rule) -> impl Iterator<Item = &'c Exception> {
        self.exceptions_named(&rule.text).filter(|_| rule.source.scope != Scope::Managed)
    }

    pub(crate) fn exceptions_named<'c>(&'c self, name: &'c str) -> impl Iterator<Item = &'c Exception> {
        self.exceptions.iter().filter(move |exception| exception.rule == name)
    }

    pub(crate) fn excepts_hidden_code(&self, rule: &Rule, command: &str) -> bool {
        let mut exceptions = self.exceptions_to(rule).chain(self.exceptions_named(HIDDEN_CODE));
        rule.source.scope != Scope::Managed && exceptions.any(|exception| exception.covers_text(command))
    }
}

fn invalid(path: &Path, text: &str, error: &toml::de::Error) -> ConfigError {
    let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
    ConfigError::Invalid { path: path.into(), line, cause: error.message().into() }
}
