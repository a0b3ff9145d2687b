//! Decides a tool call: as Claude Code does, and as the rules' author meant.
//!
//! A decision is a function of a [`Session`] and a [`Call`]. It sees the file system only through the
//! session's [`Disk`], and changes nothing.

#![forbid(unsafe_code)]

mod decision;
mod disk;
pub mod guard;
pub mod host;
pub mod request;
mod session;
pub mod test_file;
mod transcript;

pub use decision::{Decision, Open, Reason, Remedy, Step};
pub use disk::{CachedDisk, RealDisk};
pub use guard::decide_guarded;
pub use host::sandbox::SandboxStart;
pub use sayso_agents::Call;
pub use sayso_guard::{Conversation, Disk, FileKind, MemoryDisk, paths};
pub use session::Session;
pub use transcript::Transcript;

/// The release of Claude Code that the host model was measured against.
pub const HOST_VERSION: &str = include_str!("../host-version").trim_ascii();
