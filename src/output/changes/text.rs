//! Changes for a terminal.

use std::io::{self, Write};

use sayso_audit::Change;

use super::{by_kind, conclusion, transition};
use crate::output::{BOLD, DIM, GREEN, Inert, RED};

pub fn write(out: &mut impl Write, changes: &[Change]) -> io::Result<()> {
    for group in by_kind(changes) {
        let style = if group[0].kind.widens() { RED } else { GREEN }.bold();
        writeln!(out, "{style}{}{style:#}", group[0].kind.heading())?;
        for change in group {
            writeln!(out, "  {}  {DIM}{}{DIM:#}", Inert(&change.subject), Inert(&change.message))?;
            if let Some(flip) = &change.example {
                writeln!(out, "      {}: {}", transition(flip), Inert(&flip.call))?;
            }
        }
        writeln!(out)?;
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", conclusion(changes))
}
