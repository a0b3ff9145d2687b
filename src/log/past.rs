//! Which files an agent has made or seen, from the log. Claude Code's own transcript tells more.
//!
//! The log has no results, so a file counts as made if it was born just after a call that was let through.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::{SignedDuration, Timestamp};
use sayso_engine::{Call, Conversation, Transcript};
use sayso_policy::{Places, Verdict, normalize, platform};

use super::{Entry, files, folder};

const FILES_READ: usize = 2;
/// A file's times come from a clock that lags.
const LAG: SignedDuration = SignedDuration::from_millis(20);
/// Short, since any file that is born meanwhile counts as the command's.
const COMMAND_TIME: SignedDuration = SignedDuration::from_secs(2);
/// The agent may first ask the user.
const WRITE_TIME: SignedDuration = SignedDuration::from_mins(10);

/// It is read when a safeguard is about to stop a call, and not before.
pub struct Past {
    folder: PathBuf,
    conversation: String,
    calls: OnceLock<Vec<PastCall>>,
}

struct PastCall {
    time: Timestamp,
    call: Call,
    file: Option<PathBuf>,
    was_asked: bool,
}

impl Past {
    pub fn of(places: &Places, conversation: &str) -> Self {
        Self { folder: folder(places), conversation: conversation.into(), calls: OnceLock::new() }
    }

    fn calls(&self) -> &[PastCall] {
        self.calls.get_or_init(|| {
            let files = files(&self.folder).unwrap_or_default();
            let opened = files.iter().rev().take(FILES_READ).filter_map(|path| File::open(path).ok());
            let lines = opened.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
            lines
                .filter(|line| line.contains(&self.conversation))
                .filter_map(|line| serde_json::from_str::<Entry>(&line).ok())
                .filter(|entry| entry.conversation.as_ref() == Some(&self.conversation))
                .filter(|entry| entry.answer != Some(Verdict::Deny))
                .flat_map(|entry| {
                    Vec::from_iter(
                        [&entry.call].into_iter().chain(&entry.also).map(|it| PastCall::new(&entry, it)),
                    )
                })
                .collect()
        })
    }
}

impl PastCall {
    fn new(entry: &Entry, text: &str) -> Self {
        let call = Call::parse(text);
        let written = call.field("file_path").map(|path| normalize(&Path::new(&entry.cwd).join(path)));
        let file = written.and_then(|path| platform::real_path(&path).ok());
        Self { time: entry.time, call, file, was_asked: entry.is_stop() }
    }
}

impl Conversation for Past {
    fn made(&self, path: &Path) -> bool {
        let birth = || Timestamp::try_from(fs::symlink_metadata(path).ok()?.created().ok()?).ok();
        birth().is_some_and(|birth| {
            self.calls().iter().any(|past| {
                let took = match past.call.command() {
                    Some(command) if !Transcript::may_replace_files(command) => COMMAND_TIME,
                    None if past.call.tool == "Write" && past.file.as_deref() == Some(path) => WRITE_TIME,
                    _ => return false,
                };
                (-LAG..=took).contains(&birth.duration_since(past.time))
            })
        })
    }

    fn has_seen(&self, file: &Path) -> bool {
        let holds_all = |past: &PastCall| matches!(&*past.call.tool, "Read" | "Write") && !past.was_asked;
        self.calls().iter().any(|past| holds_all(past) && past.file.as_deref() == Some(file))
    }
}
