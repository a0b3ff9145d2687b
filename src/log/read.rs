//! Reading the log: all that it holds, and then what is added.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use sayso_policy::{BOM, Places, Verdict, platform};

use super::{Entry, all_files, file_of_day, folder};
use crate::output;

const LONGEST_LINE: u64 = 64 << 20;
const LINE_START: &str = r#"{"time":"#;

pub struct Log {
    /// In the order in which they were written.
    pub entries: Vec<Entry>,
    pub tail: Tail,
}

/// Where the reading has got to.
pub struct Tail {
    origin: Origin,
    open: Option<OpenFile>,
    /// The calls that have been given out, each with its conversation and its answer.
    seen: HashSet<(Option<String>, String, Option<Verdict>)>,
    stops: u64,
}

enum Origin {
    Folder(PathBuf),
    /// Its stops are numbered by their order.
    File(PathBuf),
}

struct OpenFile {
    path: PathBuf,
    reader: BufReader<File>,
    lines: usize,
    /// The start of a line that is still being written.
    pending: Vec<u8>,
}

impl Log {
    /// The guard's own log, or else a file that `--log` wrote.
    pub fn read(places: &Places, file: Option<&Path>) -> anyhow::Result<Self> {
        let (origin, files) = match file {
            Some(file) => (Origin::File(file.into()), vec![file.into()]),
            None => {
                let files = all_files(places).with_context(|| folder(places).display().to_string())?;
                (Origin::Folder(folder(places)), files)
            }
        };
        let mut tail = Tail { origin, open: None, seen: HashSet::new(), stops: 0 };
        let mut entries = Vec::new();
        for path in files {
            tail.open = Some(OpenFile::at(&path).with_context(|| path.display().to_string())?);
            entries.extend(tail.drain()?);
        }
        Ok(Self { entries, tail })
    }
}

impl Tail {
    /// What has been added since the last call.
    pub fn more(&mut self) -> anyhow::Result<Vec<Entry>> {
        let current = match &self.origin {
            Origin::Folder(folder) => file_of_day(folder, Timestamp::now()),
            Origin::File(file) => file.clone(),
        };
        let is_open = self.open.as_mut().is_some_and(|open| open.is_still(&current));
        let mut entries = self.drain()?;
        if !is_open && let Ok(next) = OpenFile::at(&current) {
            self.open = Some(next);
            entries.extend(self.drain()?);
        }
        Ok(entries)
    }

    fn drain(&mut self) -> anyhow::Result<Vec<Entry>> {
        let Some(open) = &mut self.open else { return Ok(Vec::new()) };
        let mut entries = open.rest().with_context(|| open.path.display().to_string())?;
        entries.retain(|entry| {
            entry
                .id
                .as_ref()
                .is_none_or(|id| self.seen.insert((entry.conversation.clone(), id.clone(), entry.answer)))
        });
        if matches!(self.origin, Origin::File(_)) {
            for entry in entries.iter_mut().filter(|entry| entry.is_stop()) {
                self.stops += 1;
                entry.number = Some(self.stops);
            }
        }
        Ok(entries)
    }
}

impl OpenFile {
    fn at(path: &Path) -> io::Result<Self> {
        let file = platform::open_without_blocking(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        Ok(Self { path: path.into(), reader: BufReader::new(file), lines: 0, pending: Vec::new() })
    }

    /// A file that has been set aside leaves a shorter one in its place.
    fn is_still(&mut self, path: &Path) -> bool {
        let position = self.reader.stream_position().unwrap_or(0);
        self.path == path && path.metadata().is_ok_and(|metadata| metadata.len() >= position)
    }

    fn rest(&mut self) -> anyhow::Result<Vec<Entry>> {
        let (mut entries, mut damaged) = (Vec::new(), Vec::new());
        while (&mut self.reader).take(LONGEST_LINE).read_until(b'\n', &mut self.pending)? > 0 {
            let number = self.lines + 1;
            ensure!(
                (self.pending.len() as u64) < LONGEST_LINE,
                "line {number} is over {} MiB",
                LONGEST_LINE >> 20
            );
            match parse(&String::from_utf8_lossy(&self.pending)) {
                Ok(entry) => entries.extend(entry),
                Err(_) if !self.pending.ends_with(b"\n") => break,
                Err(error) => damaged.push((number, error)),
            }
            self.lines += usize::from(self.pending.ends_with(b"\n"));
            self.pending.clear();
        }
        if let Some((number, error)) = damaged.first() {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            let skipped = output::count::counted(damaged.len() as u64, "line");
            output::warning(format_args!(
                "{}:{number}: no entry of the log: {cause}; skipped {skipped}",
                self.path.display()
            ));
        }
        Ok(entries)
    }
}

/// A full disk can leave half a line, which the next one then continues.
fn parse(line: &str) -> serde_json::Result<Option<Entry>> {
    let line = line.trim_start_matches(BOM).trim();
    let whole = &line[line.rfind(LINE_START).unwrap_or(0)..];
    (!whole.is_empty()).then(|| serde_json::from_str(whole)).transpose()
}
