//! Deny and ask rules for Bash, held against every command that can run.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use sayso_programs::{Catalog, Invocation};
use sayso_rules::{Rule, Verdict};
use sayso_shell::Arg;

use super::Stops;
use super::meaning::{self, Fit, Meaning};
use crate::search::{Run, Site, spell};
use crate::{Context, Stop, Unsure};

/// What a context has worked out about its deny and its ask rules, in their order.
#[derive(Default)]
pub struct Readings([OnceLock<Vec<Reading>>; 2]);

struct Reading {
    /// `None` if only reading the whole rule can tell.
    program: Option<String>,
    /// This costs more than looking up the program, so it waits until that one runs.
    pipelines: OnceLock<Option<Vec<Vec<Meaning>>>>,
}

impl Reading {
    fn all(context: &Context, verdict: Verdict) -> Vec<Self> {
        let mut programs = FxHashMap::default();
        let reading = |rule| {
            let word = first_word(rule);
            let look_up = || context.config.catalog.program_of(word).to_lowercase();
            let is_plain = !word.contains(['~', '$', '\'', '"']);
            let program = is_plain.then(|| programs.entry(word).or_insert_with(look_up).clone());
            Self { program, pipelines: OnceLock::new() }
        };
        context.rules.for_tool(verdict, "Bash").map(reading).collect()
    }
}

fn first_word(rule: &Rule) -> &str {
    let content = rule.pattern.content.as_deref().unwrap_or_default();
    content.trim_start_matches(['*', ' ']).split([' ', ':', '*', '|']).next().unwrap_or_default()
}

pub fn find(stops: &mut Stops) {
    let context = stops.context;
    let rules = context.rules;
    let runs = &stops.analysis.runs;
    let programs: BTreeSet<String> = runs.iter().map(|run| run.invocation.program.to_lowercase()).collect();
    for (verdict, readings) in [Verdict::Deny, Verdict::Ask].into_iter().zip(&context.readings.0) {
        let mut written = rules.for_tool(verdict, "Bash").peekable();
        if written.peek().is_none() {
            continue;
        }
        for (index, run) in runs.iter().enumerate() {
            for text in spellings(&context.config.catalog, run).into_iter().chain(with_branch(stops, index)) {
                rules.command(verdict, &text).for_each(|rule| add(stops, rule, index, Fit::Surely));
            }
        }
        let readings = readings.get_or_init(|| Reading::all(context, verdict));
        for (rule, reading) in written.zip(readings) {
            if reading.program.as_ref().is_none_or(|program| programs.contains(program))
                && let Some(content) = &rule.pattern.content
                && let Some(pipelines) =
                    reading.pipelines.get_or_init(|| meaning::read(context, content, Catalog::describe))
            {
                by_meaning(stops, rule, pipelines, |_| true);
            }
        }
    }
}

/// The texts that a rule's own text is tried on: the plain words, with and without what is before them.
pub fn spellings(catalog: &Catalog, run: &Run) -> Vec<String> {
    let mut texts = vec![run.text()];
    let name = run.argv[0].prefix().rsplit_once('/').map(|(_, name)| name);
    texts.extend(name.map(|name| spell(&[&[Arg::from(name)], &run.argv[1..]].concat())));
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
        from_subcommand.into_iter().chain(catalog.without_asides(&run.argv)).map(|words| spell(&words)),
    );
    texts.extend(run.invocation.understood.then(|| canonical(&run.invocation, &run.invocation.operands)));
    let assigned = run.environment.iter().map(|(name, value)| format!("{name}={value} {}", run.text()));
    texts.extend(assigned);
    texts
}

/// With each option under its canonical name, for a rule such as `gh api *--method*`.
fn canonical(invocation: &Invocation, operands: &[Arg]) -> String {
    let names =
        [&invocation.program].into_iter().chain(&invocation.subcommands).map(|name| Arg::from(&**name));
    let options =
        invocation.options.iter().flat_map(|option| [Some(Arg::from(&*option.name)), option.value.clone()]);
    spell(&names.chain(options.flatten()).chain(operands.iter().cloned()).collect::<Vec<_>>())
}

/// A `git push` that leaves its remote or its branch unsaid, with both spelled out.
fn with_branch(stops: &Stops, index: usize) -> Vec<String> {
    let invocation = &stops.analysis.runs[index].invocation;
    let Some(operands) = crate::safeguards::implied_push(stops.context, stops.analysis, index) else {
        return Vec::new();
    };
    vec![canonical(invocation, &operands), format!("git push {}", spell(&operands))]
}

pub fn by_meaning<'a>(
    stops: &mut Stops<'_, 'a>,
    rule: &'a Rule,
    pipelines: &[Vec<Meaning>],
    counts: impl Fn(usize) -> bool,
) {
    let matches: Vec<Vec<(usize, Fit)>> =
        pipelines.iter().map(|pipeline| fitting_runs(stops, pipeline)).collect();
    let Some((last, earlier)) = matches.split_last() else { return };
    let others = earlier.iter().map(|runs| runs.iter().map(|&(_, fit)| fit).max().unwrap_or(Fit::No)).min();
    for &(index, fit) in last.iter().filter(|&&(index, _)| counts(index)) {
        add(stops, rule, index, fit.min(others.unwrap_or(Fit::Surely)));
    }
}

/// The runs that fit a pipeline's last command and get their input, by any route, from runs that fit the others.
fn fitting_runs(stops: &Stops, pipeline: &[Meaning]) -> Vec<(usize, Fit)> {
    let Some((last, earlier)) = pipeline.split_last() else { return Vec::new() };
    let fit = |meaning: &Meaning, index| meaning.fit(stops.context, stops.analysis, index);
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

pub fn add<'a>(stops: &mut Stops<'_, 'a>, rule: &'a Rule, index: usize, fit: Fit) {
    let run = &stops.analysis.runs[index];
    let unsure = match (fit, run.site) {
        (Fit::No, _) => return,
        (Fit::Possibly, _) => Some(Unsure::UnknownWord),
        (_, Site::ScriptBranch) => Some(Unsure::InScript),
        (_, Site::Elsewhere) => Some(Unsure::Elsewhere),
        (_, Site::Call | Site::Script) => None,
    };
    stops.add(Stop::by_rule(run.text(), rule, unsure), Some(index));
}
