//! The binary, run as a user runs it. One module per command; one test program, so it links once.

mod agents;
mod bad_input;
mod check;
mod completions;
mod diff;
mod doctor;
mod exceptions;
mod explain;
mod hook;
mod hook_on_settings;
mod init;
mod install;
mod learn;
mod log;
mod man;
mod manual;
mod mcp;
mod merge;
mod other_sources;
mod pause;
mod plugin;
mod processes;
mod profile;
mod report;
mod rules;
mod safeguard_settings;
#[cfg(target_os = "linux")]
mod sandbox;
mod schema;
mod scratch;
mod serve;
mod sync;
mod transcript;
