//! `report` in the terminal.

use std::io::{self, Write};

use sayso_audit::Severity;
use sayso_builder::history::{Counts, Learnt, Skipped};
use serde::{Serialize, Serializer};

use super::count::{Grouped, counted};
use super::learn::{Detail, clipped, extent, write_asking, write_list, write_suggestions};
use super::{BOLD, DIM, Inert, RED, findings};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const DAYS_SHOWN: usize = 30;

#[derive(Serialize)]
pub struct Report<'a> {
    pub project: String,
    pub transcripts: usize,
    pub skipped: &'a Skipped,
    /// How the calls were replayed: `in default mode, with the guard`.
    pub conditions: String,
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
    write_prompts(out, report)?;
    write_suggestions(out, "Top causes, and the rules that end them", &learnt.rules, detail)?;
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
    let tallest = days.iter().map(|day| day.counts.today.max(day.counts.happened)).max().unwrap_or(0).max(1);
    writeln!(out, "\n{BOLD}Prompts{BOLD:#}  {DIM}replayed {}{DIM:#}", report.conditions)?;
    let mut write_series = |name: &str, of: fn(&Counts) -> u64| {
        let bar = |count: u64| BARS[(count.min(tallest) * 7).div_ceil(tallest) as usize];
        let by_day: String = days.iter().filter(|_| days.len() > 1).map(|day| bar(of(&day.counts))).collect();
        writeln!(out, "{:>7}  {}", Grouped(of(total)), format!("{name:20}{by_day}").trim_end())
    };
    write_series("really asked", |counts| counts.happened)?;
    write_series("with today's rules", |counts| counts.today)?;
    write_series("with the proposal", |counts| counts.proposed)?;
    if total.unrecorded > 0 {
        let older = counted(total.unrecorded, "call");
        writeln!(
            out,
            "{:7}  {DIM}For {older} the transcripts don't record whether you were asked.{DIM:#}",
            ""
        )?;
    }
    Ok(())
}
