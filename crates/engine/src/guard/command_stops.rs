//! Deny and ask rules for Bash, held against every command that can run.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use sayso_policy::{Rule, Verdict};
use sayso_shell::Arg;

use super::meaning::{self, Fit, Meaning};
use super::{Run, Site, Stops, analysis};
use crate::{Reason, Session, Step};

/// What a session has worked out about its deny and its ask rules, in their order.
#[derive(Default)]
pub struct Readings([OnceLock<Vec<Reading>>; 2]);

struct Reading {
    /// `None` if only reading the whole rule can tell.
    program: Option<String>,
    /// This costs more than looking up the program, so it waits until that one runs.
    pipelines: OnceLock<Option<Vec<Vec<Meaning>>>>,
}

impl Reading {
    fn all(session: &Session, verdict: Verdict) -> Vec<Self> {
        let mut programs = FxHashMap::default();
        let reading = |rule| {
            let word = first_word(rule);
            let look_up = || session.guard.catalog.program_of(word).to_lowercase();
            let is_plain = !word.contains(['~', '$', '\'', '"']);
            let program = is_plain.then(|| programs.entry(word).or_insert_with(look_up).clone());
            Self { program, pipelines: OnceLock::new() }
        };
        session.policy.as_meant().for_tool(verdict, "Bash").map(reading).collect()
    }
}

fn first_word(rule: &Rule) -> &str {
    let content = rule.pattern.content.as_deref().unwrap_or_default();
    content.trim_start_matches(['*', ' ']).split([' ', ':', '*', '|']).next().unwrap_or_default()
}

pub fn find(stops: &mut Stops) {
    let session = stops.session;
    let rules = session.policy.as_meant();
    let runs = &stops.analysis.runs;
    let programs: BTreeSet<String> = runs.iter().map(|run| run.invocation.program.to_lowercase()).collect();
    for (verdict, readings) in [Verdict::Deny, Verdict::Ask].into_iter().zip(&session.readings.0) {
        let mut written = rules.for_tool(verdict, "Bash").peekable();
        if written.peek().is_none() {
            continue;
        }
        for (index, run) in runs.iter().enumerate() {
            for text in spellings(run) {
                rules.command(verdict, &text).for_each(|rule| add(stops, rule, index, Fit::Surely));
            }
        }
        let readings = readings.get_or_init(|| Reading::all(session, verdict));
        for (rule, reading) in written.zip(readings) {
            if reading.program.as_ref().is_none_or(|program| programs.contains(program))
                && let Some(content) = &rule.pattern.content
                && let Some(pipelines) = reading.pipelines.get_or_init(|| meaning::read(session, content))
            {
                by_meaning(stops, rule, pipelines);
            }
        }
    }
}

/// The texts that the host's own matching is tried on: the plain words, with and without what is before them.
pub fn spellings(run: &Run) -> Vec<String> {
    let mut texts = vec![run.text()];
    let name = run.argv[0].prefix().rsplit_once('/').map(|(_, name)| name);
    texts.extend(name.map(|name| analysis::spell(&[&[Arg::from(name)], &run.argv[1..]].concat())));
    // An allow rule sees past the options before a subcommand, so a deny rule's text must too.
    let subcommand = run
        .invocation
        .subcommands
        .first()
        .and_then(|name| run.argv.iter().position(|word| word.prefix() == name));
    let from_subcommand = subcommand
        .filter(|&position| position > 1)
        .map(|position| [&[run.invocation.program.as_str().into()], &run.argv[position..]].concat());
    texts.extend(
        from_subcommand
            .into_iter()
            .chain(super::proof::without_harmless_options(run))
            .map(|words| analysis::spell(&words)),
    );
    let assigned = run.environment.iter().map(|(name, value)| format!("{name}={value} {}", run.text()));
    texts.extend(assigned);
    texts
}

fn by_meaning<'a>(stops: &mut Stops<'_, 'a>, rule: &'a Rule, pipelines: &[Vec<Meaning>]) {
    let matches: Vec<Vec<(usize, Fit)>> =
        pipelines.iter().map(|pipeline| fitting_runs(stops, pipeline)).collect();
    let Some((last, earlier)) = matches.split_last() else { return };
    let others = earlier.iter().map(|runs| runs.iter().map(|&(_, fit)| fit).max().unwrap_or(Fit::No)).min();
    for &(index, fit) in last {
        add(stops, rule, index, fit.min(others.unwrap_or(Fit::Surely)));
    }
}

/// The runs that fit a pipeline's last command and get their input, by any route, from runs that fit the others.
fn fitting_runs(stops: &Stops, pipeline: &[Meaning]) -> Vec<(usize, Fit)> {
    let Some((last, earlier)) = pipeline.split_last() else { return Vec::new() };
    let fit = |meaning: &Meaning, index| meaning.fit(stops.session, stops.analysis, index);
    let is_into_shell = !earlier.is_empty() && last.is_shell();
    let whole = |(index, run): (usize, &Run)| {
        let (own, sources) =
            if is_into_shell { (Fit::Surely, &run.executes) } else { (fit(last, index), &run.fed_by) };
        let best_source =
            |meaning| sources.iter().map(|&source| fit(meaning, source)).max().unwrap_or(Fit::No);
        (index, if own == Fit::No { own } else { earlier.iter().map(best_source).fold(own, Fit::min) })
    };
    stops.analysis.runs.iter().enumerate().map(whole).filter(|&(_, fit)| fit != Fit::No).collect()
}

fn add<'a>(stops: &mut Stops<'_, 'a>, rule: &'a Rule, index: usize, fit: Fit) {
    let run = &stops.analysis.runs[index];
    let doubt = match (fit, run.site) {
        (Fit::No, _) => return,
        (Fit::Possibly, _) => Some("a word that can't be read could make it match"),
        (_, Site::ScriptBranch) => Some("a script may run it"),
        (_, Site::Elsewhere) => Some("it runs on another machine or in a container"),
        (_, Site::Call | Site::Script) => None,
    };
    let mut step = Step::by_rule(run.text(), rule);
    if let Some(why) = doubt {
        (step.verdict, step.reason) = (Verdict::Ask, Reason::Other(why.into()));
    }
    stops.add(step, Some(index));
}
