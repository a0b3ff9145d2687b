//! `sayso test`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use sayso_engine::guard::{Config, load_config};
use sayso_engine::test_file::{DEFAULT_PATH, SIZE_LIMIT, TestFile};
use sayso_engine::{CachedDisk, RealDisk, Session};
use sayso_policy::{Verdict, read_text};
use serde::Serialize;

use super::Outcome;
use super::sources::{GuardArgs, SourceArgs, load_and_warn};
use crate::output::decision::{self, AnswerJson};
use crate::output::{self, DIM, Format, GREEN, Inert, RED};

#[derive(clap::Args)]
pub struct Args {
    /// A call a line, optionally after allow, ask, ask-rule or deny [default: .claude/permissions.test]
    file: Option<PathBuf>,
    /// Read this machine's user, local and managed settings too, not only the project's shared file
    #[arg(long)]
    all_sources: bool,
    /// Show the calls that pass, too
    #[arg(long, short)]
    verbose: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    guard: GuardArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    passed: usize,
    failed: usize,
    guard: bool,
    cases: Vec<CaseJson<'a>>,
}

#[derive(Serialize)]
struct CaseJson<'a> {
    test_line: usize,
    expected: Verdict,
    passed: bool,
    #[serde(flatten)]
    answer: AnswerJson<'a>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let policy = load_and_warn(&if args.all_sources {
        args.sources.sources()?
    } else {
        args.sources.shared_sources()?
    });
    let places = policy.places();
    let path = args.file.clone().unwrap_or_else(|| places.project.join(DEFAULT_PATH));
    let name = places.shorten(&path);
    let mut file = match read_text(&path, SIZE_LIMIT) {
        Err(error) if error.is_missing() && args.file.is_none() => {
            bail!("there is no {name}; `sayso init --write` makes one, or name a file of calls")
        }
        text => TestFile::parse(&text?),
    };
    for (line, problem) in &file.bad_lines {
        output::error(format_args!("{name}:{line}: {problem}"));
    }
    if file.cases.is_empty() && file.bad_lines.is_empty() {
        bail!("{name} holds no call");
    }
    for case in &mut file.cases {
        case.request.mode = args.sources.mode.or(case.request.mode);
    }

    let disk = CachedDisk::new(RealDisk);
    let config = if args.all_sources { load_config(places)? } else { Config::builtin() };
    let session = Session::new(&policy, &disk).in_mode(args.sources.mode(&policy)).with_guard(&config);
    let guard = args.guard.choice().unwrap_or_else(|| file.wants_guard(&session));
    let mut tick = decision::progress();
    let results: Vec<_> = file.run(&session, guard).inspect(move |_| tick()).collect();
    let passed = results.iter().filter(|(case, answer)| case.is_met_by(answer)).count();
    let failed = results.len() - passed;

    if args.format == Format::Json {
        let cases = results.iter().map(|(case, answer)| CaseJson {
            test_line: case.line,
            expected: case.expected,
            passed: case.is_met_by(answer),
            answer: AnswerJson::new(&case.request.call, answer),
        });
        output::print_json(&Report { passed, failed, guard, cases: cases.collect() })?;
    } else {
        let mut out = output::stdout();
        for (case, answer) in &results {
            let (call, got) = (&case.request.call, answer.outcome().verdict);
            if !case.is_met_by(answer) {
                let place = format!("{}:{}", Inert(&name), case.line);
                writeln!(
                    out,
                    "{RED}FAIL{RED:#}   {place}: expected {}, got {got}: {}",
                    case.word(),
                    Inert(call)
                )?;
                writeln!(out, "       {DIM}{}{DIM:#}", Inert(decision::summary(answer, places)))?;
            } else if args.verbose {
                decision::write_brief(&mut out, call, answer, places)?;
            }
        }
        let style = if failed == 0 { GREEN } else { RED };
        let manner = if guard { " (with the guard)" } else { "" };
        writeln!(out, "{style}{passed} passed, {failed} failed{style:#}{manner}")?;
        out.flush()?;
    }
    Ok(match (file.bad_lines.len(), failed) {
        (0, 0) => Outcome::Fine,
        (0, _) => Outcome::Findings,
        _ => Outcome::BadInput,
    })
}
