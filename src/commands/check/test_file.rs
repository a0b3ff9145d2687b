//! The project's `permissions.test`, run as `sayso test` runs it.

use sayso_audit::{Example, Excerpt, FAILED_TEST, Finding, Severity};

use sayso_engine::test_file::{ASK_RULE, Case, DEFAULT_PATH, SIZE_LIMIT, TestFile};
use sayso_engine::{CachedDisk, RealDisk, Session, host};
use sayso_policy::{BOM, Policy, Rule, Verdict, edit, read_text};

use super::Args;
use crate::output::{self, decision};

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

/// A fix has removed an ask rule on purpose, so the `ask-rule` lines that tested it go too.
pub fn drop_tests_of_removed_rules(before: &Policy, after: &Policy) -> anyhow::Result<()> {
    let is_gone =
        |rule: &Rule| rule.verdict == Verdict::Ask && after.all_rules().all(|kept| kept.text != rule.text);
    let path = before.places().project.join(DEFAULT_PATH);
    if !path.exists() || !before.all_rules().any(is_gone) {
        return Ok(());
    }
    let [before_fix, after_fix] = [before, after].map(|policy| Session::new(policy, &RealDisk));
    let is_orphan = |case: &&Case| {
        let [old, new] =
            [&before_fix, &after_fix].map(|session| host::decide(session, &case.request.call).rule());
        case.word() == ASK_RULE
            && old.is_some_and(is_gone)
            && new.is_none_or(|rule| rule.verdict != Verdict::Ask)
    };
    let changed = edit::update(&path, |text| -> anyhow::Result<String> {
        let orphans: Vec<usize> = TestFile::parse(text.trim_start_matches(BOM))
            .cases
            .iter()
            .filter(is_orphan)
            .map(|case| case.line)
            .collect();
        Ok(text
            .split_inclusive('\n')
            .zip(1..)
            .filter(|(_, line)| !orphans.contains(line))
            .map(|(text, _)| text)
            .collect())
    })?;
    if changed {
        output::remark(format_args!("Removed the tests of those ask rules from {DEFAULT_PATH}."));
    }
    Ok(())
}
