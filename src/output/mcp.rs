//! What `sayso mcp` shows: the rules on stdout, and how they came about on stderr.

use std::io::{self, Write};

use sayso_builder::mcp::{Answer, Drift, Judged, Survey, Update};
use sayso_policy::{Places, Verdict, secrets};
use serde_json::json;

use super::{Format, Inert, RED, YELLOW, print_json, remark, warning};

const WIDEST_NAME: usize = 40;

pub fn print_rules(survey: &Survey) -> io::Result<()> {
    let list = |verdict| survey.rules(verdict).collect::<Vec<_>>();
    print_json(&json!({"permissions": {"allow": list(Verdict::Allow), "ask": list(Verdict::Ask)}}))
}

pub fn report(survey: &Survey, places: &Places) {
    if survey.reports.is_empty() {
        remark("No MCP server was found for this project.");
    }
    for report in survey.reports.iter().filter(|report| report.tools().is_some()) {
        let tools: Vec<Judged> = survey.judged(report).collect();
        let allowed = tools.iter().filter(|judged| judged.verdict == Verdict::Allow).count();
        let (name, origin, file) =
            (Inert(&report.server.name), &report.server.origin, places.shorten(&report.server.file));
        remark(format_args!("\n{name} ({origin}, {file}): {allowed} allow, {} ask", tools.len() - allowed));
        let width = tools.iter().map(|judged| judged.tool.name.len()).max().unwrap_or(0).min(WIDEST_NAME);
        for Judged { tool, verdict, reason, .. } in tools {
            remark(format_args!("  {verdict:5}  {:width$}  {reason}", Inert(&tool.name)));
        }
    }
    warn_of_unlisted(survey);
}

pub fn warn_of_unlisted(survey: &Survey) {
    for report in &survey.reports {
        let name = Inert(&report.server.name);
        for variable in &report.unset {
            warning(format_args!("{name}: the variable {variable} is not set"));
        }
        match &report.answer {
            Answer::Tools(_) => {}
            Answer::Skipped(why) => remark(format_args!("{name} skipped: {why}")),
            Answer::Failed(why) => {
                warning(format_args!("{name} failed: {}", secrets::mask(why).replace('\n', "\n  ")))
            }
        }
    }
}

pub fn report_update(update: &Update, file: &str, in_detail: bool, written: bool) {
    update.remarks.iter().for_each(warning);
    for (sign, rules) in [('-', &update.removed), ('+', &update.added)].into_iter().filter(|_| in_detail) {
        for (verdict, rule) in rules {
            remark(format_args!("{sign} {verdict:5} {}", Inert(rule)));
        }
    }
    match (update.added.len(), update.removed.len()) {
        (0, 0) => remark(format_args!("{file}: its rules are up to date")),
        (added, removed) if written => remark(format_args!("{file}: {added} added, {removed} removed")),
        (added, removed) => remark(format_args!("{file}: --write would add {added} and remove {removed}")),
    }
}

pub fn print_drift(drift: &Drift, format: Format) -> io::Result<()> {
    if format == Format::Json {
        return print_json(drift);
    }
    let mut out = super::stdout();
    for change in &drift.changes {
        writeln!(out, "{RED}drift{RED:#}  {}", Inert(change))?;
    }
    for rule in &drift.new_tools {
        writeln!(out, "{YELLOW}new{YELLOW:#}    {rule} has no rule yet")?;
    }
    if drift.changes.is_empty() {
        writeln!(out, "No drift.")?;
    }
    out.flush()
}
