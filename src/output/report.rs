//! `report` in the terminal.

use std::io::{self, Write};

use sayso_audit::Severity;
use sayso_builder::history::{Counts, Happened, Learnt, Preview, Skipped};
use serde::{Serialize, Serializer};

use super::count::{Grouped, counted};
use super::learn::{Detail, clipped, extent, write_asking, write_list, write_suggestions};
use super::{BOLD, DIM, Inert, RED, findings, preview};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const DAYS_SHOWN: usize = 30;

#[derive(Serialize)]
pub struct Report<'a> {
    pub project: String,
    pub transcripts: usize,
    pub skipped: &'a Skipped,
    /// How the calls were replayed: `in default mode, with the guard`.
    pub conditions: String,
    pub caveats: &'a [String],
    /// Where the proposed rules belong.
    pub rules_file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
    #[serde(flatten)]
    pub learnt: &'a Learnt,
    #[serde(flatten, serialize_with = "as_in_check")]
    pub checked: findings::Report<'a>,
}

fn as_in_check<S: Serializer>(checked: &findings::Report, serializer: S) -> Result<S::Ok, S::Error> {
    findings::json::document(checked).serialize(serializer)
}

pub fn write_summary(out: &mut impl Write, report: &Report, rows: usize) -> io::Result<()> {
    let (learnt, detail) = (report.learnt, Detail { rows, examples: 0 });
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", Inert(&report.project), extent(learnt, report.transcripts))?;
    if let Some(preview) = &report.preview {
        return preview::write(out, preview, learnt.total.calls, rows);
    }
    write_prompts(out, report)?;
    let (rules, for_review) = learnt.split_rules();
    write_suggestions(out, "Rules to allow, by the prompts that each adds", rules, detail)?;
    write_suggestions(out, "Rules for review", for_review, detail)?;
    write_suggestions(out, "Working directories to add", &learnt.directories, detail)?;
    write_asking(out, &learnt.keeps_asking, detail)?;
    write_list(out, "Rules in force, by use", &learnt.rules_in_force, rows, |out, rule| {
        writeln!(out, "{:>7}  {:5}  {}", Grouped(rule.calls), rule.verdict, clipped(&rule.rule))
    })?;
    write_list(out, "Refused or denied", &learnt.stopped, rows, |out, stopped| {
        writeln!(
            out,
            "{:>7}  {}  {RED}{}{RED:#}",
            Grouped(stopped.calls),
            clipped(&stopped.call),
            stopped.by.label()
        )
    })?;
    let high = report.checked.findings.iter().filter(|finding| finding.severity == Severity::High).count();
    match report.checked.findings.len() as u64 {
        0 => writeln!(out, "\n`sayso check` has no findings."),
        all => writeln!(out, "\n`sayso check` has {}, {high} of them high.", counted(all, "finding")),
    }
}

fn write_prompts(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Learnt { days, total, .. } = report.learnt;
    let days = &days[days.len().saturating_sub(DAYS_SHOWN)..];
    let tallest = days.iter().map(|day| day.counts.today.max(day.counts.approved + day.counts.refused)).max();
    let tallest = tallest.unwrap_or(0).max(1);
    writeln!(out, "\n{BOLD}Prompts{BOLD:#}  {DIM}replayed {}{DIM:#}", report.conditions)?;
    let mut write_series = |name: &str, sum: String, of: fn(&Counts) -> Option<u64>| {
        let bar = |count: u64| BARS[(count.min(tallest) * 7).div_ceil(tallest) as usize];
        let by_day: String =
            days.iter().filter(|_| days.len() > 1).map(|day| of(&day.counts).map_or(' ', bar)).collect();
        writeln!(out, "{sum:>7}  {}", format!("{name:20}{by_day}").trim_end())
    };
    write_series("really asked", really_asked(total), Counts::known_prompts)?;
    write_series("with today's rules", Grouped(total.today).to_string(), |counts| Some(counts.today))?;
    write_series("with the proposal", Grouped(total.proposed).to_string(), |counts| Some(counts.proposed))?;
    unrecorded(total).map_or(Ok(()), |note| writeln!(out, "{:7}  {DIM}{note}.{DIM:#}", ""))
}

pub fn really_asked(counts: &Counts) -> String {
    match counts.happened() {
        Happened::Exactly(count) => Grouped(count).to_string(),
        Happened::AtLeast(count) => format!("{}+", Grouped(count)),
        Happened::Unknown => "unknown".to_owned(),
    }
}

/// What the transcripts lack, if they do.
pub fn unrecorded(counts: &Counts) -> Option<String> {
    match counts.happened() {
        Happened::Exactly(_) => None,
        Happened::AtLeast(_) => {
            Some(format!("Not recorded for {}", counted(counts.unrecorded, "older call")))
        }
        Happened::Unknown => Some(format!(
            "These transcripts record no approvals, only {}",
            counted(counts.refused, "refusal")
        )),
    }
}
