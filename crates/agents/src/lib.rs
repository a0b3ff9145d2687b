//! What differs between coding agents: their events, their answers and their files.
//!
//! Rules are written in Claude Code's words, so every agent's [`Event`] is read as [`Call`]s of Claude Code's
//! tools. Each agent is one value of [`Agent`], in a file of its own under `each/`.
//!
//! ```
//! use sayso_agents::{Agent, Event};
//!
//! let text = r#"{"hook_event_name": "BeforeTool", "tool_name": "read_file", "tool_input": {"file_path": ".env"}}"#;
//! let event = Event::parse(text.as_bytes(), Agent::named("gemini")).unwrap();
//! assert_eq!(event.parts[0].call.to_string(), "Read(.env)");
//! ```

#![forbid(unsafe_code)]

mod agent;
pub mod approval;
mod call;
mod each;
mod event;
mod files;
mod install;
mod patch;
mod tool;

pub use agent::{Agent, Answer};
pub use call::Call;
pub use each::{CLAUDE, OTHERS, PROGRAMS, claude_decision};
pub use event::{Event, EventError, Moment};
pub use files::{guarded_paths, hook_endings};
pub use install::{Installed, Refusal};
pub use tool::Part;
