//! Decisions as text and as JSON.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sayso_engine::guard::Gap;
use sayso_engine::host::sandbox::Placement;
use sayso_engine::test_file::Answer;
use sayso_engine::{Call, Decision, Open, Reason, Remedy, Step};
use sayso_policy::{Access, Mode, Places, Rule, Scope, Verdict};
use serde::{Serialize, Serializer};

use super::{BOLD, DIM, Inert, verdict_style};

/// Call it after each decision: once a second has passed, it shows their count until it is dropped.
pub fn progress() -> impl FnMut() {
    let style =
        ProgressStyle::with_template("{spinner} {human_pos} calls decided").expect("a valid template");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let mut count = 0;
    move || {
        count += 1;
        if count % 1024 == 0 && bar.elapsed().as_secs() > 0 {
            bar.set_position(count);
        }
    }
}

/// Every step, with the rules that lost and what would end a prompt. `gap` is why the guard is silent.
pub fn write_full(
    out: &mut impl Write,
    call: &Call,
    answer: &Answer,
    gap: Option<&Gap>,
    places: &Places,
) -> io::Result<()> {
    writeln!(out, "{}  {BOLD}{}{BOLD:#}", styled(answer.outcome().verdict), Inert(call))?;
    let Some(guarded) = &answer.guarded else { return write_steps(out, &answer.host, places) };
    writeln!(out, "\n{BOLD}Claude Code alone:{BOLD:#} {}", answer.host.verdict)?;
    write_steps(out, &answer.host, places)?;
    writeln!(out, "\n{BOLD}With the guard:{BOLD:#} {}", guarded.verdict)?;
    let Some(gap) = gap else { return write_steps(out, guarded, places) };
    if guarded.verdict == Verdict::Allow {
        return writeln!(out, "  The guard finds nothing to stop.");
    }
    writeln!(out, "  The guard leaves the call to Claude Code.")?;
    writeln!(out, "  {}: {}", Inert(&gap.part), Inert(&gap.why))
}

fn write_steps(out: &mut impl Write, decision: &Decision, places: &Places) -> io::Result<()> {
    let mut shown: Option<&Step> = None;
    for step in &decision.steps {
        let is_outweighed = |first: &Step| first.part == step.part && first.verdict >= step.verdict;
        if step.rule.is_some() && step.verdict.restricts() && shown.is_some_and(is_outweighed) {
            writeln!(out, "         {DIM}also matches: {}{DIM:#}", Inert(cause(step, places)))?;
        } else {
            writeln!(out, "  {}  {}", styled(step.verdict), Inert(&step.part))?;
            writeln!(out, "         {}", Inert(cause(step, places)))?;
            shown = Some(step);
        }
        for lost in &step.lost {
            writeln!(out, "         {DIM}also matches: {}{DIM:#}", Inert(cite(lost, places)))?;
        }
        match &step.remedy {
            Some(Remedy::Allow(rules)) => {
                let words = shlex::try_join(rules.iter().map(String::as_str)).unwrap_or_default();
                writeln!(out, "         to end the prompt: sayso add allow {}", Inert(words))?;
            }
            Some(Remedy::None(why)) => writeln!(out, "         no rule to suggest: {why}")?,
            None => {}
        }
    }
    decision.open.map_or(Ok(()), |open| writeln!(out, "  {open}"))
}

/// One line: the outcome, the call, and the step that decided.
pub fn write_brief(out: &mut impl Write, call: &Call, answer: &Answer, places: &Places) -> io::Result<()> {
    let outcome = answer.outcome();
    writeln!(
        out,
        "{}  {}  {DIM}{}{DIM:#}",
        styled(outcome.verdict),
        Inert(call),
        Inert(summary(answer, places))
    )
}

/// Why the outcome is what it is, in a clause.
pub fn summary(answer: &Answer, places: &Places) -> String {
    let outcome = answer.outcome();
    let mut text = outcome.deciding_step().map(|step| cause(step, places)).unwrap_or_default();
    if outcome.verdict != answer.host.verdict {
        text += &format!(" (by the guard; Claude Code alone: {})", answer.host.verdict);
    }
    outcome.open.map_or(text.clone(), |open| format!("{text}. {open}"))
}

fn styled(verdict: Verdict) -> impl Display {
    let style = verdict_style(verdict);
    fmt::from_fn(move |out| write!(out, "{style}{verdict:5}{style:#}"))
}

fn cause(step: &Step, places: &Places) -> String {
    let why = match (step.rule, &step.reason) {
        (Some(rule), Reason::Rule) => cite(rule, places),
        (Some(rule), reason) => format!("{reason}; {}", cite(rule, places)),
        (None, reason @ Reason::Mode(Mode::BypassPermissions)) => {
            format!("{reason}, which skips this prompt")
        }
        (None, reason @ Reason::Mode(Mode::DontAsk)) => {
            format!("{reason}, which refuses what would get a prompt")
        }
        (None, reason) => reason.to_string(),
    };
    match &step.file {
        Some((Access::Read, file)) => format!("reads {}: {why}", places.shorten(file)),
        Some((Access::Edit, file)) => format!("changes {}: {why}", places.shorten(file)),
        None => why,
    }
}

fn cite(rule: &Rule, places: &Places) -> String {
    format!("{} rule {}, {}", rule.verdict, rule.text, rule.source.locate(places, rule.line))
}

/// The outcome at the top; where the guard takes part, the host's own decision under `host`.
#[derive(Serialize)]
pub struct AnswerJson<'a> {
    #[serde(serialize_with = "as_text")]
    call: &'a Call,
    #[serde(flatten)]
    outcome: DecisionJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<DecisionJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox: Option<&'static str>,
}

#[derive(Serialize)]
struct DecisionJson<'a> {
    decision: Verdict,
    #[serde(flatten)]
    rule: RuleJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<Open>,
    steps: Vec<StepJson<'a>>,
}

#[derive(Serialize)]
struct StepJson<'a> {
    part: &'a str,
    decision: Verdict,
    reason: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    safeguard: Option<&'static str>,
    #[serde(serialize_with = "why")]
    why: &'a Step<'a>,
    #[serde(flatten)]
    rule: Option<RuleJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lost: Vec<RuleJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    add_to_allow: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_rule_because: Option<&'a str>,
}

#[derive(Default, Serialize)]
struct RuleJson<'a> {
    rule: Option<&'a str>,
    source: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<Verdict>,
}

impl<'a> AnswerJson<'a> {
    pub fn new(call: &'a Call, answer: &'a Answer) -> Self {
        Self {
            call,
            outcome: answer.outcome().into(),
            host: answer.guarded.as_ref().map(|_| (&answer.host).into()),
            sandbox: answer.sandbox.as_ref().map(Placement::code),
        }
    }
}

impl<'a> From<&'a Decision<'_>> for DecisionJson<'a> {
    fn from(decision: &'a Decision) -> Self {
        Self {
            decision: decision.verdict,
            rule: decision.rule().map(RuleJson::from).unwrap_or_default(),
            open: decision.open,
            steps: decision.steps.iter().map(StepJson::from).collect(),
        }
    }
}

impl<'a> From<&'a Step<'_>> for StepJson<'a> {
    fn from(step: &'a Step) -> Self {
        Self {
            part: &step.part,
            decision: step.verdict,
            reason: step.reason.code(),
            safeguard: step.safeguard().map(|safeguard| safeguard.as_str()),
            why: step,
            rule: step.rule.map(RuleJson::from),
            lost: step.lost.iter().copied().map(RuleJson::from).collect(),
            add_to_allow: if let Some(Remedy::Allow(rules)) = &step.remedy { Some(rules) } else { None },
            no_rule_because: if let Some(Remedy::None(why)) = &step.remedy { Some(why) } else { None },
        }
    }
}

impl<'a> From<&'a Rule> for RuleJson<'a> {
    fn from(rule: &'a Rule) -> Self {
        Self {
            rule: Some(&rule.text),
            source: Some(
                rule.source
                    .path
                    .as_ref()
                    .map_or_else(|| rule.source.to_string().into(), |path| path.to_string_lossy()),
            ),
            line: Some(rule.line).filter(|&line| line > 0),
            scope: Some(rule.source.scope),
            list: Some(rule.verdict),
        }
    }
}

fn as_text<S: Serializer>(value: &impl Display, writer: S) -> Result<S::Ok, S::Error> {
    writer.collect_str(value)
}

fn why<S: Serializer>(step: &&Step, writer: S) -> Result<S::Ok, S::Error> {
    writer.collect_str(&step.why())
}
