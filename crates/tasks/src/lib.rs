//! Reads the tasks of `package.json`, Makefiles, justfiles and the like. Nothing is run, and nothing is judged.
//!
//! A file is read when a call first needs it, so asking about one task costs little in a large project.

#![forbid(unsafe_code)]

pub mod files;
mod memory;
mod request;
mod sources;
pub mod task;
mod walk;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_shell::Arg;

pub use self::files::{Files, Tree};
pub use self::memory::Memory;
pub use self::request::{Request, is_subcommand};
pub use self::sources::{Location, Runner};
use self::task::TaskList;
pub use self::walk::{Line, Walk};
pub use self::workspace::{Workspace, subfolders};

/// The task files of one project.
pub struct TaskFiles<'a> {
    pub files: Files<'a>,
    lists: Memory<Location, Option<Arc<TaskList>>>,
    workspaces: Memory<PathBuf, Option<Arc<Workspace>>>,
}

impl<'a> TaskFiles<'a> {
    /// No file above `root` is looked for.
    pub fn new(tree: impl Tree + 'a, root: &Path) -> Self {
        Self { files: Files::new(tree, root), lists: Memory::default(), workspaces: Memory::default() }
    }

    /// What a command such as `npm run db:reset`, started in `folder`, has its runner do: the lines of the task,
    /// its hooks and its prerequisites. Empty if it names no task that can be found.
    pub fn lines(&self, argv: &[Arg], folder: &Path) -> Vec<Line> {
        let mut walk = Walk::new(self);
        if let Some(request) = Request::parse(argv, folder) {
            walk.request(&request);
        }
        walk.collect()
    }

    /// The tasks of the nearest folder that has a file for this runner. Make looks no further than its own.
    pub fn list(&self, location: &Location) -> Arc<TaskList> {
        let reach = if location.runner == Runner::Make { 1 } else { usize::MAX };
        let mut folders = self.files.upwards(&location.folder).take(reach);
        folders
            .find_map(|folder| self.list_in(&Location { folder: folder.to_owned(), ..location.clone() }))
            .unwrap_or_default()
    }

    /// `None` if the folder itself has no file for this runner.
    pub fn list_in(&self, location: &Location) -> Option<Arc<TaskList>> {
        let read = || location.read(&self.files).map(|tasks| Arc::new(TaskList::new(tasks)));
        self.lists.get(location).unwrap_or_else(|| self.lists.keep(location.clone(), read()))
    }

    /// The workspace that a folder belongs to.
    pub fn workspace(&self, folder: &Path) -> Option<Arc<Workspace>> {
        self.files.upwards(folder).map(Path::to_owned).find_map(|root| {
            let read = || self.workspaces.keep(root.clone(), Workspace::at(&self.files, &root).map(Arc::new));
            self.workspaces.get(&root).unwrap_or_else(read)
        })
    }
}
