//! What a change of settings permits, in each format.

mod json;
mod markdown;
mod text;

use std::io::{self, Write};

use sayso_audit::{Change, Flip};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    /// For a comment on a pull request
    #[value(alias = "md")]
    Markdown,
}

pub fn print(changes: &[Change], format: Format) -> io::Result<()> {
    let mut out = super::stdout();
    match format {
        Format::Text => text::write(&mut out, changes)?,
        Format::Json => super::print_json(&json::document(changes))?,
        Format::Markdown => markdown::write(&mut out, changes)?,
    }
    out.flush()
}

fn by_kind(changes: &[Change]) -> impl Iterator<Item = &[Change]> {
    changes.chunk_by(|a, b| a.kind == b.kind)
}

/// `ask → allow`.
fn transition(flip: &Flip) -> String {
    let mode = flip.mode.map(|mode| format!(" in {mode}")).unwrap_or_default();
    format!("{} → {}{mode}", flip.before, flip.after)
}

fn conclusion(changes: &[Change]) -> String {
    match (changes.iter().filter(|change| change.kind.widens()).count(), changes.len()) {
        (_, 0) => "The two decide alike.".to_owned(),
        (0, _) => "Nothing more gets through than before.".to_owned(),
        (1, 1) => "The change lets more through.".to_owned(),
        (1, all) => format!("1 of {all} changes lets more through."),
        (widening, all) => format!("{widening} of {all} changes let more through."),
    }
}
