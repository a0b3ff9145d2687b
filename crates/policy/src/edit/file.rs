//! The one writer: locked, atomic, through links, keeping mode and owner.
//!
//! The lock only keeps other runs of sayso out. Claude Code and editors take none, so a change that one of
//! them has overtaken is made again from the newer text.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::draft::{Draft, read};
use super::folders::Folders;

const MOST_LINKS: usize = 40;
const PATIENCE: Duration = Duration::from_secs(30);
/// A text that looks half written is believed once it has stayed so for this long.
const QUIET: Duration = Duration::from_secs(2);
/// A file is emptied a moment before its time of change says so.
const GLANCE: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
#[error("can't change {}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Replaces a file's text by what `change` makes of it, and says whether that differs.
///
/// A missing file is an empty text, and is made, with its folders, only if the new text is not.
/// `change` sees every byte, a byte order mark too. It runs again if another program writes the file
/// meanwhile, and must not call `update` on the same folder.
pub fn update<E: From<WriteError>>(
    path: &Path,
    mut change: impl FnMut(&str) -> Result<String, E>,
) -> Result<bool, E> {
    update_all(&[path], |_, text| change(text))
}

/// As [`update`], for all of the files or none. `change` also gets the file's position in `paths`.
pub fn update_all<E: From<WriteError>>(
    paths: &[&Path],
    mut change: impl FnMut(usize, &str) -> Result<String, E>,
) -> Result<bool, E> {
    let failed = |at: usize| move |cause| WriteError { path: paths[at].to_owned(), cause };
    let targets = paths.iter().enumerate().map(|(at, path)| follow_links(path).map_err(failed(at)));
    let targets: Vec<PathBuf> = targets.collect::<Result<_, _>>()?;
    let _folders = Folders::lock(&targets, PATIENCE).map_err(|(at, cause)| failed(at)(cause))?;
    let mut prepare = |at: usize| -> Result<Option<Draft>, E> {
        let old = read_settled(&targets[at]).map_err(failed(at))?;
        let text = old.as_deref().unwrap_or_default();
        let new = change(at, text)?;
        let draft = (new != text).then(|| Draft::new(&targets[at], old, new));
        Ok(draft.transpose().map_err(failed(at))?)
    };
    // Nearly all that can fail does so here, before any file is touched.
    let drafts: Vec<Option<Draft>> = (0..paths.len()).map(&mut prepare).collect::<Result<_, _>>()?;

    let (start, mut applied) = (Instant::now(), Vec::new());
    let outcome = drafts.into_iter().enumerate().try_for_each(|(at, mut next)| -> Result<(), E> {
        while let Some(draft) = next {
            if draft.apply().map_err(failed(at))? {
                applied.push(draft);
                break;
            }
            if start.elapsed() > PATIENCE {
                Err(failed(at)(io::Error::new(ErrorKind::TimedOut, "another program keeps writing it")))?;
            }
            next = prepare(at)?;
        }
        Ok(())
    });
    let has_changed = !applied.is_empty();
    if outcome.is_err() {
        // The first error is the one to report.
        applied.into_iter().rev().for_each(|draft| drop(draft.undo()));
    }
    outcome.map(|()| has_changed)
}

/// Where the links end, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// A program that writes in place empties the file first. This waits for the rest.
fn read_settled(path: &Path) -> io::Result<Option<String>> {
    let start = Instant::now();
    loop {
        let text = read(path);
        let looks_unfinished = match &text {
            Ok(text) => text.as_deref().is_some_and(is_cut_short),
            // Perhaps in the middle of a character.
            Err(error) => error.kind() == ErrorKind::InvalidData,
        };
        let is_old = || path.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|age| *age > QUIET);
        let waited = start.elapsed();
        if !looks_unfinished || waited > QUIET || (waited > GLANCE && is_old().is_some()) {
            return text;
        }
        thread::sleep(Duration::from_millis(1));
    }
}

/// Whether the text is blank, or JSON that ends too soon.
fn is_cut_short(text: &str) -> bool {
    let json = serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches(crate::BOM));
    json.is_err_and(|error| error.is_eof())
}
