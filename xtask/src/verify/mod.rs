//! Checks the catalog's harmless entries against the real programs, and notes what passed in its ledger.

mod judge;
mod plans;
mod probe;
mod stand_in;
mod trace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use sayso_programs::{Catalog, LedgerLine};

pub use probe::Probe;
use probe::Report;

const LEDGER: &str = "crates/programs/catalog/verified.txt";
const HEADING: &str =
    "# What `cargo xtask verify` has checked against the real programs. It writes this file.\n";

/// Where the jail has the sample home, which it copies for each fresh start.
const SAMPLE: &str = "/opt/sample";
const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/project";

/// Run the catalog's harmless entries, option by option, against the real programs
///
/// Each command runs in a jail under strace. It is a fault if it writes, reads or shows a file, starts a
/// program or connects anywhere without its entry saying so. What passes goes into catalog/verified.txt.
#[derive(clap::Args)]
pub struct Verify {
    /// Only the commands that start with one of these, such as `git` or `git log`
    commands: Vec<String>,
    /// Change nothing, and fail unless all that the ledger lists passes again
    #[arg(long)]
    check: bool,
    /// With --check, try only one option in this many. The commit decides which
    #[arg(long, default_value_t = 1, requires = "check", value_parser = clap::value_parser!(u64).range(1..))]
    one_in: u64,
    /// Say why each option that did not pass was left out
    #[arg(short, long)]
    verbose: bool,
    /// The conda environment with the programs. It is made with micromamba if it is missing
    #[arg(long, default_value = "target/tools/verify")]
    programs: PathBuf,
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let path = crate::repository().join(LEDGER);
        let text = fs::read_to_string(&path)?;
        let old: BTreeMap<&str, LedgerLine> =
            LedgerLine::all(&text).map(|line| (line.command, line)).collect();
        let plans = plans::all()?;
        let is_chosen = |command: &&String| {
            let starts_with = |start: &String| format!("{command} ").starts_with(&format!("{start} "));
            self.commands.is_empty() || self.commands.iter().any(starts_with)
        };
        let chosen: Vec<&String> = plans.keys().filter(is_chosen).collect();
        ensure!(!chosen.is_empty(), "xtask/verify/plans.toml has no such command");

        let jail = Jail::prepare(&crate::repository().join(&self.programs))?;
        let commit = output(Command::new("git").args(["rev-parse", "--short=8", "HEAD"]))?;
        let turn = (u64::from_str_radix(&commit, 16)? % self.one_in) as usize;
        let bar = ProgressBar::new(chosen.len() as u64);
        let faults = AtomicUsize::new(0);
        let probe = |command: &&String| {
            let listed = old.get(command.as_str()).map_or("", |line| line.spellings).split_whitespace();
            let only: Option<Vec<&str>> =
                self.check.then(|| listed.skip(turn).step_by(self.one_in as usize).collect());
            let report = jail.probe(command, only.as_deref()).with_context(|| format!("`{command}`"))?;
            faults.fetch_add(bar.suspend(|| self.tell(command, &report)), Ordering::Relaxed);
            bar.inc(1);
            Ok(report)
        };
        let reports: Vec<Report> = chosen.par_iter().with_max_len(1).map(probe).collect::<Result<_>>()?;
        bar.finish_and_clear();

        let mut lines: BTreeMap<&str, String> = (old.iter())
            .filter(|(command, _)| plans.contains_key(**command))
            .map(|(command, line)| (*command, format!("{line}\n")))
            .collect();
        let faults = faults.into_inner();
        for (command, report) in chosen.iter().zip(&reports) {
            let fingerprint = Catalog::builtin().checklist(command).context("no entry")?.fingerprint;
            let line = LedgerLine { command, fingerprint, spellings: &report.passed.join(" ") };
            lines.insert(command, if report.passed.is_empty() { String::new() } else { format!("{line}\n") });
        }
        if !self.check {
            fs::write(path, lines.into_values().fold(HEADING.to_owned(), |text, line| text + &line))?;
        }
        let sum = |count: fn(&Report) -> usize| reports.iter().map(count).sum::<usize>();
        eprintln!(
            "{} commands, {} runs: {} spellings passed, {} left out, {faults} faults",
            reports.len(),
            sum(|report| report.runs),
            sum(|report| report.passed.len()),
            sum(|report| report.left_out.len()),
        );
        Ok(ExitCode::from(u8::from(faults > 0)))
    }

    /// Prints what went wrong, and returns how much of it is a fault.
    fn tell(&self, command: &str, report: &Report) -> usize {
        report.faults.iter().for_each(|(fault, line)| println!("fault: `{line}` {fault}"));
        let is_lost = self.check || report.passed.is_empty();
        for (spelling, why) in report.left_out.iter().filter(|_| is_lost || self.verbose) {
            println!("{}: {command} {spelling}: {why}", if is_lost { "fault" } else { "left out" });
        }
        report.faults.len() + if is_lost { report.left_out.len() } else { 0 }
    }
}

struct Jail {
    sample: tempfile::TempDir,
    /// Each has a `bin`, and lies in the jail where it lies outside.
    prefixes: [PathBuf; 2],
}

impl Jail {
    fn prepare(programs: &Path) -> Result<Self> {
        let data = crate::repository().join("xtask/verify");
        if !programs.exists() {
            let mut create = Command::new("micromamba");
            output(
                create.args(["create", "-y", "-p"]).arg(programs).arg("-f").arg(data.join("environment.yml")),
            )?;
        }
        let rust = output(Command::new("rustc").args(["--print", "sysroot"]))?;
        let jail = Self { sample: tempfile::tempdir()?, prefixes: [programs.canonicalize()?, rust.into()] };
        let mut build = jail.command();
        build.arg("--bind").arg(jail.sample.path()).arg(HOME).args(["--chdir", HOME, "bash", "-c"]);
        output(build.arg(fs::read_to_string(data.join("sample.sh"))?))?;
        Ok(jail)
    }

    fn command(&self) -> Command {
        let mut command = crate::jail::empty();
        command.args(["--hostname", "localhost"]);
        let mut path = String::new();
        for prefix in &self.prefixes {
            command.arg("--ro-bind").args([prefix, prefix]);
            path += &format!("{}/bin:", prefix.display());
        }
        command.args(["--setenv", "PATH", &(path + "/usr/bin:/usr/sbin"), "--setenv", "HOME", HOME]);
        command
    }

    fn probe(&self, command: &str, only: Option<&[&str]>) -> Result<Report> {
        let mut jail = self.command();
        jail.arg("--ro-bind").arg(self.sample.path()).arg(SAMPLE);
        for name in ["passwd", "group", "hosts"] {
            jail.args(["--symlink", &format!("{SAMPLE}/etc/{name}"), &format!("/etc/{name}")]);
        }
        jail.arg("--ro-bind").arg(env::current_exe()?).args(["/opt/xtask", "/opt/xtask", "probe", command]);
        jail.args(only.map(|spellings| format!("--only={}", spellings.join(" "))));
        Ok(serde_json::from_str(&output(&mut jail)?)?)
    }
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("can't run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
