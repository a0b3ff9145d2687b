//! A rule knows no folder, so it also admits the tasks of the same name elsewhere in the project.

use std::path::PathBuf;

use rayon::prelude::*;
use sayso_programs::Class;
use sayso_shell::Arg;
use sayso_tasks::files::file_name;
use sayso_tasks::{Files, subfolders};

use super::{Judgement, Tasks};

/// Manifests in these say nothing of how the project itself is built.
const ASIDE: &[&str] =
    &["example", "examples", "test", "tests", "testdata", "fixtures", "samples", "third_party"];
const MAX_PARTS: usize = 200;

pub(super) fn parts(files: &Files) -> Vec<PathBuf> {
    let folders = subfolders(files, &files.root).into_iter();
    folders.filter(|folder| !ASIDE.contains(&file_name(folder))).take(MAX_PARTS).collect()
}

impl Tasks<'_> {
    /// The root, its parts and the packages of its workspace.
    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        let root = &self.defined.files.root;
        let workspace = self.defined.workspace(root);
        let packages = workspace.iter().flat_map(|workspace| &workspace.packages).map(|(folder, _)| folder);
        let further = packages.filter(|folder| !self.parts.contains(folder));
        [root].into_iter().chain(&self.parts).chain(further).cloned().collect()
    }

    /// A task that these words call in some folder of the project, and that publishes or deletes more than output.
    pub fn grave_namesake(&self, words: &[Arg]) -> Option<Judgement> {
        let key = words.iter().map(Arg::to_string).collect::<Vec<_>>().join(" ");
        let is_grave =
            |task: &Judgement| matches!(task.class, Class::Publishes | Class::Deletes) && !task.only_cleans;
        let in_folder = |folder: PathBuf| self.call(words, &folder)?.judgement.filter(is_grave);
        let find = || self.folders().into_par_iter().find_map_first(in_folder);
        self.namesakes.get(&key).unwrap_or_else(|| self.namesakes.keep(key.clone(), find()))
    }
}
