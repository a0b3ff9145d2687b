//! Weighs all that a task does, with the tasks that its lines call.

use std::path::{Path, PathBuf};

use sayso_policy::secrets;
use sayso_programs::Class;
use sayso_tasks::task::UNKNOWN;
use sayso_tasks::{Line, Request, Walk};

use super::body::{Act, TaskLine};
use super::{Judgement, Tasks};

pub(super) struct Judge<'t, 'a> {
    tasks: &'t Tasks<'a>,
    walk: Walk<'t, 'a>,
    judgement: Judgement,
    builds: bool,
    /// The gravest deletion of files, which is weighed once it is known what else the task does.
    deletion: Option<(Act, String)>,
}

impl<'t, 'a> Judge<'t, 'a> {
    pub fn new(tasks: &'t Tasks<'a>) -> Self {
        let judgement = Judgement { class: Class::Reads, ..Judgement::default() };
        Self { tasks, walk: Walk::new(&tasks.defined), judgement, builds: false, deletion: None }
    }

    /// Queues the tasks that a request names. False if one of them can't be found.
    pub fn request(&mut self, request: &Request) -> bool {
        self.walk.request(request)
    }

    pub fn shell(&mut self, text: &str, folder: &Path) {
        let body = self.tasks.body(text, folder);
        for (act, cause) in &body.acts {
            self.note(*act, cause);
        }
        for TaskLine { request, otherwise } in &body.calls {
            if !self.request(request) {
                for (act, cause) in otherwise {
                    let stands_alone = request.may_be_other || *act == Act::Does(Class::Publishes);
                    self.note(if stands_alone { *act } else { Act::Unread }, cause);
                }
            }
        }
    }

    /// `file` is the one to name if no task is queued.
    pub fn finish(mut self, file: PathBuf) -> Judgement {
        self.judgement.file = self.tasks.defined.files.short(self.walk.file().unwrap_or(&file));
        while let Some(line) = self.walk.next() {
            match line {
                Line::Shell { text, folder } => self.shell(&text, &folder),
                Line::Unread(what) => self.note(Act::Unread, &what),
            }
        }
        // Clearing the output is part of a build. On its own it is a deletion.
        if let Some((act, cause)) = self.deletion.take() {
            let goes_on = self.builds || self.judgement.unread.is_some();
            self.judgement.deletes_in_passing = goes_on && !gravity(self.judgement.class).0;
            self.judgement.only_cleans = act == Act::Cleans && !gravity(self.judgement.class).0;
            self.note(
                Act::Does(if goes_on && act == Act::Cleans { Class::Builds } else { Class::Deletes }),
                &cause,
            );
        }
        self.judgement
    }

    fn note(&mut self, act: Act, cause: &str) {
        let root = &self.tasks.defined.files.root;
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
