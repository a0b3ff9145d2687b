//! The guard's private log: a folder with a file of JSON lines for each day, bounded in size and age.

mod entry;
mod past;
mod read;
mod write;

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use jiff::tz::Offset;
use sayso_policy::Places;

pub use self::entry::Entry;
pub use self::past::Past;
pub use self::read::{Log, Tail};
pub use self::write::{DAYS_KEPT, MOST_BYTES, record};

pub fn folder(places: &Places) -> PathBuf {
    places.state_dir.join("log")
}

/// Named by the day in UTC, since looking up the time zone would cost the hook more than the log does.
fn file_of_day(folder: &Path, time: Timestamp) -> PathBuf {
    folder.join(format!("{}.jsonl", Offset::UTC.to_datetime(time).date()))
}

/// The oldest first.
fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listed = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        listed => listed?,
    };
    let mut files = listed.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    Ok(files)
}

/// Every file that `sayso log` shows, the oldest first. Version 0.1 logged to `observed.jsonl`.
pub fn all_files(places: &Places) -> io::Result<Vec<PathBuf>> {
    let observed = Some(places.state_dir.join("observed.jsonl")).filter(|file| file.exists());
    Ok(observed.into_iter().chain(files(&folder(places))?).collect())
}
