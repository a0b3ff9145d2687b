//! A project's tasks, judged by what their bodies do. Nothing is run.

mod body;
mod judge;
mod namesakes;
mod standing;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_engine::Session;
use sayso_engine::guard::OnDisk;
use sayso_programs::{Catalog, Class, Effect};
use sayso_shell::Arg;
use sayso_tasks::task::{self, TaskStep, shell_line};
use sayso_tasks::{Memory, Request, TaskFiles, files};

use self::body::Body;
pub(crate) use self::body::{only_loads_secrets, runs_own_program};
use self::judge::Judge;
pub use self::standing::Standing;

pub struct Tasks<'a> {
    session: Session<'a>,
    pub(crate) defined: TaskFiles<'a>,
    /// By text and folder. The folder is empty where it makes no difference.
    bodies: Memory<(String, PathBuf), Arc<Body>>,
    namesakes: Memory<String, Option<Judgement>>,
    /// The folders right below the root, such as `frontend` and `backend`.
    pub(crate) parts: Vec<PathBuf>,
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
    /// All that it deletes is what a build makes.
    pub only_cleans: bool,
    /// Where the task is defined, from the project's root.
    pub file: PathBuf,
    /// A part whose effect can't be told, such as a program that the catalog lacks.
    pub unread: Option<String>,
    /// A script in another language that it runs, in which nothing points beyond building.
    pub own_code: Option<String>,
}

impl<'a> Tasks<'a> {
    pub fn new(session: &Session<'a>) -> Self {
        let defined = TaskFiles::new(OnDisk(session.disk), &session.places.project);
        let parts = namesakes::parts(&defined.files);
        Self {
            defined,
            parts,
            session: session.clone(),
            bodies: Memory::default(),
            namesakes: Memory::default(),
        }
    }

    /// `None` if the command, started in `folder`, calls no task.
    pub fn call(&self, argv: &[Arg], folder: &Path) -> Option<TaskCall> {
        let mut judge = Judge::new(self);
        if let Some((script, words)) = body::shell_script(&self.defined.files, argv, folder) {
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
        let list = self.defined.list(&request.location);
        let tasks = list.find(&request.names[0]).into_iter().map(|position| &list.tasks[position]);
        let mut texts = tasks.flat_map(|task| task.steps.iter().map(move |step| (step, &task.folder)));
        texts.all(|(step, folder)| {
            let TaskStep::Main(text) = step else { return true };
            // No program has a subcommand of this name, and one that prints its operands must not get it.
            let [alone, with_word] = ["", " .env"].map(|word| {
                let mut judge = Judge::new(self);
                judge.shell(&format!("{text}{word}"), folder);
                judge.finish(PathBuf::new())
            });
            with_word.class <= alone.class && with_word.unread.is_none() && with_word.own_code.is_none()
        })
    }

    fn body(&self, text: &str, folder: &Path) -> Arc<Body> {
        let (anywhere, here) = ((text.to_owned(), PathBuf::new()), (text.to_owned(), folder.to_owned()));
        self.bodies.get(&anywhere).or_else(|| self.bodies.get(&here)).unwrap_or_else(|| {
            let body = body::read(&self.session, &self.defined.files, text, folder);
            self.bodies.keep(if body.is_portable { anywhere } else { here }, Arc::new(body))
        })
    }
}

/// Whether the catalog, too, takes the command for a task's call.
fn names_a_task(argv: &[Arg]) -> bool {
    Catalog::builtin().describe(argv).effects.iter().any(|effect| matches!(effect, Effect::Task { .. }))
}
