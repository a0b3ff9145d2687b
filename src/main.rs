//! The `sayso` binary: arguments, one file per command, and rendering.

mod commands;
mod hook;
mod log;
mod output;

use std::process::ExitCode;

use crate::commands::Outcome;

fn main() -> ExitCode {
    // The hook runs before every tool call, and building the whole command line's parser would double its time.
    match hook::Args::usual().map_or_else(commands::run, |args| Ok(hook::run(args))) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Ok(Outcome::BadInput) => ExitCode::from(2),
        Ok(Outcome::Status(code)) => ExitCode::from(code),
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
