//! A guarded terminal as an MCP server.

#![forbid(unsafe_code)]
