//! `sayso completions`.

use std::io::Write;

use clap::CommandFactory;

use super::{Cli, Outcome};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sayso", &mut script);
    crate::output::raw_stdout().write_all(&script)?;
    Ok(Outcome::Fine)
}
