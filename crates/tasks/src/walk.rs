//! Follows a request through the tasks that it names, their hooks and their prerequisites.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_shell::Arg;

use crate::task::{TaskList, TaskStep, UNKNOWN, shell_line};
use crate::{Location, Request, Runner, TaskFiles};

/// A task that reaches more tasks than this is not read to its end.
const MAX_REACHED: usize = 50_000;
const MAX_ARGUMENT_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// Shell text with the call's arguments in place. It may call other tasks in turn.
    Shell { text: String, folder: PathBuf },
    /// Something whose effect can't be told, in a few words.
    Unread(String),
}

/// Gives the lines of each task once, however often it is requested.
pub struct Walk<'t, 'a> {
    tasks: &'t TaskFiles<'a>,
    /// A list, a task in it, and the arguments that the task is given.
    pending: Vec<(Arc<TaskList>, usize, String)>,
    seen: HashSet<(*const TaskList, usize, String)>,
    lines: VecDeque<Line>,
}

impl<'t, 'a> Walk<'t, 'a> {
    pub fn new(tasks: &'t TaskFiles<'a>) -> Self {
        Self { tasks, pending: Vec::new(), seen: HashSet::new(), lines: VecDeque::new() }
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

    /// The file that defines the first of the tasks that wait.
    pub fn file(&self) -> Option<&Path> {
        self.pending.first().map(|(list, position, _)| list.tasks[*position].file.as_path())
    }
}

impl Iterator for Walk<'_, '_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        while self.lines.is_empty() {
            let (list, position, arguments) = self.pending.pop()?;
            if self.seen.len() > MAX_REACHED || arguments.len() > MAX_ARGUMENT_BYTES {
                self.pending.clear();
                return Some(Line::Unread("tasks without end".to_owned()));
            }
            let task = &list.tasks[position];
            for step in &task.steps {
                let shell = |text| Line::Shell { text, folder: task.folder.clone() };
                let line = match step {
                    TaskStep::Main(text) if !arguments.is_empty() => shell(format!("{text} {arguments}")),
                    TaskStep::Main(text) | TaskStep::Shell(text) => shell(text.clone()),
                    TaskStep::Needs(name) if self.queue(&list, name, "") => continue,
                    TaskStep::Needs(name) => Line::Unread(format!("the task {name}")),
                    TaskStep::Unread(what) => Line::Unread(what.clone()),
                };
                self.lines.push_back(line);
            }
        }
        self.lines.pop_front()
    }
}

fn is_plain(arg: &Arg) -> bool {
    arg.literal().is_some_and(|word| word.chars().all(|c| c.is_alphanumeric() || "-_./:=,".contains(c)))
}
