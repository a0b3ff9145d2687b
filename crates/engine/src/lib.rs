//! Decides a tool call: as Claude Code does, and as the rules' author meant.

#![forbid(unsafe_code)]
