//! The user's own file: catalog entries and exceptions. A project has no such file.

use std::path::{Path, PathBuf};

use sayso_programs::Catalog;
use sayso_rules::{CommandPattern, Rule, Scope};
use serde::Deserialize;

/// In an exception, this stands for the ask about code that can't be read.
const HIDDEN_CODE: &str = "hidden-code";

#[derive(Debug, Default)]
pub struct Config {
    pub catalog: Catalog,
    /// The running program, which the guard protects like its other files.
    pub binary: Option<PathBuf>,
    /// The agent's flags are not known, so none of the allow rules is sure to be in force.
    pub doubts_allow_rules: bool,
    exceptions: Vec<Exception>,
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
    #[serde(default)]
    exceptions: Vec<Exception>,
    programs: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    rule: String,
    command: NarrowCommand,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct NarrowCommand(CommandPattern);

impl TryFrom<String> for NarrowCommand {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let pattern = CommandPattern::parse(text.trim());
        let names_program = pattern.first_word().is_some_and(|word| !word.is_empty());
        names_program
            .then_some(Self(pattern))
            .ok_or("an exception's command must start with a program's name")
    }
}

impl Config {
    pub const fn builtin() -> Self {
        Self { catalog: Catalog::builtin(), binary: None, doubts_allow_rules: false, exceptions: Vec::new() }
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let file: File = toml::from_str(text).map_err(|error| ConfigError::Invalid {
            path: path.into(),
            line: 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count(),
            cause: error.message().into(),
        })?;
        let catalog = match file.programs {
            Some(_) => Catalog::with_entries_under(text, "programs")
                .map_err(|cause| ConfigError::Entry { path: path.into(), cause })?,
            None => Catalog::builtin(),
        };
        Ok(Self { catalog, exceptions: file.exceptions, ..Self::builtin() })
    }

    pub(crate) fn excepts(&self, rule: &Rule, command: &str) -> bool {
        rule.source.scope != Scope::Managed && self.lists(&rule.text, command)
    }

    pub(crate) fn excepts_hidden_code(&self, rule: &Rule, command: &str) -> bool {
        self.excepts(rule, command)
            || (rule.source.scope != Scope::Managed && self.lists(HIDDEN_CODE, command))
    }

    fn lists(&self, rule: &str, command: &str) -> bool {
        self.exceptions
            .iter()
            .any(|exception| exception.rule.trim() == rule && exception.command.0.matches(command))
    }
}
