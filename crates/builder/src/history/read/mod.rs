//! Transcripts to [`History`]: files in parallel, in memory that grows only with the distinct calls.

mod lines;
mod locate;
mod record;
mod session;
mod tally;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Mutex;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::iter::{ParallelBridge, ParallelIterator};
use sayso_policy::ReadError;

use self::lines::{Line, Splitter};
use self::locate::Transcript;
use self::record::Record;
use self::session::Follower;
use self::tally::Tally;
use super::{History, Skipped};
use crate::sandbox::Refusals;

/// How many calls a thread gathers before it takes the shared tally's lock.
const BATCH: usize = 64;

pub struct Selection {
    pub project: PathBuf,
    pub origin: Origin,
    pub since: Option<Timestamp>,
    /// Where days begin.
    pub zone: TimeZone,
}

pub enum Origin {
    /// The host's `projects` folder, of which only this project's part is read.
    ThisProject(PathBuf),
    AllProjects(PathBuf),
    /// Transcripts, or folders of them.
    Paths(Vec<PathBuf>),
}

/// The transcripts of a selection, found but not yet read.
pub struct Transcripts<'a> {
    selection: &'a Selection,
    checkouts: Vec<PathBuf>,
    files: Vec<Transcript>,
}

impl<'a> Transcripts<'a> {
    pub fn find(selection: &'a Selection) -> Result<Self, ReadError> {
        let checkouts = locate::checkouts(&selection.project);
        let files = locate::transcripts(selection, &checkouts)?;
        Ok(Self { selection, checkouts, files })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// `advance` is told of each further stretch of bytes that has been read.
    pub fn read(&self, advance: impl Fn(u64) + Sync) -> History {
        let tally = Mutex::new(Tally::new(self.selection.zone.clone()));
        let refused = Mutex::default();
        let skipped = (self.files.iter().par_bridge())
            .map_init(Splitter::new, |splitter, file| {
                self.read_one(file, splitter, &tally, &refused, &advance)
            })
            .reduce(Skipped::default, Skipped::merge);
        let tally = tally.into_inner().expect("no reader panicked");
        let refused_by_sandbox = refused.into_inner().expect("no reader panicked");
        History { refused_by_sandbox, entries: tally.into_entries(), transcripts: self.files.len(), skipped }
    }

    fn read_one(
        &self,
        file: &Transcript,
        splitter: &mut Splitter,
        tally: &Mutex<Tally>,
        refused: &Mutex<Refusals>,
        advance: &impl Fn(u64),
    ) -> Skipped {
        let (mut skipped, mut refusals) = (Skipped::default(), Refusals::default());
        let mut follower = Follower::new(&self.checkouts, file.may_be_foreign, self.selection.since);
        let hand_over = |follower: &mut Follower| {
            let mut tally = tally.lock().expect("no reader panicked");
            follower.finished.drain(..).for_each(|event| tally.add(event));
        };
        let on_line = |line: Line| match line {
            Line::TooLong => skipped.long_lines += 1,
            Line::Text(text) => {
                let record = record::read(text);
                skipped.damaged_lines += u64::from(matches!(record, Record::Damaged));
                skipped.other_records +=
                    u64::from(matches!(record, Record::Other) && !text.trim_ascii().is_empty());
                let (is_result, finished) = (matches!(record, Record::Results(_)), follower.finished.len());
                follower.follow(record);
                if is_result && follower.finished[finished..].iter().any(|event| event.call.tool == "Bash") {
                    refusals.note(text);
                }
                if follower.finished.len() >= BATCH {
                    hand_over(&mut follower);
                }
            }
        };
        if let Err(cause) = File::open(&file.path).and_then(|source| splitter.split(source, advance, on_line))
        {
            skipped.unreadable.push(ReadError { path: file.path.clone(), cause }.to_string());
        }
        follower.stop_waiting();
        hand_over(&mut follower);
        refused.lock().expect("no reader panicked").merge(refusals);
        skipped
    }
}
