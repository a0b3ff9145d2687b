//! Findings for people: grouped by kind, worst first, and cut down to a readable screen.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use sayso_audit::{Finding, Severity};

use super::{Report, place};
use crate::output::count::counted;
use crate::output::{BOLD, DIM, GREEN, Inert, clip};

/// Up to this many findings are all shown in full.
const FEW: usize = 6;
/// Otherwise a group shows its first in full and this many more as one line each.
const LISTED: usize = 7;
const LONGEST_PADDING: usize = 2000;
const WIDEST_RULE: usize = 44;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let open: Vec<&Finding> = report.open().collect();
    let in_full = report.in_full || open.len() <= FEW;
    for group in open.chunk_by(|a, b| (a.severity, a.id()) == (b.severity, b.id())) {
        let (shown, rest) = group.split_at(if in_full { group.len() } else { 1 });
        for finding in shown {
            writeln!(out, "{}", snippet(finding, report))?;
            if rest.is_empty() {
                writeln!(out)?;
            }
        }
        if !rest.is_empty() {
            write_list(out, rest, report)?;
        }
    }
    write_summary(out, &open, report)
}

fn snippet(finding: &Finding, report: &Report) -> String {
    let inert = |text: &str| Inert(text.replace('\t', "    ")).to_string();
    let level = match finding.severity {
        Severity::High => Level::ERROR,
        Severity::Medium => Level::WARNING,
        Severity::Low => Level::INFO,
    };
    let title = level.with_name(finding.severity.to_string()).primary_title(inert(&finding.message));
    let mut group = annotate_snippets::Group::with_title(title.id(finding.id()));
    let path = finding.file.as_ref().map(|path| inert(&report.places.shorten(path)));
    if let Some(excerpt) = &finding.excerpt {
        let [before, marked, after] =
            [&excerpt.before, &excerpt.marked, &excerpt.after].map(|part| inert(part));
        // The renderer counts the column from the text, and folds blanks away by itself.
        let cut_off = excerpt.column.saturating_sub(before.chars().count() + 1).min(LONGEST_PADDING);
        let before = " ".repeat(cut_off) + &before;
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let source = Snippet::source(before + &marked + &after);
        group = group.element(source.line_start(finding.line).path(path).annotation(mark));
    } else {
        group = group.element(Origin::path(inert(&place(finding, report.places))));
    }
    let note = |name: &'static str, text: &str| Level::NOTE.with_name(name).message(inert(text));
    let example = finding.example.as_ref().map(|example| note("example", &example.to_string()));
    Renderer::styled().render(&[group.elements(example).element(note("fix", &finding.fix))])
}

fn write_list(out: &mut impl Write, findings: &[&Finding], report: &Report) -> io::Result<()> {
    let listed = &findings[..findings.len().min(LISTED)];
    let rows: Vec<(String, String)> = (listed.iter())
        .map(|finding| {
            (place(finding, report.places), clip(finding.rule.as_deref().unwrap_or_default(), WIDEST_RULE))
        })
        .collect();
    let place_width = rows.iter().map(|(place, _)| place.chars().count()).max().unwrap_or(0);
    let rule_width = rows.iter().map(|(_, rule)| rule.chars().count()).max().unwrap_or(0);
    writeln!(out, "  {BOLD}{} more of this kind:{BOLD:#}", findings.len())?;
    for (finding, (place, rule)) in listed.iter().zip(&rows) {
        let detail = finding.example.as_ref().map_or(finding.fix.clone(), ToString::to_string);
        writeln!(
            out,
            "    {DIM}{:place_width$}{DIM:#}  {rule:rule_width$}  {DIM}{}{DIM:#}",
            Inert(place),
            Inert(detail)
        )?;
    }
    if findings.len() > listed.len() {
        writeln!(out, "    {DIM}and {} that --all shows{DIM:#}", findings.len() - listed.len())?;
    }
    writeln!(out)
}

fn write_summary(out: &mut impl Write, open: &[&Finding], report: &Report) -> io::Result<()> {
    let files = counted(report.files_checked as u64, "file");
    let accepted = match report.findings.len() - open.len() {
        0 => String::new(),
        count => format!(" ({count} accepted)"),
    };
    if open.is_empty() {
        return writeln!(out, "{GREEN}No findings{GREEN:#} in {files}{accepted}.");
    }
    let count = |wanted: &dyn Fn(&Finding) -> bool| open.iter().filter(|finding| wanted(finding)).count();
    let [high, medium, low] = [Severity::High, Severity::Medium, Severity::Low]
        .map(|level| count(&|finding| finding.severity == level));
    write!(out, "{BOLD}{high} high, {medium} medium, {low} low{BOLD:#} in {files}{accepted}.")?;
    let safe = count(&|finding| finding.mend.as_ref().is_some_and(|mend| !mend.widens));
    let all = count(&|finding| finding.mend.is_some());
    if safe > 0 {
        write!(out, " `--fix` mends {safe}.")?;
    }
    if all > safe {
        write!(out, " `--fix --widen` mends {all}.")?;
    }
    writeln!(out, " `sayso check --explain ID` says more.")
}
