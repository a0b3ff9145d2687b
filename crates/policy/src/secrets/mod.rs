//! Secrets: what the rules know of them, and the secret files that a project holds.

mod search;

pub use sayso_rules::secrets::*;
pub use search::in_project;
