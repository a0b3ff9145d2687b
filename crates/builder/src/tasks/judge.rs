//! Follows a task through its hooks, its dependencies and the tasks that it calls.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_policy::secrets;
use sayso_programs::Class;
use sayso_shell::Arg;

use super::body::Act;
use super::request::Request;
use super::sources::{Location, Runner};
use super::task::{Step, TaskList, UNKNOWN, shell_line};
use super::{Judgement, Tasks};

/// A task that reaches more tasks than this is not read to its end.
const MAX_REACHED: usize = 50_000;

type Reached = (Arc<TaskList>, usize, String);

pub(super) struct Judge<'t, 'a> {
    tasks: &'t Tasks<'a>,
    /// A list, a task in it, and the arguments that the task is given.
    pending: Vec<Reached>,
    seen: HashSet<(*const TaskList, usize, String)>,
    judgement: Judgement,
    builds: bool,
    /// The gravest deletion of files, which is weighed once it is known what else the task does.
    deletion: Option<(Act, String)>,
}

impl<'t, 'a> Judge<'t, 'a> {
    pub fn new(tasks: &'t Tasks<'a>) -> Self {
        let judgement = Judgement { class: Class::Reads, ..Judgement::default() };
        Self { tasks, pending: Vec::new(), seen: HashSet::new(), judgement, builds: false, deletion: None }
    }

    /// Queues the tasks that a request names. False if one of them can't be found.
    pub fn request(&mut self, request: &Request) -> bool {
        let (mut names, mut locations) = (request.names.clone(), vec![request.location.clone()]);
        if !request.packages.is_empty()
            && let Some(workspace) = self.tasks.workspace(&request.location.folder)
        {
            let folders = workspace.select(&request.packages, &request.location.folder);
            locations = folders.iter().map(|folder| Location::new(Runner::Node, folder)).collect();
            if request.many {
                names = workspace.with_pipeline(&names);
            }
        }
        let words: Vec<String> =
            request.arguments.iter().map(|arg| arg.literal().unwrap_or(UNKNOWN).to_owned()).collect();
        let arguments = shell_line(words.iter().map(String::as_str));
        let lists: Vec<_> = locations.iter().map(|location| self.tasks.list(location)).collect();
        // These runners paste their arguments into shell text.
        let pastes = matches!(request.location.runner, Runner::Just | Runner::Task);
        let mut found_all = !request.opaque && (!pastes || request.arguments.iter().all(is_plain));
        for (position, name) in names.iter().enumerate() {
            let found = lists.iter().fold(false, |found, list| self.queue(list, name, &arguments) | found);
            let is_argument =
                request.location.runner == Runner::Just && position > 0 && is_plain(&name.as_str().into());
            found_all &= found || is_argument || position >= request.names.len();
        }
        found_all
    }

    fn queue(&mut self, list: &Arc<TaskList>, name: &str, arguments: &str) -> bool {
        let found = list.find(name);
        for &position in &found {
            if self.seen.insert((Arc::as_ptr(list), position, arguments.to_owned())) {
                self.pending.push((list.clone(), position, arguments.to_owned()));
            }
        }
        !found.is_empty()
    }

    pub fn shell(&mut self, text: &str, folder: &Path) {
        let body = self.tasks.body(text, folder);
        for (act, cause) in &body.acts {
            self.note(*act, cause);
        }
        for (request, cause, otherwise) in &body.calls {
            if !self.request(request) {
                let stands_alone = request.may_be_other || *otherwise == Act::Does(Class::Publishes);
                self.note(if stands_alone { *otherwise } else { Act::Unread }, cause);
            }
        }
    }

    /// `file` is the one to name if no task is queued.
    pub fn finish(mut self, file: PathBuf) -> Judgement {
        let first = self.pending.first().map(|(list, position, _)| &list.tasks[*position].file);
        self.judgement.file = self.tasks.files.short(first.unwrap_or(&file));
        while let Some((list, position, arguments)) = self.pending.pop() {
            let task = &list.tasks[position];
            if self.seen.len() > MAX_REACHED || arguments.len() > 4096 {
                self.note(Act::Unread, "tasks without end");
                break;
            }
            for step in &task.steps {
                match step {
                    Step::Main(text) if !arguments.is_empty() => {
                        self.shell(&format!("{text} {arguments}"), &task.folder)
                    }
                    Step::Main(text) | Step::Shell(text) => self.shell(text, &task.folder),
                    Step::Needs(name) if self.queue(&list, name, "") => {}
                    Step::Needs(name) => self.note(Act::Unread, &format!("the task {name}")),
                    Step::Unread(what) => self.note(Act::Unread, what),
                }
            }
        }
        // Clearing the output is part of a build. On its own it is a deletion.
        if let Some((act, cause)) = self.deletion.take() {
            let goes_on = self.builds || self.judgement.unread.is_some();
            self.judgement.deletes_in_passing = goes_on && !gravity(self.judgement.class).0;
            self.note(
                Act::Does(if goes_on && act == Act::Cleans { Class::Builds } else { Class::Deletes }),
                &cause,
            );
        }
        self.judgement
    }

    fn note(&mut self, act: Act, cause: &str) {
        let root = &self.tasks.files.root;
        let cause = || {
            secrets::mask(cause.lines().next().unwrap_or(""))
                .replace(&format!("{}/", root.display()), "")
                .replace(UNKNOWN, "…")
        };
        self.builds |= matches!(act, Act::Does(Class::Builds | Class::Changes) | Act::OwnCode);
        let class = match act {
            Act::Does(class) => class,
            Act::WritesFiles => Class::Builds,
            Act::OwnCode => {
                self.judgement.own_code.get_or_insert_with(cause);
                Class::Builds
            }
            Act::Cleans | Act::DeletesInside => {
                if self.deletion.as_ref().is_none_or(|(worst, _)| *worst < act) {
                    self.deletion = Some((act, cause()));
                }
                return;
            }
            Act::Unread => {
                self.judgement.unread.get_or_insert_with(cause);
                return;
            }
        };
        if gravity(class) > gravity(self.judgement.class) {
            (self.judgement.class, self.judgement.cause) = (class, cause());
        }
    }
}

/// What a task is seen to do says more than what it might.
fn gravity(class: Class) -> (bool, Class) {
    (matches!(class, Class::Deletes | Class::Publishes), class)
}

fn is_plain(arg: &Arg) -> bool {
    arg.literal().is_some_and(|word| word.chars().all(|c| c.is_alphanumeric() || "-_./:=,".contains(c)))
}
