//! A project's tasks, judged by what their bodies do. Nothing is run.
//!
//! Files are read when a call first needs them, so asking about one task costs little in a large project.

mod body;
pub(crate) mod files;
mod judge;
pub(crate) mod request;
pub(crate) mod sources;
mod syntax;
pub(crate) mod task;
#[cfg(test)]
mod tests;
pub(crate) mod workspace;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use sayso_engine::Session;
use sayso_programs::{Catalog, Class, Effect};
use sayso_shell::Arg;

use self::body::Body;
pub(crate) use self::body::runs_own_program;
use self::files::Files;
use self::judge::Judge;
use self::request::Request;
use self::sources::{Location, Runner};
use self::task::{Step, TaskList, shell_line};
use self::workspace::Workspace;

pub struct Tasks<'a> {
    session: Session<'a>,
    pub(crate) files: Files<'a>,
    lists: Memory<Location, Option<Arc<TaskList>>>,
    workspaces: Memory<PathBuf, Option<Arc<Workspace>>>,
    /// By text and folder. The folder is empty where it makes no difference.
    bodies: Memory<(String, PathBuf), Arc<Body>>,
}

/// A command that runs a task, or one of the project's shell scripts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskCall {
    /// How many of the command's words it takes to name the task.
    pub words: usize,
    /// Empty for the runner's default task.
    pub name: String,
    /// Further words go to a command whose job is settled, so a rule may end in a wildcard.
    pub takes_arguments: bool,
    /// `None` if the task's body can't be found.
    pub judgement: Option<Judgement>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    /// The gravest of what could be read, in the task or any that it reaches. Never [`Class::Unknown`].
    pub class: Class,
    /// The command of that class.
    pub cause: String,
    /// Where it deletes: it does so only in the project, on the way to other work.
    pub deletes_in_passing: bool,
    /// Where the task is defined, from the project's root.
    pub file: PathBuf,
    /// A part whose effect can't be told, such as a program that the catalog lacks.
    pub unread: Option<String>,
    /// A script in another language that it runs, in which nothing points beyond building.
    pub own_code: Option<String>,
}

impl<'a> Tasks<'a> {
    pub fn new(session: &Session<'a>) -> Self {
        Self {
            files: Files::new(session.disk, &session.places.project),
            session: session.clone(),
            lists: Memory::default(),
            workspaces: Memory::default(),
            bodies: Memory::default(),
        }
    }

    /// `None` if the command, started in `folder`, calls no task.
    pub fn call(&self, argv: &[Arg], folder: &Path) -> Option<TaskCall> {
        let mut judge = Judge::new(self);
        if let Some((script, words)) = body::shell_script(&self.files, argv, folder) {
            judge.shell(&shell_line(argv.iter().map(|arg| arg.literal().unwrap_or(task::UNKNOWN))), folder);
            let name = files::file_name(&script).to_owned();
            return Some(TaskCall {
                words,
                name,
                takes_arguments: false,
                judgement: Some(judge.finish(script)),
            });
        }
        let request = Request::parse(argv, folder)?;
        let found = judge.request(&request);
        let judgement = judge.finish(PathBuf::new());
        // One target that publishes settles it, whatever the others are.
        let judgement =
            (found || matches!(judgement.class, Class::Deletes | Class::Publishes)).then_some(judgement);
        if judgement.is_none() && request.may_be_other && !names_a_task(argv) {
            return None;
        }
        let takes_arguments = !request.many && request.names.len() == 1 && self.has_settled_job(&request);
        Some(TaskCall { words: request.words, name: request.names.join(" "), takes_arguments, judgement })
    }

    /// Not so for a script such as `"db": "prisma"`, whose arguments choose what it does.
    fn has_settled_job(&self, request: &Request) -> bool {
        let list = self.list(&request.location);
        let tasks = list.find(&request.names[0]).into_iter().map(|position| &list.tasks[position]);
        let mut texts = tasks.flat_map(|task| task.steps.iter().map(move |step| (step, &task.folder)));
        texts.all(|(step, folder)| {
            let Step::Main(text) = step else { return true };
            // No program has a subcommand of this name, and one that prints its operands must not get it.
            let [alone, with_word] = ["", " .env"].map(|word| {
                let mut judge = Judge::new(self);
                judge.shell(&format!("{text}{word}"), folder);
                judge.finish(PathBuf::new())
            });
            with_word.class <= alone.class && with_word.unread.is_none() && with_word.own_code.is_none()
        })
    }

    /// The tasks of the nearest folder that has a file for this runner. Make looks no further than its own.
    fn list(&self, location: &Location) -> Arc<TaskList> {
        let reach = if location.runner == Runner::Make { 1 } else { usize::MAX };
        let mut folders = self.files.upwards(&location.folder).take(reach);
        folders
            .find_map(|folder| self.list_in(&Location { folder: folder.to_owned(), ..location.clone() }))
            .unwrap_or_default()
    }

    /// `None` if the folder itself has no file for this runner.
    pub(crate) fn list_in(&self, location: &Location) -> Option<Arc<TaskList>> {
        let read = || location.read(&self.files).map(|tasks| Arc::new(TaskList::new(tasks)));
        self.lists.get(location).unwrap_or_else(|| self.lists.keep(location.clone(), read()))
    }

    /// The workspace that a folder belongs to.
    pub(crate) fn workspace(&self, folder: &Path) -> Option<Arc<Workspace>> {
        self.files.upwards(folder).map(Path::to_owned).find_map(|root| {
            let read = || self.workspaces.keep(root.clone(), Workspace::at(&self.files, &root).map(Arc::new));
            self.workspaces.get(&root).unwrap_or_else(read)
        })
    }

    fn body(&self, text: &str, folder: &Path) -> Arc<Body> {
        let (anywhere, here) = ((text.to_owned(), PathBuf::new()), (text.to_owned(), folder.to_owned()));
        self.bodies.get(&anywhere).or_else(|| self.bodies.get(&here)).unwrap_or_else(|| {
            let body = body::read(&self.session, &self.files, text, folder);
            self.bodies.keep(if body.is_portable { anywhere } else { here }, Arc::new(body))
        })
    }
}

/// Whether the catalog, too, takes the command for a task's call.
fn names_a_task(argv: &[Arg]) -> bool {
    Catalog::builtin().describe(argv).effects.iter().any(|effect| matches!(effect, Effect::Task { .. }))
}

/// Holds no lock while a value is made, since making one may need others.
struct Memory<K, V>(RwLock<HashMap<K, V>>);

impl<K, V> Default for Memory<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memory<K, V> {
    fn get(&self, key: &K) -> Option<V> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    fn keep(&self, key: K, value: V) -> V {
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(value).clone()
    }
}
