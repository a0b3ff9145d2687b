//! The binary, run as a user runs it. One module per command; one test program, so it links once.

mod completions;
mod explain;
mod hook;
mod init;
mod install;
mod learn;
mod mcp;
mod merge;
mod processes;
mod report;
mod rules;
mod scratch;
mod serve;
mod transcript;
