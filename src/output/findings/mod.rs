//! Findings, in each format.

mod github;
pub mod json;
mod sarif;
mod text;

use std::io::{self, Write};
use std::path::Path;

use sayso_audit::Finding;
use sayso_policy::Places;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// What a run found, worst first.
pub struct Report<'a> {
    pub findings: &'a [Finding],
    pub places: &'a Places,
    pub files_checked: usize,
    /// In text, show every finding in full.
    pub in_full: bool,
}

impl Report<'_> {
    pub fn print(&self, format: Format) -> io::Result<()> {
        let mut out = super::stdout();
        match format {
            Format::Text => text::write(&mut out, self)?,
            Format::Json => super::print_json(&json::document(self))?,
            Format::Sarif => super::print_json(&sarif::log(self))?,
            Format::Github => github::write(&mut out, self)?,
        }
        out.flush()
    }

    /// The findings that nobody has accepted.
    fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.accepted.is_none())
    }

    /// For a forge, which knows only its checkout: from the top of that, or else as [`Self::path`].
    fn path_in_checkout<'f>(&self, finding: &'f Finding) -> Option<&'f Path> {
        let inside = |checkout| finding.file.as_deref()?.strip_prefix(checkout).ok();
        self.places.checkout().and_then(inside).or_else(|| self.path(finding))
    }

    /// For programs, which know no `~`: from the project, or else absolute.
    fn path<'f>(&self, finding: &'f Finding) -> Option<&'f Path> {
        let path = finding.file.as_deref()?;
        Some(path.strip_prefix(&self.places.project).unwrap_or(path))
    }
}

/// Message, example and fix as plain lines.
pub fn in_words(finding: &Finding) -> String {
    let example = finding.example.as_ref().map(|example| format!("\nExample: {example}")).unwrap_or_default();
    format!("{}{example}\nFix: {}", finding.message, finding.fix)
}

/// `.claude/settings.json:12`.
pub fn place(finding: &Finding, places: &Places) -> String {
    match (&finding.file, finding.line) {
        (None, _) => "command line".to_owned(),
        (Some(path), 0) => places.shorten(path),
        (Some(path), line) => format!("{}:{line}", places.shorten(path)),
    }
}
