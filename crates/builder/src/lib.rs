//! Proposes permission rules from a project, its history and its MCP servers.

#![forbid(unsafe_code)]

pub mod generalise;
pub mod history;
pub mod mcp;
pub mod merge;
pub mod plan;
pub mod project;
mod proposal;
pub mod sandbox;
pub mod tasks;
mod trial;

pub use proposal::{Origin, Proposal, Proposed};
