//! Follows one transcript: pairs each call with its result, and moves it into today's project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::record::{Record, Use};
use super::tally::Occurrence;
use crate::history::{Fate, PastCall};

/// More calls than this never wait for a result at once, unless the results are missing.
const MAX_WAITING: usize = 1024;
const HOST_WORKTREES: &str = ".claude/worktrees";

pub struct Follower<'a> {
    /// The project first.
    checkouts: &'a [PathBuf],
    may_be_foreign: bool,
    since: Option<Timestamp>,
    /// Where the session was started.
    start: Option<PathBuf>,
    /// The latest folder of a call, and the checkout that it lies in.
    latest: Option<(PathBuf, Option<PathBuf>)>,
    unattended: bool,
    waiting: HashMap<String, Occurrence>,
    pub finished: Vec<Occurrence>,
}

impl<'a> Follower<'a> {
    pub fn new(checkouts: &'a [PathBuf], may_be_foreign: bool, since: Option<Timestamp>) -> Self {
        let (waiting, finished) = Default::default();
        Self {
            checkouts,
            may_be_foreign,
            since,
            start: None,
            latest: None,
            unattended: false,
            waiting,
            finished,
        }
    }

    pub fn follow(&mut self, record: Record) {
        match record {
            Record::Calls { cwd, time, calls } => {
                let cwd = cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_absolute());
                let cwd = cwd.unwrap_or(&self.checkouts[0]);
                let too_old = self.since.is_some_and(|since| time.is_some_and(|time| time < since));
                if self.is_ours(cwd) && !too_old {
                    calls.into_iter().for_each(|call| self.begin(call, cwd, time));
                }
            }
            Record::Results(results) => {
                for (id, fate) in results {
                    let fate = if fate == Fate::Ran && self.unattended { Fate::Unattended } else { fate };
                    self.finished.extend(self.waiting.remove(&*id).map(|event| Occurrence { fate, ..event }));
                }
            }
            Record::Mode { unattended } => self.unattended = unattended,
            Record::Other | Record::Damaged => {}
        }
    }

    pub fn stop_waiting(&mut self) {
        self.finished.extend(self.waiting.drain().map(|(_, event)| event));
    }

    fn is_ours(&mut self, cwd: &Path) -> bool {
        let start = self.start.get_or_insert_with(|| cwd.to_owned());
        !self.may_be_foreign || self.checkouts.iter().any(|checkout| start.starts_with(checkout))
    }

    fn begin(&mut self, Use { id, tool, mut input }: Use, cwd: &Path, time: Option<Timestamp>) {
        if self.waiting.len() >= MAX_WAITING {
            self.stop_waiting();
        }
        let project = &self.checkouts[0];
        if self.latest.as_ref().is_none_or(|(latest, _)| latest.as_os_str() != cwd.as_os_str()) {
            self.latest = Some((cwd.to_owned(), self.root_of(cwd).filter(|root| root != project)));
        }
        let mut cwd = cwd.to_owned();
        if let Some((_, Some(root))) = &self.latest {
            input = replace_path(&input, root, project);
            cwd = project.components().chain(cwd.components().skip(root.components().count())).collect();
        }
        let call = PastCall { tool, input, cwd };
        self.waiting.insert(id.clone(), Occurrence { id, time, call, fate: Fate::Unanswered });
    }

    /// The checkout, or the other project, that stands for today's project in this session.
    fn root_of(&self, cwd: &Path) -> Option<PathBuf> {
        let made_by_host =
            |folder: &&Path| folder.parent().is_some_and(|parent| parent.ends_with(HOST_WORKTREES));
        let checkouts = self.checkouts.iter().map(PathBuf::as_path).filter(|root| cwd.starts_with(root));
        let nearest =
            checkouts.chain(cwd.ancestors().find(made_by_host)).max_by_key(|root| root.as_os_str().len());
        let other_project = || {
            let start = self.start.as_deref()?;
            (cwd.starts_with(start) && !self.checkouts[0].starts_with(start)).then_some(start)
        };
        nearest.or_else(other_project).map(Path::to_owned)
    }
}

/// Replaces a folder wherever the JSON text names it or something in it.
fn replace_path(json: &str, old: &Path, new: &Path) -> String {
    let escaped = |path: &Path| {
        let quoted = serde_json::Value::from(path.to_string_lossy()).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let (old, new) = (escaped(old), escaped(new));
    let in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let (mut replaced, mut copied) = (String::new(), 0);
    for (at, _) in json.match_indices(&old) {
        if !json[..at].ends_with(in_name) && !json[at + old.len()..].starts_with(in_name) {
            replaced.extend([&json[copied..at], &new]);
            copied = at + old.len();
        }
    }
    replaced + &json[copied..]
}
