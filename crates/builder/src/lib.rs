//! Proposes permission rules from a project, its history and its MCP servers.

#![forbid(unsafe_code)]

pub mod mcp;
pub mod merge;
mod proposal;

pub use proposal::{Origin, Proposal, Proposed};
