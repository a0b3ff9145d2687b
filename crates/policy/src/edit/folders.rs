//! The writer's hold on the folders that it works in. Each write replaces the file, so its folder has the lock.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::draft;
use crate::platform;

/// The locks end with the process. Folders that were made for nothing are removed again.
#[derive(Default)]
pub(super) struct Folders {
    made: Vec<PathBuf>,
    locks: Vec<File>,
}

impl Folders {
    /// An error comes with the position of the file that it is about.
    pub fn lock(files: &[PathBuf], patience: Duration) -> Result<Self, (usize, io::Error)> {
        let mut folders = Self::default();
        // Each once and in one order, or two runs could wait for each other.
        let mut real = BTreeMap::new();
        for (at, file) in files.iter().enumerate() {
            let folder = file.parent().ok_or((at, ErrorKind::IsADirectory.into()))?;
            folders.made.extend(folder.ancestors().take_while(|up| !up.exists()).map(Path::to_owned));
            real.insert(crate::platform::real_start(folder), at);
        }
        for (folder, at) in real {
            folders.locks.push(lock(&folder, patience).map_err(|cause| (at, cause))?);
            draft::clear_left_overs(&folder);
        }
        Ok(folders)
    }
}

impl Drop for Folders {
    fn drop(&mut self) {
        self.made.sort();
        // One that holds anything stays.
        self.made.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

fn lock(folder: &Path, patience: Duration) -> io::Result<File> {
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
            _ if start.elapsed() > patience => {
                return Err(io::Error::new(ErrorKind::TimedOut, "another program keeps its folder locked"));
            }
            _ => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}
