//! The one writer: locked, atomic, through links, keeping mode and owner.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{SETTINGS_LIMIT, platform, read_exact_text};

const MOST_LINKS: usize = 40;
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
#[error("can't change {}: {cause}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Replaces a file's text by what `change` makes of it, and says whether that differs.
///
/// A missing file is an empty text, and is made, with its folders, only if the new text is not.
/// `change` sees every byte, a byte order mark too, and must not call `update` on the same folder.
pub fn update<E: From<WriteError>>(
    path: &Path,
    change: impl FnOnce(&str) -> Result<String, E>,
) -> Result<bool, E> {
    let failed = |cause| WriteError { path: path.to_owned(), cause };
    let target = follow_links(path).map_err(failed)?;
    let folder = target.parent().ok_or_else(|| failed(ErrorKind::IsADirectory.into()))?;
    let missing_folders: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    let _lock = lock(folder).map_err(failed)?;
    let old = match read_exact_text(&target, SETTINGS_LIMIT) {
        Err(error) if error.is_missing() => String::new(),
        read => read.map_err(|error| failed(error.cause))?,
    };
    let outcome = change(&old).and_then(|new| {
        if new != old {
            replace(&target, folder, &new).map_err(failed)?;
        }
        Ok(new != old)
    });
    if !matches!(outcome, Ok(true)) {
        // A folder that another writer has filled meanwhile stays.
        let _ = missing_folders.into_iter().try_for_each(fs::remove_dir);
    }
    outcome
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

/// Locks the folder, as the file itself is replaced by each write. The lock ends with the process.
fn lock(folder: &Path) -> io::Result<File> {
    let start = Instant::now();
    loop {
        // Of a link loop, making the folder would only say that it exists.
        if !folder.try_exists()? {
            fs::create_dir_all(folder)?;
        }
        let lock = platform::open_folder_lock(folder).map_err(TryLockError::Error);
        match lock.and_then(|lock| lock.try_lock().map(|()| lock)) {
            Ok(lock) if platform::locks_folder(&lock, folder) => return Ok(lock),
            Err(TryLockError::Error(error)) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ if start.elapsed() > LOCK_PATIENCE => {
                return Err(io::Error::new(ErrorKind::TimedOut, "another program keeps its folder locked"));
            }
            _ => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}

fn replace(target: &Path, folder: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let create = |path: &Path| platform::create_like(path, old.as_ref());
    let mut new = tempfile::Builder::new().prefix(".sayso-").make_in(folder, create)?;
    new.as_file_mut().write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}
