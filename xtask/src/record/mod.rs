//! `cargo xtask record`: asks the real Claude Code what it decides, offline and with no account.

mod answers;
mod jail;
mod model;
mod scenario;
mod session;

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use self::jail::Jail;
use self::scenario::Scenario;
pub use self::session::Jailed;
use crate::host::Host;

/// Ask the real Claude Code what it decides for tool calls (needs Linux and bubblewrap)
///
/// A file holds one scenario a line. Only "calls" is required, and other keys are kept:
///
///   {"name": "…", "mode": "default", "args": ["--flag"],
///    "settings": {"user": {…}, "project": {…}, "local": {…}, "managed": {…}},
///    "files": {"src/a.rs": "text"}, "links": {"link": "target"}, "setup": "git init",
///    "calls": [{"tool": "Bash", "input": {"command": "ls"}}]}
///
/// Settings given as a string are written as they stand. Paths start from the project,
/// /home/dev/project, which is trusted. Each call gains a "verdict" (allow, ask, deny, or
/// invalid where the host refused the input itself) and the host's "why", if it gave one.
///
/// Each scenario runs in its own jail, with no network and nothing of yours writable. A stand-in
/// model issues the calls, every prompt is declined, and allowed Bash commands are skipped.
/// Where the sandbox is on, each of those gains "inside", true or false.
///
/// With "run": true they run in the jail instead, and gain their "output". "reach" is then ask or
/// deny if the sandbox held a connection up.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Record {
    /// Files to record again, in place [default: from stdin to stdout]
    files: Vec<PathBuf>,
    /// Change nothing, and exit 1 if a verdict differs from the recorded one
    #[arg(long)]
    check: bool,
    /// Check only this many scenarios of each file, evenly spread
    #[arg(long, value_name = "N", requires = "check")]
    sample: Option<NonZero<usize>>,
    /// Put a program, such as a hook or an MCP server, on the jail's PATH as /opt/bin/NAME. A folder
    /// shows there too, read-only
    #[arg(long, value_name = "FILE")]
    mount: Vec<PathBuf>,
    /// Add the transcript that the host wrote to each scenario
    #[arg(long, conflicts_with = "check")]
    transcript: bool,
    /// How many scenarios run at once [default: one for each processor]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    host: Host,
}

/// A scenario as it stands in its file.
struct Line<'a> {
    number: usize,
    text: &'a str,
    scenario: Scenario,
}

impl Record {
    pub fn run(&self) -> Result<ExitCode> {
        let jobs = self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
        rayon::ThreadPoolBuilder::new().num_threads(jobs).build_global()?;
        let jail = Jail::new(self.host.binary()?, &self.mount, self.transcript)?;
        let mut changed = 0;
        if self.files.is_empty() {
            changed += self.record(&jail, None).context("stdin")?;
        }
        for file in &self.files {
            changed += self.record(&jail, Some(file)).with_context(|| file.display().to_string())?;
        }
        Ok(ExitCode::from(u8::from(self.check && changed > 0)))
    }

    /// Records one file, or stdin, and returns how many verdicts changed.
    fn record(&self, jail: &Jail, file: Option<&Path>) -> Result<usize> {
        let text = file.map_or_else(|| io::read_to_string(io::stdin()), fs::read_to_string)?;
        let lines = spread(parse(&text)?, self.sample);
        let answers = ask_all(jail, &lines)?;
        if !self.check {
            let recorded = render(&lines, &answers)?;
            match file {
                Some(file) => replace(file, &recorded)?,
                None => return Ok(io::stdout().write_all(recorded.as_bytes()).map(|()| 0)?),
            }
        }

        let name = file.unwrap_or(Path::new("stdin")).display();
        let mut changed = 0;
        for (line, answer) in lines.iter().zip(&answers) {
            for change in line.scenario.changes(answer) {
                writeln!(io::stdout(), "{name}:{}: {change}", line.number)?;
                changed += 1;
            }
        }
        let calls: usize = answers.iter().map(|answer| answer.calls.len()).sum();
        eprintln!("{name}: {changed} of {calls} verdicts changed");
        Ok(changed)
    }
}

fn parse(text: &str) -> Result<Vec<Line<'_>>> {
    (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(number, text)| {
            let scenario = Scenario::parse(text).with_context(|| format!("line {number}"))?;
            Ok(Line { number, text, scenario })
        })
        .collect()
}

/// Keeps `count` items, evenly spread, so that a check is the same on every run.
fn spread<T>(items: Vec<T>, count: Option<NonZero<usize>>) -> Vec<T> {
    let total = items.len();
    let count = count.map_or(total, NonZero::get).min(total);
    (0..).zip(items).filter(|(index, _)| index * count % total < count).map(|(_, item)| item).collect()
}

fn ask_all(jail: &Jail, lines: &[Line]) -> Result<Vec<Scenario>> {
    let progress = ProgressBar::new(lines.len() as u64);
    let answers: Result<Vec<_>> = lines
        .par_iter()
        .with_max_len(1)
        .map(|line| jail.ask(line.text).with_context(|| format!("line {}", line.number)))
        .inspect(|_| progress.inc(1))
        .collect();
    progress.finish_and_clear();
    answers
}

/// A scenario that came back the same keeps its line, so that a diff shows only what changed.
fn render(lines: &[Line], answers: &[Scenario]) -> Result<String> {
    let mut text = String::new();
    for (line, answer) in lines.iter().zip(answers) {
        if line.scenario.json == answer.json {
            text += line.text;
        } else {
            text += &serde_json::to_string(&answer.json)?;
        }
        text.push('\n');
    }
    Ok(text)
}

fn replace(file: &Path, text: &str) -> Result<()> {
    let file = file.canonicalize()?;
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "not a regular file; send it to stdin instead");
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_spread_over_the_whole_file() {
        assert_eq!(spread((0..10).collect(), NonZero::new(3)), [0, 4, 7]);
        assert_eq!(spread((0..3).collect(), NonZero::new(9)), [0, 1, 2]);
        assert_eq!(spread((0..3).collect(), None), [0, 1, 2]);
    }

    #[test]
    fn a_bad_line_is_named_by_its_number() {
        let error = parse("\u{feff}{\"calls\": []}\r\n\r\n{\"name\": \"x\"}\r\n").err().unwrap();
        assert_eq!(format!("{error:#}"), "line 3: missing field `calls`");
    }

    #[test]
    fn only_a_changed_scenario_is_written_anew() {
        let lines = parse("{ \"calls\": [] }\n{ \"calls\": [] }\n").unwrap();
        let answers =
            [r#"{"calls": []}"#, r#"{"calls": [], "host": "2"}"#].map(|text| Scenario::parse(text).unwrap());
        assert_eq!(render(&lines, &answers).unwrap(), "{ \"calls\": [] }\n{\"calls\":[],\"host\":\"2\"}\n");
    }
}
