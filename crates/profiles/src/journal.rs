//! Changes the settings file and the store as one.
//!
//! The change goes into the store's journal, then the file is replaced, then the journal is settled. The
//! replacement is the one step that counts: after a crash, the file shows whether the change happened.

use std::fs;
use std::path::{Path, PathBuf};

use sayso_policy::edit::{self, EditError, WriteError};
use sayso_policy::{Places, SETTINGS_LIMIT, Scope, read_exact_text};
use serde::{Deserialize, Serialize};

use crate::store::{Store, Table};
use crate::{Activation, Error, Lists, Profile};

/// The state to reach.
#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    /// `None` for no file.
    pub text: Option<String>,
    pub activation: Option<Activation>,
    /// A name, and what to store under it.
    pub profile: Option<(String, Option<Profile>)>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    before: String,
    change: Change,
}

impl Pending {
    fn has_reached(&self, current: &str) -> bool {
        let after = self.change.text.as_deref().unwrap_or_default();
        if current == after || current == self.before {
            return current == after;
        }
        // The file has been changed again since. Its rules show which of the two texts it came from.
        let [before, after, current] =
            [&self.before, after, current].map(|text| Lists::read(text).unwrap_or_default());
        let distance = |from: &Lists| from.without(&current).len() + current.without(from).len();
        // In doubt, keep a backup.
        (distance(&after), self.change.activation.is_none()) < (distance(&before), true)
    }
}

/// The user's settings file and the store, locked.
pub(crate) struct Journal {
    pub store: Store,
    pub file: PathBuf,
    key: String,
}

impl Journal {
    pub fn open(places: &Places) -> Result<Self, Error> {
        let file = places.file(Scope::User);
        let key = real_folder(&places.claude_dir).join("settings.json").to_string_lossy().into_owned();
        let journal = Self { store: Store::open(&places.data_dir)?, file, key };
        journal.settle()?;
        Ok(journal)
    }

    pub fn activation(&self) -> Result<Option<Activation>, Error> {
        self.store.get(Table::Activations, &self.key)
    }

    /// Empty if there is no file.
    pub fn text(&self) -> Result<String, Error> {
        match read_exact_text(&self.file, SETTINGS_LIMIT) {
            Err(error) if error.is_missing() => Ok(String::new()),
            read => Ok(read?),
        }
    }

    pub fn in_file<T>(&self, result: Result<T, EditError>) -> Result<T, Error> {
        result.map_err(|error| Error::Settings { path: self.file.clone(), error })
    }

    /// `plan` gets the file's text, `None` if there is no file. After an error nothing has changed.
    pub fn change(&self, plan: impl Fn(Option<&str>) -> Result<Change, EditError>) -> Result<(), Error> {
        let written = edit::update(&self.file, |before| -> Result<String, Error> {
            let change = self.in_file(plan(self.file.exists().then_some(before)))?;
            let pending = Pending { before: before.to_owned(), change };
            self.store.put(Table::Journal, &self.key, Some(&pending))?;
            checkpoint()?;
            match pending.change.text {
                Some(text) => Ok(text),
                None => self.remove_file().map(|()| pending.before),
            }
        });
        // The outcome stands either way, and the next command settles what this one could not.
        let _ = self.settle();
        written.map(drop)
    }

    /// A link stays, and points to nothing again.
    fn remove_file(&self) -> Result<(), Error> {
        let removed = fs::canonicalize(&self.file).map_or(Ok(()), fs::remove_file);
        Ok(removed.map_err(|cause| WriteError { path: self.file.clone(), cause })?)
    }

    pub fn settle(&self) -> Result<(), Error> {
        let Some(pending) = self.store.get::<Pending>(Table::Journal, &self.key)? else { return Ok(()) };
        let has_happened = pending.has_reached(&self.text()?);
        self.store.atomically(|| {
            if has_happened {
                self.store.put(Table::Activations, &self.key, pending.change.activation.as_ref())?;
                if let Some((name, profile)) = &pending.change.profile {
                    self.store.put(Table::Profiles, name, profile.as_ref())?;
                }
            }
            self.store.delete(Table::Journal, &self.key)
        })
    }
}

/// One name for a folder however it is reached, before it exists and after.
fn real_folder(folder: &Path) -> PathBuf {
    let real = |known: &Path| Some(known.canonicalize().ok()?.join(folder.strip_prefix(known).ok()?));
    folder.ancestors().find_map(real).unwrap_or_else(|| folder.to_owned())
}

/// Stands before each write, so that tests can fail or stop there.
pub(crate) fn checkpoint() -> Result<(), Error> {
    #[cfg(test)]
    crate::tests::faults::strike()?;
    Ok(())
}
