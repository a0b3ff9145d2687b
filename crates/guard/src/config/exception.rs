//! An exception: this rule, or this safeguard, does not stop these commands.

use std::path::PathBuf;

use sayso_rules::CommandPattern;
use serde::{Deserialize, Deserializer};

use crate::search::{Analysis, Run};

/// In place of a rule, this stands for the ask about code that can't be read.
pub const HIDDEN_CODE: &str = "hidden-code";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// A rule as its settings file spells it, a safeguard's name, or [`HIDDEN_CODE`].
    #[serde(deserialize_with = "trimmed")]
    pub rule: String,
    command: NarrowCommand,
    /// Of the commands that match, it covers those that the catalog knows to only read.
    #[serde(default)]
    pub only_reads: bool,
    /// It holds in this folder and below. Without one it holds everywhere.
    pub project: Option<PathBuf>,
    /// From 1; 0 if it is in no file.
    #[serde(skip)]
    pub line: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct NarrowCommand(String, CommandPattern);

impl TryFrom<String> for NarrowCommand {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let pattern = CommandPattern::parse(text.trim());
        let names_program = pattern.first_word().is_some_and(|word| !word.is_empty());
        names_program
            .then(|| Self(text.trim().into(), pattern))
            .ok_or("an exception's command must start with a program's name")
    }
}

fn trimmed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(String::deserialize(deserializer)?.trim().into())
}

impl Exception {
    /// `command` is a Bash rule's content.
    pub fn new(rule: &str, command: &str) -> Result<Self, &'static str> {
        let command = command.to_owned().try_into()?;
        Ok(Self { rule: rule.trim().into(), command, only_reads: false, project: None, line: 0 })
    }

    pub(super) fn at_line(self, line: usize) -> Self {
        Self { line, ..self }
    }

    pub fn command(&self) -> &str {
        &self.command.0
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.command.1.matches(text)
    }

    /// For a text that is no one command, and so is not known to only read.
    pub(crate) fn covers_text(&self, text: &str) -> bool {
        !self.only_reads && self.matches(text)
    }

    /// Whether it covers this run, or one that starts it.
    pub(crate) fn covers_run(
        &self,
        catalog: &sayso_programs::Catalog,
        analysis: &Analysis,
        index: usize,
    ) -> bool {
        let run = &analysis.runs[index];
        if self.only_reads {
            return run.invocation.reads_only()
                && crate::stops::spellings(catalog, run).iter().any(|text| self.matches(text));
        }
        let parent = |run: &&Run| Some(&analysis.runs[run.parent?]);
        std::iter::successors(Some(run), parent).any(|run| self.matches(&run.text()))
    }
}

/// Wherever they are written.
impl PartialEq for Exception {
    fn eq(&self, other: &Self) -> bool {
        (&self.rule, &self.command.1, self.only_reads, &self.project)
            == (&other.rule, &other.command.1, other.only_reads, &other.project)
    }
}
