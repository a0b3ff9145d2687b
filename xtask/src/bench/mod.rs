//! Times sayso through its binary, beside its peers, and prints Markdown tables.

mod commands;
mod history;
mod home;
mod hooks;
mod inputs;
mod measure;
mod page;
mod serve;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::home::Home;
use self::inputs::Workload;

/// Time every command, at the usual size and at ten times that
///
/// Needs Linux and GNU time. docs/benchmarks.md gives the method.
#[derive(clap::Args)]
pub struct Args {
    /// The tables to measure [default: all]
    suites: Vec<Suite>,
    /// Only the rows whose name holds this text
    #[arg(long, value_name = "TEXT", conflicts_with = "write")]
    only: Option<String>,
    /// The binary to time [default: a fresh release build]
    #[arg(long, value_name = "PATH")]
    sayso: Option<PathBuf>,
    /// A folder that holds the peers' programs, or links to them
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
    /// Real inputs: settings/*.json, and commands/*.jsonl with a JSON string a line
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// Also time a 10 GB history, which needs as much free disk
    #[arg(long)]
    huge: bool,
    /// Leave the inputs on disk, and print where, for a profiler
    #[arg(long)]
    keep: bool,
    /// Put the tables into docs/benchmarks.md
    #[arg(long)]
    write: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    Hooks,
    Commands,
    History,
    Serve,
}

/// What every suite works with.
struct Bench {
    sayso: PathBuf,
    scratch: PathBuf,
    workload: Workload,
    args: Args,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let sayso = self.sayso.clone().map_or_else(release_build, Ok)?;
        let sayso = sayso.canonicalize().with_context(|| sayso.display().to_string())?;
        let scratch = tempfile::Builder::new().prefix("sayso-bench-").disable_cleanup(self.keep).tempdir()?;
        if self.keep {
            eprintln!("The inputs stay in {}", scratch.path().display());
        }
        let workload = self.cases.as_deref().map_or_else(|| Ok(Workload::generated()), Workload::real)?;
        let suites = if self.suites.is_empty() { Suite::value_variants() } else { &self.suites }.to_vec();
        let bench = Bench { sayso, scratch: scratch.path().canonicalize()?, workload, args: self };
        bench.show("setting", &bench.setting()?)?;
        for suite in suites {
            let (name, table) = match suite {
                Suite::Hooks => ("hooks", hooks::table(&bench)?),
                Suite::Commands => ("commands", commands::table(&bench)?),
                Suite::History => ("history", history::table(&bench)?),
                Suite::Serve => ("serve", serve::table(&bench)?),
            };
            bench.show(name, &table)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Bench {
    fn home(&self, name: &str) -> Result<Home> {
        Home::new(self.scratch.join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-")))
    }

    /// Made once for each size.
    fn monorepo(&self, files: usize) -> Result<Home> {
        let home = self.home(&format!("monorepo {files}"))?;
        if !home.project.join("packages").exists() {
            inputs::monorepo(&home, files)?;
        }
        Ok(home)
    }

    fn wants(&self, row: &str) -> bool {
        self.args.only.as_ref().is_none_or(|text| row.contains(text))
    }

    fn peer(&self, program: &str) -> Option<PathBuf> {
        let found = self.args.peers.as_ref()?.join(program).canonicalize();
        found.inspect_err(|error| eprintln!("{program} is left out: {error}")).ok()
    }

    fn show(&self, name: &str, text: &str) -> Result<()> {
        println!("{text}");
        if self.args.write { page::replace(name, text) } else { Ok(()) }
    }

    fn setting(&self) -> Result<String> {
        let processors = fs::read_to_string("/proc/cpuinfo")?;
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let load = fs::read_to_string("/proc/loadavg")?;
        Ok(format!(
            "- Binary: {}\n- Machine: Linux on {}, {} cores, load {} at the start\n- Inputs: {}\n",
            String::from_utf8(Command::new(&self.sayso).arg("--version").output()?.stdout)?.trim(),
            model.map_or(std::env::consts::ARCH, |(_, name)| name),
            std::thread::available_parallelism()?,
            load.split(' ').next().unwrap_or_default(),
            self.workload.description,
        ))
    }
}

fn release_build() -> Result<PathBuf> {
    let target = crate::repository().join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--target-dir"]).arg(&target).current_dir(crate::repository());
    ensure!(cargo.status()?.success(), "the release build failed");
    Ok(target.join("release/sayso"))
}
