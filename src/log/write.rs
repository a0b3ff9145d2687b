//! Adding to the log. Hooks run side by side and take no lock: each step is one atomic call.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use sayso_engine::guard::Config;
use sayso_policy::{Places, platform};

use super::{Entry, file_of_day, files, folder};
use crate::output;

pub const DAYS_KEPT: i64 = 14;
pub const MOST_BYTES: u64 = 32 << 20;
/// A file of this size is set aside, so that the oldest calls can go a part at a time.
const FULL: u64 = MOST_BYTES / 8;

/// Call this once the answer is out. A log that can't be written costs a warning and nothing else.
pub fn record(places: &Places, config: &Config, mut entry: Entry, copy: Option<&Path>) {
    let warn = |path: &Path, error| output::warning(format_args!("{}: {error}", path.display()));
    let is_kept = config.logs || (entry.observed && copy.is_none());
    if !is_kept && copy.is_none() {
        return;
    }
    // Past `ulimit -f` a write would kill the hook, and its answer would not count.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    if is_kept {
        let folder = folder(places);
        keep(&folder, &mut entry).unwrap_or_else(|error| warn(&folder, error));
    }
    if let Some(path) = copy {
        open(path).and_then(|file| append(file, &entry)).unwrap_or_else(|error| warn(path, error));
    }
}

fn keep(folder: &Path, entry: &mut Entry) -> io::Result<()> {
    let path = file_of_day(folder, entry.time);
    let file = open(&path)?;
    let size = file.metadata()?.len();
    if size == 0 {
        // This makes room, so it comes before the write that a full disk refuses.
        prune(folder, entry.time)?;
    }
    entry.number = entry.is_stop().then(|| next_number(folder).ok()).flatten();
    append(file, entry)?;
    if size >= FULL {
        // This name sorts before the day's own.
        let aside = path.with_extension(format!("{}.jsonl", entry.time.as_microsecond()));
        unless_gone(fs::rename(&path, aside))?;
    }
    Ok(())
}

fn open(path: &Path) -> io::Result<File> {
    match platform::append_privately(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            path.parent().map_or(Ok(()), platform::create_private_folder)?;
            platform::append_privately(path)
        }
        opened => opened,
    }
}

/// One write to a file in append mode, so that the lines of parallel hooks don't mix.
fn append(mut file: File, entry: &Entry) -> io::Result<()> {
    let mut line = Vec::with_capacity(1 << 10);
    serde_json::to_writer(&mut line, entry)?;
    line.push(b'\n');
    file.write_all(&line)
}

/// The file grows by a byte for each stop, and the place where that byte lands is the stop's number.
fn next_number(folder: &Path) -> io::Result<u64> {
    let mut tally = platform::append_privately(&folder.join("stops"))?;
    tally.write_all(b".")?;
    tally.stream_position()
}

/// Removes the files that are too old, and the oldest of those that leave no room for a full one.
fn prune(folder: &Path, now: Timestamp) -> io::Result<()> {
    let oldest = now.checked_sub(SignedDuration::from_hours(24 * DAYS_KEPT)).unwrap_or(now);
    let too_old = file_of_day(folder, oldest);
    let mut size = FULL;
    for file in files(folder)?.into_iter().rev() {
        size += file.metadata().map_or(0, |metadata| metadata.len());
        if size > MOST_BYTES || file <= too_old {
            unless_gone(fs::remove_file(file))?;
        }
    }
    Ok(())
}

/// Another hook may have been quicker.
fn unless_gone(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
