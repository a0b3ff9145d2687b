//! The project's `permissions.test`, run as `sayso test` runs it.

use sayso_audit::{Example, Excerpt, FAILED_TEST, Finding, Severity};

use sayso_engine::test_file::{DEFAULT_PATH, SIZE_LIMIT, TestFile};
use sayso_engine::{CachedDisk, RealDisk, Session};
use sayso_policy::{Policy, read_text};

use super::Args;
use crate::output::decision;

pub fn failures(args: &Args) -> anyhow::Result<Vec<Finding>> {
    let policy = Policy::load(&args.sources.shared_sources()?);
    let path = policy.places().project.join(DEFAULT_PATH);
    let text = match read_text(&path, SIZE_LIMIT) {
        Err(error) if error.is_missing() => return Ok(Vec::new()),
        text => text?,
    };
    let lines: Vec<&str> = text.lines().collect();
    let finding = |line: usize, message: String, fix: &str| {
        let excerpt = Some(Excerpt::new(lines[line - 1], 0..lines[line - 1].len()));
        Finding { line, excerpt, ..Finding::new(&FAILED_TEST, Severity::High, message, fix).in_file(&path) }
    };
    let file = TestFile::parse(&text);
    let disk = CachedDisk::new(RealDisk);
    let session = Session::new(&policy, &disk).in_mode(args.sources.mode(&policy));
    let with_guard = args.guard.choice().unwrap_or_else(|| file.wants_guard(&session));
    let failed = file.run(&session, with_guard).filter(|(case, answer)| !case.is_met_by(answer)).map(
        |(case, answer)| {
            let verdict = answer.outcome().verdict;
            let message = format!(
                "Expected {}, but it is {verdict}: {}.",
                case.word(),
                decision::summary(&answer, policy.places())
            );
            finding(case.line, message, "Change the rules, or else the expectation.")
                .shown_by(Example { call: case.request.call.clone(), verdict })
        },
    );
    let unread = file
        .bad_lines
        .iter()
        .map(|(line, problem)| finding(*line, format!("This line is no test: {problem}."), "Correct it."));
    Ok(unread.chain(failed).collect())
}
