//! Proposes permission rules from a project, its history and its MCP servers.

#![forbid(unsafe_code)]

pub mod mcp;
mod proposal;

pub use proposal::{Origin, Proposal, Proposed};
