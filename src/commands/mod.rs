//! The command line: one variant and one file per command.

mod approve;
mod check;
mod completions;
mod diff;
mod doctor;
mod except;
mod explain;
mod help;
mod history;
mod init;
mod install;
mod learn;
mod load;
mod log;
mod man;
mod mcp;
mod merge;
mod overview;
mod pause;
mod profile;
mod read_only;
mod report;
mod rules;
mod safeguards;
mod sandbox;
mod serve;
mod sources;
mod sync;
mod test;
pub mod why;

use clap::{FromArgMatches, Parser, Subcommand};

/// Build, explain, test and enforce Claude Code's permissions.
#[derive(Parser)]
#[command(name = "sayso", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

/// Runs what the command line asks for.
pub fn run() -> anyhow::Result<Outcome> {
    Cli::from_arg_matches(&help::grouped().get_matches())?.run()
}

impl Cli {
    fn run(self) -> anyhow::Result<Outcome> {
        self.command.map_or_else(overview::run, Command::run)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Propose least-privilege rules for this project, test them, and apply them on consent
    Init(init::Args),
    /// Show what becomes of a tool call, and which rule decides
    Explain(explain::Args),
    /// Check a file of calls against their expected decisions
    Test(test::Args),
    /// Show the rules in force, and those that have no effect
    Load(load::Args),
    /// Add rules to a settings file, keeping every other byte
    Add(rules::Args),
    /// Remove rules from a settings file, keeping every other byte
    Remove(rules::Args),
    /// Join files of rules into one set, and report what is at odds
    Merge(merge::Args),
    /// Bring the rules that came from a team's file up to date
    Sync(sync::Args),
    /// Find dead, broad and leaky rules, and mend them
    Check(check::Args),
    /// The half of `check` that finds what is wrong with the files as written
    Lint(check::Args),
    /// The half of `check` that finds what gets past the rules
    Bypass(check::Args),
    /// Show what a change of settings permits
    Diff(diff::Args),
    /// Show whether the settings and the guard are in force
    Doctor(doctor::Args),
    /// The guard: answer one hook event from standard input
    Hook(crate::hook::Args),
    /// Make Claude Code, or another agent, run the guard before every tool call
    Install(install::Args),
    /// Take the guard out of the settings
    Uninstall(install::Target),
    /// Show what the agents did, and what the guard stopped
    Log(log::Args),
    /// Explain a stop, and offer the narrowest ways to end it
    Why(why::Args),
    /// List the exceptions to the guard's stops, or add or remove one
    Except(except::Args),
    /// Deny all of a program but the commands that only read
    ReadOnly(read_only::Args),
    /// List the safeguards, or set one to off, ask or deny
    Safeguards(safeguards::Args),
    /// Lift the guard's asks and safeguards in this project for a while
    Pause(pause::Args),
    /// End the pause in this project
    Resume(pause::Target),
    /// Let one stopped call through, for an agent that can't ask you
    Approve(approve::Args),
    /// Propose the few narrow rules that would have ended the most prompts
    Learn(learn::Args),
    /// Show how often you are asked and why, in the terminal or as a page
    Report(report::Args),
    /// Propose one rule for each tool of your MCP servers, and check them for drift
    Mcp(mcp::Args),
    /// Keep named rule sets, and switch between them
    Profile(profile::Args),
    /// Offer a guarded terminal to any MCP client
    Serve(serve::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page
    Man,
}

/// How a command that ran to its end came out. An `Err` is bad input too.
#[must_use]
pub enum Outcome {
    Fine,
    Findings,
    /// Part of the input was bad; the command has said which and has done the rest.
    BadInput,
    /// An exit status that a protocol or a child process dictates.
    Status(u8),
}

impl Command {
    fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Explain(args) => explain::run(args),
            Self::Test(args) => test::run(args),
            Self::Load(args) => load::run(args),
            Self::Add(args) => rules::add(args),
            Self::Remove(args) => rules::remove(args),
            Self::Check(args) => check::run(args, None),
            Self::Lint(args) => check::run(args, Some(sayso_audit::Half::Lint)),
            Self::Bypass(args) => check::run(args, Some(sayso_audit::Half::Bypass)),
            Self::Diff(args) => diff::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Hook(args) => Ok(crate::hook::run(args)),
            Self::Install(args) => install::install(args),
            Self::Uninstall(args) => install::uninstall(args),
            Self::Log(args) => log::run(args),
            Self::Why(args) => why::run(args),
            Self::Except(args) => except::run(args),
            Self::ReadOnly(args) => read_only::run(args),
            Self::Safeguards(args) => safeguards::run(args),
            Self::Pause(args) => pause::pause(args),
            Self::Resume(args) => pause::resume(args),
            Self::Approve(args) => approve::run(args),
            Self::Learn(args) => learn::run(args),
            Self::Report(args) => report::run(args),
            Self::Mcp(args) => mcp::run(args),
            Self::Init(args) => init::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Sync(args) => sync::run(args),
            Self::Profile(args) => profile::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man => man::run(),
        }
    }
}
