//! What lies at a path and exists nowhere else.

use std::path::{Path, PathBuf};

use sayso_git::{Other, OtherKind, Repository};

use super::worth::{self, is_disposable_file, is_disposable_folder, is_precious};
use crate::FileKind;
use crate::safeguards::Danger;
use crate::safeguards::scene::{Shared, file_name, is_among};

/// Counting ends here.
const MAX_FILES: usize = 1_000;
/// How far an ignored folder is searched for secrets and databases.
const IGNORED_DEPTH: usize = 3;
const STASH: &str = "Run `git stash push -u -- PATH` first";
/// The parts of `.git` that can't be made again.
const HISTORY: &str = "objects refs logs modules worktrees HEAD packed-refs index config";

/// From the least to the most grave. The gravest gives the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Why {
    Untracked,
    Changed,
    /// Ignored, or in no repository.
    Unversioned,
    /// The path is a `.git`.
    History,
}

#[derive(Default)]
pub struct Unsaved {
    pub files: Vec<(Why, PathBuf)>,
    /// A repository could not be read, or a limit was reached.
    pub is_incomplete: bool,
}

impl Unsaved {
    pub fn at(shared: &Shared, path: &Path) -> Self {
        let mut unsaved = Self::default();
        let context = shared.context;
        let Some(FileKind::File | FileKind::Directory) = context.disk.kind(path) else { return unsaved };
        if shared.is_scratch(path) {
            return unsaved;
        }
        if let Some(git) = path.ancestors().find(|folder| file_name(folder) == ".git") {
            let part = path.strip_prefix(git).ok().and_then(|inside| inside.iter().next());
            let is_history = part.is_none_or(|part| is_among(HISTORY, &part.to_string_lossy()));
            if is_history && !file_name(path).ends_with(".lock") && !is_disposable(shared, git) {
                unsaved.add(shared, Why::History, git);
            }
        } else if context.project.starts_with(path) && path != context.project
            || context.home.starts_with(path)
        {
            // There is no need to search so much.
            unsaved.files.push((Why::Unversioned, path.into()));
        } else {
            unsaved.search(shared, path);
        }
        unsaved
    }

    pub fn is_full(&self) -> bool {
        self.files.len() >= MAX_FILES
    }

    pub fn of_changes(changed: sayso_git::Result<Vec<PathBuf>>) -> Self {
        let mut unsaved = Self::default();
        unsaved.add_changes(changed);
        unsaved
    }

    pub fn add_changes(&mut self, changed: sayso_git::Result<Vec<PathBuf>>) {
        self.is_incomplete |= changed.is_err();
        // A lock file is written anew by its package manager.
        let edited = changed.into_iter().flatten().filter(|path| !is_disposable_file(path));
        self.files.extend(edited.map(|path| (Why::Changed, path)));
    }

    fn add(&mut self, shared: &Shared, why: Why, path: &Path) {
        let is_empty = || shared.context.disk.read(path, 0).is_some();
        if !is_empty() && !shared.context.conversation.is_some_and(|past| past.made(path)) {
            self.files.push((why, path.into()));
        }
    }

    fn search(&mut self, shared: &Shared, path: &Path) {
        let Some(repository) = shared.repository(path) else { return self.search_folder(shared, path, None) };
        self.add_changes(repository.modified(path));
        match repository.others(path) {
            Ok(others) => others.iter().for_each(|other| self.add_other(shared, other)),
            Err(_) => self.is_incomplete = true,
        }
        if path == repository.root()
            && repository.store().starts_with(path)
            && has_own_history(shared, &*repository)
        {
            self.add(shared, Why::History, repository.store());
        }
    }

    pub fn add_other(&mut self, shared: &Shared, other: &Other) {
        let path = &other.path;
        if self.is_full() || is_disposable(shared, path) {
            return;
        }
        // A home folder that is a repository ignores nearly all of the user's files.
        let is_projects = || shared.repository(path).is_some_and(|git| git.root() != shared.context.home);
        match other.kind {
            OtherKind::Repository => self.search(shared, path),
            OtherKind::Folder => self.search_folder(shared, path, is_projects().then_some(IGNORED_DEPTH)),
            OtherKind::File if shared.context.disk.kind(path) != Some(FileKind::File) => {}
            OtherKind::File if !other.is_ignored => self.add(shared, Why::Untracked, path),
            OtherKind::File if is_precious(path) || !is_projects() => {
                self.add(shared, Why::Unversioned, path)
            }
            OtherKind::File => {}
        }
    }

    /// With a depth the folder is an ignored one, in which only secrets and databases count.
    fn search_folder(&mut self, shared: &Shared, path: &Path, depth: Option<usize>) {
        if self.is_full() || is_disposable(shared, path) {
            return;
        }
        match shared.context.disk.kind(path) {
            Some(FileKind::File) if depth.is_none() || is_precious(path) => {
                self.add(shared, Why::Unversioned, path)
            }
            Some(FileKind::Directory) if depth != Some(0) => {
                let entries = shared.budget.read_dir(shared.context.disk, path);
                self.is_incomplete |= entries.is_none();
                for (name, kind) in entries.into_iter().flatten() {
                    let inner = path.join(name);
                    let is_repository = || shared.repository(&inner).is_some_and(|git| git.root() == inner);
                    match kind {
                        FileKind::File if depth.is_some() && !is_precious(&inner) => {}
                        FileKind::Directory if is_repository() && !is_disposable(shared, &inner) => {
                            self.search(shared, &inner)
                        }
                        _ => self.search_folder(shared, &inner, depth.map(|depth| depth - 1)),
                    }
                }
            }
            _ => {}
        }
    }

    /// `None` if nothing would be lost. `verb` is what becomes of the files.
    pub fn danger(mut self, shared: &Shared, verb: &'static str) -> Option<Danger> {
        self.files.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        self.files.dedup();
        let Some((why, first)) = self.files.first() else {
            let unknown = super::danger(verb).to("files of which sayso can't tell whether they are saved");
            return self.is_incomplete.then(|| unknown.unsaid());
        };
        let name = shared.context.shorten(first);
        let files = match self.files.len() - 1 {
            0 => name.clone(),
            1 => format!("{name} and 1 more file"),
            more if more + 1 < MAX_FILES => format!("{name} and {more} more files"),
            _ => format!("{name} and many more files"),
        };
        let danger = super::danger(verb);
        Some(match why {
            Why::History => danger.to(format!("the repository's history in {name}")),
            Why::Unversioned => danger.to(format!("{files}, of which git has no copy")),
            Why::Changed => danger.to(format!("uncommitted changes in {files}")).instead(STASH),
            Why::Untracked => danger.to(format!("{files}, which git does not track")).instead(STASH),
        })
    }
}

/// Whether removing the repository loses commits or stashes. That of the project always counts.
fn has_own_history(shared: &Shared, repository: &dyn Repository) -> bool {
    let unpushed = repository.references().and_then(|mut names| {
        names.retain(|name| name.starts_with("refs/heads/") || name == "refs/stash");
        repository.commits_only_in(&names, None)
    });
    shared.context.project.starts_with(repository.root()) || unpushed != Ok(0)
}

/// By its name, or that of a folder around it in which git tracks nothing.
pub fn is_disposable(shared: &Shared, path: &Path) -> bool {
    let context = shared.context;
    let is_output = |folder: &Path| {
        is_disposable_folder(&file_name(folder))
            && (folder != path || context.disk.kind(path) != Some(FileKind::File))
            && folder
                .parent()
                .and_then(|parent| shared.repository(parent))
                .is_none_or(|git| git.tracks_any(folder) == Ok(false))
    };
    // The project may itself lie in a folder called `build`.
    let mut folders = path
        .ancestors()
        .take_while(|folder| !context.project.starts_with(folder) && !context.home.starts_with(folder));
    is_disposable_file(path) && !shared.is_folder(path)
        || path.strip_prefix(context.home).is_ok_and(worth::is_disposable_in_home)
        || folders.any(is_output)
}
