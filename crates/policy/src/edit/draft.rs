//! A file's next text, on the disk beside it and ready to take its place.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{SETTINGS_LIMIT, platform, read_exact_text};

const PREFIX: &str = ".sayso-";
const SUFFIX: &str = ".tmp";

pub(super) struct Draft {
    target: PathBuf,
    /// The text that the new one was made from; `None` if there was no file.
    old: Option<String>,
    new: String,
    beside: TempPath,
}

impl Draft {
    pub fn new(target: &Path, old: Option<String>, new: String) -> io::Result<Self> {
        let model = fs::metadata(target).ok();
        if model.as_ref().is_some_and(|model| model.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        let create = |path: &Path| platform::create_like(path, model.as_ref());
        let folder = target.parent().unwrap_or(target);
        let mut file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, create)?;
        file.as_file_mut().write_all(new.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(Self { target: target.to_owned(), old, new, beside: file.into_temp_path() })
    }

    /// Puts the new text in place. False, with nothing changed, if the file no longer holds the old one.
    pub fn apply(&self) -> io::Result<bool> {
        if !self.is_old(&self.target) {
            return Ok(false);
        }
        // A rename would part the file from its other names.
        if fs::metadata(&self.target).is_ok_and(|file| platform::has_other_names(&file)) {
            return self.overwrite();
        }
        match self.swap() {
            // The file is a mount point, as one that is shared with a container is.
            Err(error) if error.kind() == ErrorKind::ResourceBusy => self.overwrite(),
            Err(error) if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) => Ok(false),
            outcome => outcome,
        }
    }

    /// Takes an applied draft back, unless the file has been changed again.
    pub fn undo(self) -> io::Result<()> {
        match self.old {
            Some(old) => Self::new(&self.target, Some(self.new), old)?.apply().map(drop),
            None if read(&self.target)? == Some(self.new) => fs::remove_file(&self.target),
            None => Ok(()),
        }
    }

    fn is_old(&self, path: &Path) -> bool {
        read(path).is_ok_and(|text| text == self.old)
    }

    /// A write can still come after the last look. An exchange keeps what it displaces, so that shows.
    fn swap(&self) -> io::Result<bool> {
        let rename = if self.old.is_some() { platform::exchange } else { platform::rename_to_new };
        match rename(&self.beside, &self.target) {
            Ok(()) if self.old.is_none() || self.is_old(&self.beside) => Ok(true),
            Ok(()) => fs::rename(&self.beside, &self.target).map(|()| false),
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                fs::rename(&self.beside, &self.target).map(|()| true)
            }
            Err(error) => Err(error),
        }
    }

    /// Never empties the file, so that no reader takes it for one without rules.
    fn overwrite(&self) -> io::Result<bool> {
        let mut file = File::options().write(true).open(&self.target)?;
        let mut write = |text: &str| {
            file.rewind()?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)?;
            file.sync_all()
        };
        write(&self.new).inspect_err(|_| drop(write(self.old.as_deref().unwrap_or_default())))?;
        Ok(true)
    }
}

/// `None` if there is no such file.
pub(super) fn read(path: &Path) -> io::Result<Option<String>> {
    match read_exact_text(path, SETTINGS_LIMIT) {
        Err(error) if error.is_missing() => Ok(None),
        text => text.map(Some).map_err(|error| error.cause),
    }
}

/// Removes the drafts of runs that were killed. Whoever holds the folder's lock knows that none is in use.
pub(super) fn clear_left_overs(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_write_after_the_last_look_is_kept() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        let draft = Draft::new(&path, Some("old".into()), "ours".into()).unwrap();
        fs::write(&path, "theirs").unwrap();
        assert!(!draft.swap().unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
    }
}
