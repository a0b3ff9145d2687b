//! What can go wrong with a profile.

use std::path::PathBuf;

use sayso_policy::ReadError;
use sayso_policy::edit::{EditError, WriteError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A request that can't be met as it stands.
    #[error("{0}")]
    Refused(String),
    #[error("{}:{}: {}\nThe file is left as it was.", path.display(), error.line, error.cause)]
    Settings { path: PathBuf, error: EditError },
    #[error("the profile store {}: {cause}", path.display())]
    Store { path: PathBuf, cause: String },
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub(crate) fn refuse<T>(why: impl Into<String>) -> Result<T, Error> {
    Err(Error::Refused(why.into()))
}
