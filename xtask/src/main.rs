//! Maintainers' tasks, run as `cargo xtask TASK`.

mod bench;
mod host;
mod jail;
mod record;
mod verify;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    Bench(bench::Args),
    /// Install Claude Code from npm under target/, and print the path of its binary
    Host(host::Host),
    Record(record::Record),
    #[command(hide = true)]
    Jailed(record::Jailed),
    Verify(verify::Verify),
    #[command(hide = true)]
    Probe(verify::Probe),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bench(bench) => bench.run(),
        Task::Host(host) => host.binary().map(|path| {
            println!("{}", path.display());
            ExitCode::SUCCESS
        }),
        Task::Record(record) => record.run(),
        Task::Jailed(jailed) => jailed.run(),
        Task::Verify(verify) => verify.run(),
        Task::Probe(probe) => probe.run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
