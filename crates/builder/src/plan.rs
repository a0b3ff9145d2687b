//! Changes to several files, which can be looked at and tried before any is made.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use sayso_policy::edit::{self, WriteError};
use sayso_policy::{
    Places, Policy, ReadError, SETTINGS_LIMIT, Scope, SettingsFile, Verdict, read_exact_text,
};

use crate::Proposal;

type Edit<'a> = Box<dyn Fn(&str) -> Result<String, Box<dyn std::error::Error>> + 'a>;

#[derive(Default)]
pub struct Plan<'a> {
    files: Vec<FileChange<'a>>,
}

pub struct FileChange<'a> {
    pub path: PathBuf,
    /// `None` unless it is a settings file.
    pub scope: Option<Scope>,
    pub old: String,
    pub new: String,
    edits: Vec<Edit<'a>>,
}

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("can't change {}: {cause}", path.display())]
    Edit { path: PathBuf, cause: String },
}

impl<'a> Plan<'a> {
    /// Adds an edit to those of a file. A file that does not exist is an empty text.
    pub fn edit<E: std::error::Error + 'static>(
        &mut self,
        path: &Path,
        scope: Option<Scope>,
        edit: impl Fn(&str) -> Result<String, E> + 'a,
    ) -> Result<(), PlanError> {
        if !self.files.iter().any(|file| file.path == path) {
            let old = read_exact_text(path, SETTINGS_LIMIT);
            let old = old.or_else(|error| if error.is_missing() { Ok(String::new()) } else { Err(error) })?;
            self.files.push(FileChange {
                path: path.to_owned(),
                scope,
                new: old.clone(),
                old,
                edits: Vec::new(),
            });
        }
        let Some(file) = self.files.iter_mut().find(|file| file.path == path) else { return Ok(()) };
        file.edits.push(Box::new(move |text| Ok(edit(text)?)));
        file.new = file.edited(&file.old)?;
        Ok(())
    }

    pub fn add_rules(&mut self, places: &Places, proposal: &Proposal) -> Result<(), PlanError> {
        for scope in [Scope::Project, Scope::Local, Scope::User] {
            for verdict in Verdict::ALL {
                let rules: Vec<String> =
                    proposal.list(scope, verdict).into_iter().map(str::to_owned).collect();
                if !rules.is_empty() {
                    self.edit(&places.file(scope), Some(scope), move |text| {
                        edit::add_rules(text, verdict, &rules)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// The host has git ignore the local settings when it makes them, so whoever makes them first must.
    pub fn keep_local_file_out_of_git(&mut self, places: &Places) -> Result<(), PlanError> {
        const PATTERN: &str = "**/.claude/settings.local.json";
        let makes_it = self.changes().any(|file| file.path == places.local_file && file.old.is_empty());
        let Some(info) = places
            .repository
            .as_ref()
            .map(|root| root.join(".git/info"))
            .filter(|info| makes_it && info.is_dir())
        else {
            return Ok(());
        };
        self.edit(&info.join("exclude"), None, |text| {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            Ok::<_, Infallible>(if text.contains(PATTERN) {
                text.to_owned()
            } else {
                format!("{text}{gap}{PATTERN}\n")
            })
        })
    }

    pub fn changes(&self) -> impl Iterator<Item = &FileChange<'a>> {
        self.files.iter().filter(|file| file.old != file.new)
    }

    /// The policy as it will be.
    pub fn policy(&self, now: &Policy) -> Policy {
        let settings = self
            .files
            .iter()
            .filter_map(|file| Some(SettingsFile::parse(file.scope?, &file.path, &file.new)));
        settings.fold(now.clone(), |policy, file| policy.with_file(file))
    }

    /// Changes all of the files or none. Each is edited afresh, so that what was saved to it meanwhile stays.
    pub fn apply(&self) -> Result<(), PlanError> {
        let files: Vec<&FileChange> = self.changes().collect();
        let paths: Vec<&Path> = files.iter().map(|file| &*file.path).collect();
        edit::update_all(&paths, |at, text| files[at].edited(text)).map(drop)
    }
}

impl FileChange<'_> {
    fn edited(&self, text: &str) -> Result<String, PlanError> {
        let refusal = |cause| PlanError::Edit { path: self.path.clone(), cause };
        // Rules in a file that the host drops would only seem to hold.
        let file = self
            .scope
            .filter(|_| !text.trim().is_empty())
            .map(|scope| SettingsFile::parse(scope, &self.path, text));
        if let Some(flaw) = file.and_then(|file| file.flaw) {
            return Err(refusal(format!(
                "line {}: {}, so Claude Code ignores the whole file",
                flaw.line, flaw.cause
            )));
        }
        let edited = self.edits.iter().try_fold(text.to_owned(), |text, edit| edit(&text));
        edited.map_err(|error| refusal(error.to_string()))
    }
}
