//! Changes as GitHub's Markdown. The settings are a pull request's, so their text stays in code spans.

use std::io::{self, Write};

use sayso_audit::Change;

use super::{by_kind, conclusion, transition};
use crate::output::markdown::code;

pub fn write(out: &mut impl Write, changes: &[Change]) -> io::Result<()> {
    writeln!(out, "### Claude Code permissions\n\n**{}**", conclusion(changes))?;
    for group in by_kind(changes) {
        writeln!(out, "\n#### {}\n", group[0].kind.heading())?;
        for change in group {
            let is_plain = change.message.chars().all(|c| c.is_ascii_alphanumeric() || " ,;'".contains(c));
            let message = if is_plain { change.message.clone() } else { code(&change.message) };
            write!(out, "- {}: {message}", code(&change.subject))?;
            if let Some(flip) = &change.example {
                write!(out, ". Example: {} ({})", code(&flip.call.to_string()), transition(flip))?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}
