//! `report --mode` in the terminal, and the sentences that the page shares.

use std::io::{self, Write};

use sayso_builder::history::Preview;

use super::count::{Grouped, counted};
use super::learn::{clipped, write_examples, write_list};
use super::{BOLD, Inert, verdict_style};

pub fn write(out: &mut impl Write, preview: &Preview, calls: u64, rows: usize) -> io::Result<()> {
    let examples = if rows == usize::MAX { 3 } else { 1 };
    writeln!(out, "\n{BOLD}{}{BOLD:#}", headline(preview, calls))?;
    // This list is all that the command is asked for, so it gets more room than those of the summary.
    write_list(out, "Stopped", &preview.stops, rows.saturating_mul(4), |out, stop| {
        let style = verdict_style(stop.verdict);
        writeln!(
            out,
            "{:>7}  {style}{:4}{style:#}  {}",
            Grouped(stop.calls),
            stop.verdict,
            clipped(&stop.cause)
        )?;
        write_examples(out, &stop.examples, examples)
    })?;
    if preview.refused_but_run > 0 {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", refused_but_run(preview))?;
        write_examples(out, &preview.refused_examples, usize::MAX)?;
    }
    writeln!(out)?;
    notes(preview).try_for_each(|note| writeln!(out, "{}", Inert(note)))
}

pub fn headline(preview: &Preview, calls: u64) -> String {
    let stopped = Grouped(preview.asked + preview.denied);
    format!("{stopped} of {} would have been stopped in {} mode", counted(calls, "call"), preview.mode)
}

pub fn refused_but_run(preview: &Preview) -> String {
    format!("{} that you refused would have run", counted(preview.refused_but_run, "call"))
}

pub fn notes(preview: &Preview) -> impl Iterator<Item = String> {
    let classified = (preview.classified > 0).then(|| {
        format!("Claude Code's classifier would have decided {} more.", Grouped(preview.classified))
    });
    let guard = (!preview.guard_installed && preview.only_by_guard > 0).then(|| {
        let stops = Grouped(preview.only_by_guard);
        format!("The guard is not installed, and {stops} of these stops need it. Run `sayso install`.")
    });
    let today = "Each call is judged against your files and branch as they are today.".to_owned();
    [classified, guard, Some(today)].into_iter().flatten()
}
