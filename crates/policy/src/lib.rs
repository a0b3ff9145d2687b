//! Claude Code's permission rules and the settings files that hold them.

#![forbid(unsafe_code)]

pub mod secrets;
