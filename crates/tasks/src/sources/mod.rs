//! One reader for each kind of task file. None of them runs anything.

mod cargo;
mod composer;
mod just;
mod just_lines;
mod make;
mod make_variables;
mod mise;
mod node;
mod python;
mod rake;
mod taskfile;
mod tox;

use std::path::{Path, PathBuf};

use crate::files::Files;
use crate::task::Task;

/// How deep task files may include one another, and variables refer to one another.
const MAX_NESTING: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runner {
    Node,
    Deno,
    Make,
    Just,
    Task,
    Mise,
    Cargo,
    Composer,
    Rake,
    Tox,
    Poe,
    Pdm,
}

/// What decides which tasks a runner knows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub runner: Runner,
    pub folder: PathBuf,
    /// `make -f FILE`.
    pub file: Option<PathBuf>,
    /// `make NAME=VALUE`.
    pub variables: Vec<(String, String)>,
}

impl Location {
    pub fn new(runner: Runner, folder: &Path) -> Self {
        Self { runner, folder: folder.to_owned(), file: None, variables: Vec::new() }
    }

    /// `None` if the folder has no file for this runner.
    pub fn read(&self, files: &Files) -> Option<Vec<Task>> {
        let folder = &self.folder;
        match self.runner {
            Runner::Node => node::package(files, folder),
            Runner::Deno => node::deno(files, folder),
            Runner::Make => make::read(files, self),
            Runner::Just => just::read(files, folder),
            Runner::Task => taskfile::read(files, folder),
            Runner::Mise => mise::read(files, folder),
            Runner::Cargo => cargo::read(files, folder),
            Runner::Composer => composer::read(files, folder),
            Runner::Rake => rake::read(files, folder),
            Runner::Tox => tox::read(files, folder),
            Runner::Poe => python::read(files, folder, "/tool/poe/tasks"),
            Runner::Pdm => python::read(files, folder, "/tool/pdm/scripts"),
        }
    }
}
