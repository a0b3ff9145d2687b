//! A terminal for any MCP client, which runs only what its configuration or a person permits.
//!
//! [`Terminal`] holds the state and does the work, `gate` judges commands, and `mcp` and `http` are
//! the two ways in. A person's answer arrives through `consent` (in the client) or [`grants`] (from
//! their own terminal).

#![forbid(unsafe_code)]

pub mod config;
mod consent;
mod execute;
mod gate;
pub mod grants;
pub mod http;
mod mcp;
mod terminal;

use std::io;
use std::path::{Path, PathBuf};

pub use mcp::serve_stdio;
pub use terminal::Terminal;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Read(#[from] sayso_policy::ReadError),
    #[error(transparent)]
    Write(#[from] sayso_policy::edit::WriteError),
    #[error("{0}")]
    Other(String),
}

impl Error {
    fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Where the HTTP token and the running servers' approvals are kept.
fn state_folder(places: &sayso_policy::Places) -> PathBuf {
    places.state_dir.join("serve")
}
