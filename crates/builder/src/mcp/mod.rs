//! One exact rule for each tool of the configured MCP servers, from what the tools say of themselves.
//!
//! A [`Survey`] asks the servers. [`Survey::apply`] writes its rules into a settings text, with a
//! [`Record`] of them, against which a later survey finds [`Drift`].

mod client;
mod drift;
mod endpoint;
mod record;
mod survey;
mod tool;

pub use drift::Drift;
pub use endpoint::Endpoint;
pub use record::{Record, Update};
pub use survey::{Answer, Judged, Report, Survey};
pub use tool::Tool;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Edit(#[from] sayso_policy::edit::EditError),
}

#[cfg(test)]
mod tests;
