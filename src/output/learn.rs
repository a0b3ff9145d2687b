//! What `learn` prints, and the parts of it that `report` shares.

use std::collections::HashSet;
use std::io::{self, Write};

use sayso_builder::history::{Asking, Learnt, Suggestion, Tidying};
use sayso_policy::secrets::mask;

use super::count::{Grouped, counted};
use super::{BOLD, DIM, GREEN, Inert, RED, YELLOW, clip};

/// How much of a long list is printed.
#[derive(Clone, Copy)]
pub struct Detail {
    pub rows: usize,
    pub examples: usize,
}

const EXAMPLE_WIDTH: usize = 88;

/// `1,204 calls in 31 transcripts, 2026-03-01 to 2026-03-30`.
pub fn extent(learnt: &Learnt, transcripts: usize) -> String {
    let span = match &learnt.days[..] {
        [] => String::new(),
        [only] => format!(", {}", only.date),
        [first, .., last] => format!(", {} to {}", first.date, last.date),
    };
    format!("{} in {}{span}", counted(learnt.total.calls, "call"), counted(transcripts as u64, "transcript"))
}

pub fn write_learnt(out: &mut impl Write, learnt: &Learnt, detail: Detail) -> io::Result<()> {
    // Whatever may be written is shown, however long the list.
    let whole = Detail { rows: usize::MAX, ..detail };
    let (rules, for_review) = learnt.split_rules();
    write_suggestions(out, "Rules to allow", rules, whole)?;
    write_suggestions(out, "Rules for review", for_review, whole)?;
    write_suggestions(out, "Working directories to add", &learnt.directories, whole)?;
    write_asking(out, &learnt.keeps_asking, detail)?;
    let total = learnt.total;
    match rules.len() as u64 {
        0 => {
            write!(out, "\nToday's rules ask {}. There is no safe rule to add.", counted(total.today, "time"))
        }
        rules => write!(
            out,
            "\nPrompts: {} with today's rules, {BOLD}{}{BOLD:#} with {} more ({}% fewer).",
            Grouped(total.today),
            Grouped(total.proposed),
            Grouped(rules),
            total.percent_ended(),
        ),
    }?;
    if !for_review.is_empty() {
        write!(out, " Those for review would leave {}.", Grouped(total.with_review))?;
    }
    writeln!(out)
}

pub fn write_suggestions(
    out: &mut impl Write,
    title: &str,
    all: &[Suggestion],
    detail: Detail,
) -> io::Result<()> {
    write_list(out, title, all, detail.rows, |out, suggestion| {
        write!(out, "{:>7}  {GREEN}{}{GREEN:#}", Grouped(suggestion.prompts), Inert(&suggestion.text))?;
        if let Some(ratio) = suggestion.refusals() {
            write!(out, "  {YELLOW}{ratio}{YELLOW:#}")?;
        }
        write_caveats(out, suggestion.review.as_deref(), &suggestion.asks)?;
        if let (0, Some(other)) = (suggestion.prompts, suggestion.with.first()) {
            writeln!(out, "{:9}{DIM}only together with {}{DIM:#}", "", Inert(other))?;
        }
        write_examples(out, &suggestion.examples, detail.examples)?;
        let mut refused = suggestion.refused_examples.iter().take(detail.examples);
        refused
            .try_for_each(|call| writeln!(out, "{:11}{RED}refused{RED:#} {DIM}{}{DIM:#}", "", clipped(call)))
    })
}

/// The next step is given once for each reason.
pub fn write_asking(out: &mut impl Write, all: &[Asking], detail: Detail) -> io::Result<()> {
    let mut told = HashSet::new();
    write_list(out, "Will keep asking", all, detail.rows, |out, asking| {
        writeln!(
            out,
            "{:>7}  {}  {YELLOW}{}{YELLOW:#}",
            Grouped(asking.prompts),
            clipped(&asking.what),
            asking.why
        )?;
        if told.insert(asking.next.clone()) {
            writeln!(out, "{:9}{DIM}{}{DIM:#}", "", Inert(&asking.next))?;
        }
        write_examples(out, &asking.examples, detail.examples.saturating_sub(1))
    })
}

pub fn write_tidying(out: &mut impl Write, tidying: &Tidying, detail: Detail) -> io::Result<()> {
    write_list(out, "One-off rules to replace", &tidying.replacements, usize::MAX, |out, replacement| {
        let count = Grouped(replacement.replaces.len() as u64);
        write!(out, "{count:>7}  {GREEN}{}{GREEN:#}", Inert(&replacement.rule))?;
        write_caveats(out, replacement.review.as_deref(), &replacement.asks)?;
        let replaced: Vec<String> = replacement.replaces.iter().map(|rule| mask(rule).into_owned()).collect();
        write_examples(out, &replaced, detail.rows.min(detail.examples * 3))
    })?;
    write_list(out, "Allow rules that no call used", &tidying.unused, detail.rows, |out, rule| {
        writeln!(out, "{:7}  {RED}{}{RED:#}", "", Inert(mask(rule)))
    })?;
    if tidying.replacements.is_empty() && tidying.unused.is_empty() {
        writeln!(out, "There is nothing to tidy.")?;
    }
    Ok(())
}

pub fn write_list<W: Write, T>(
    out: &mut W,
    title: &str,
    items: &[T],
    rows: usize,
    mut write_item: impl FnMut(&mut W, &T) -> io::Result<()>,
) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
    }
    items.iter().take(rows).try_for_each(|item| write_item(out, item))?;
    if items.len() > rows {
        writeln!(out, "{:7}  {DIM}and {} more (--all){DIM:#}", "", Grouped((items.len() - rows) as u64))?;
    }
    Ok(())
}

fn write_caveats(out: &mut impl Write, review: Option<&str>, asks: &[String]) -> io::Result<()> {
    match review {
        Some(why) => writeln!(out, "  {YELLOW}review: {}{YELLOW:#}", Inert(why)),
        None => writeln!(out),
    }?;
    asks.iter().try_for_each(|ask| writeln!(out, "{:9}{YELLOW}and ask{YELLOW:#} {}", "", Inert(ask)))
}

pub fn write_examples(out: &mut impl Write, examples: &[String], count: usize) -> io::Result<()> {
    examples
        .iter()
        .take(count)
        .try_for_each(|example| writeln!(out, "{:11}{DIM}{}{DIM:#}", "", clipped(example)))
}

pub fn clipped(text: &str) -> String {
    clip(text, EXAMPLE_WIDTH)
}
