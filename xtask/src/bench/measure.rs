//! Runs programs in turn and times them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::home::Home;

const PATIENCE: &str = "60";
const TIMED_OUT: i32 = 124;
const FEWEST_RUNS: usize = 3;

pub struct Job<'a> {
    pub home: &'a Home,
    pub program: &'a Path,
    pub args: Vec<String>,
    /// Each run gets the next one on its standard input.
    pub inputs: &'a [String],
    /// A file, and the text that is written to it before each run.
    pub restore: Option<(&'a str, &'a str)>,
}

#[derive(Default)]
pub struct Times(Vec<Duration>);

pub struct Measured {
    pub wall: Times,
    pub processor: Times,
    pub peak_kilobytes: u64,
    /// What the first run printed.
    pub output: PathBuf,
}

impl Times {
    pub fn push(&mut self, time: Duration) {
        self.0.insert(self.0.partition_point(|other| *other < time), time);
    }

    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() - 1) * percent / 100]
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }
}

/// Runs the jobs by turns, so that a busy moment falls on all alike. Each stops after `most_runs` or `budget`.
pub fn by_turns(jobs: &[Job], most_runs: usize, budget: Duration) -> Result<Vec<Measured>> {
    let mut results = jobs.iter().enumerate().map(|(n, job)| job.first_run(n)).collect::<Result<Vec<_>>>()?;
    let mut spent = vec![Duration::ZERO; jobs.len()];
    for round in 0..most_runs {
        for ((job, result), spent) in jobs.iter().zip(&mut results).zip(&mut spent) {
            if round < FEWEST_RUNS || *spent < budget {
                let before = processor_time_of_children();
                let mut command = job.home.command(job.program);
                let (_, wall) = job.run(command.stdout(Stdio::null()).stderr(Stdio::null()), round)?;
                result.wall.push(wall);
                result.processor.push(processor_time_of_children() - before);
                *spent += wall;
            }
        }
    }
    Ok(results)
}

impl<'a> Job<'a> {
    pub fn new(home: &'a Home, program: &'a Path, args: &str) -> Self {
        let args = args.split_whitespace().map(str::to_owned).collect();
        Self { home, program, args, inputs: &[], restore: None }
    }

    pub fn alone(self) -> Result<Measured> {
        Ok(by_turns(&[self], 15, Duration::from_millis(500))?.remove(0))
    }

    /// Warms the caches, proves that the job works, and takes its memory. GNU time starts it, because
    /// a child of this process would inherit this process's peak.
    fn first_run(&self, number: usize) -> Result<Measured> {
        let [memory, output, errors] =
            ["memory", "output", "errors"].map(|name| self.home.path.join(format!("{name}-{number}.txt")));
        let mut command = self.home.command("timeout");
        command.args([PATIENCE, "time", "--quiet", "--format=%M", "--output"]).arg(&memory).arg(self.program);
        let (status, _) =
            self.run(command.stdout(File::create(&output)?).stderr(File::create(&errors)?), 0)?;
        let name = format!("{} {}", self.program.display(), self.args.first().map_or("", String::as_str));
        ensure!(status.code() != Some(TIMED_OUT), "{name} took over {PATIENCE} s in {:?}", self.home.project);
        ensure!(matches!(status.code(), Some(0 | 1)), "{name}: {status}: {}", fs::read_to_string(errors)?);
        let peak_kilobytes = fs::read_to_string(memory)?.trim().parse().context("`time` is not GNU time")?;
        Ok(Measured { wall: Times::default(), processor: Times::default(), peak_kilobytes, output })
    }

    fn run(&self, command: &mut Command, round: usize) -> Result<(ExitStatus, Duration)> {
        if let Some((name, text)) = self.restore {
            self.home.write(name, text)?;
        }
        let input = self.inputs.iter().cycle().nth(round).map_or("", String::as_str);
        command.args(&self.args).stdin(Stdio::piped());
        let start = Instant::now();
        let mut child = command.spawn().with_context(|| format!("can't run {:?}", command.get_program()))?;
        // A program may answer before it has read everything.
        let _ = child.stdin.take().context("no pipe")?.write_all(input.as_bytes());
        Ok((child.wait()?, start.elapsed()))
    }
}

fn processor_time_of_children() -> Duration {
    // SAFETY: zeroes are a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let micros =
        [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as u64 * 1_000_000 + time.tv_usec as u64);
    Duration::from_micros(micros.iter().sum())
}
