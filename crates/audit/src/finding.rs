//! One thing that is wrong, where it is, the proof, and what mends it.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use sayso_engine::Call;
use sayso_policy::{BOM, SettingsFile, Verdict, line_at, secrets};
use serde::Serialize;

use crate::audit::Entry;
use crate::checks::{CHECKS, Check, Half};
use crate::mend::Mend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        })
    }
}

/// Secrets are masked in all its text, except in `mend`.
#[derive(Clone, Debug)]
pub struct Finding {
    pub check: &'static Check,
    pub severity: Severity,
    /// `None` for a rule on the command line.
    pub file: Option<PathBuf>,
    /// From 1; 0 if it is about no line.
    pub line: usize,
    pub excerpt: Option<Excerpt>,
    /// The rule that it is about, or else the key, file or server.
    pub rule: Option<String>,
    /// The consequence, in one sentence.
    pub message: String,
    pub example: Option<Example>,
    /// What to do, in one sentence.
    pub fix: String,
    /// The same as an edit, if it takes no judgement.
    pub mend: Option<Mend>,
    /// The reason for which the user has accepted it.
    pub accepted: Option<String>,
}

/// A call, and what the engine decided for it in the default mode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub call: Call,
    pub verdict: Verdict,
}

impl fmt::Display for Example {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let outcome = match self.verdict {
            Verdict::Allow => "runs unasked",
            Verdict::Ask => "gets a prompt",
            Verdict::Deny => "is denied",
        };
        write!(out, "{} {outcome}", self.call)
    }
}

/// The source line, or the part of a long one that matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
    /// Of `marked` in the file, in characters from 1.
    pub column: usize,
}

/// How many bytes of a line are shown on each side of the marked text.
const CONTEXT: usize = 80;

impl Excerpt {
    pub fn new(text: &str, span: Range<usize>) -> Self {
        let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[span.start..].find('\n').map_or(text.len(), |length| span.start + length);
        let before = text[start..span.start].trim_start_matches(BOM);
        let marked = text[span.start..span.end.min(end)].trim_end_matches('\r');
        let after = text[span.end.min(end)..end].trim_end_matches('\r');
        let shown = [before, after].map(|side| if side.len() > CONTEXT { "…" } else { side });
        let parts = [shown[0], marked, shown[1]].map(|part| secrets::mask(part).into_owned());
        let line = secrets::mask(&[shown[0], marked, shown[1]].concat()).into_owned();
        // Where the mark cuts a secret off from its name, only the whole line can be masked.
        let [shown_before, marked, after] =
            if parts.concat() == line { parts } else { [String::new(), line, String::new()] };
        Self { before: shown_before, marked, after, column: before.chars().count() + 1 }
    }
}

impl Finding {
    pub fn new(
        check: &'static Check,
        severity: Severity,
        message: impl AsRef<str>,
        fix: impl AsRef<str>,
    ) -> Self {
        Self {
            check,
            severity,
            file: None,
            line: 0,
            excerpt: None,
            rule: None,
            message: secrets::mask(message.as_ref()).into_owned(),
            example: None,
            fix: secrets::mask(fix.as_ref()).into_owned(),
            mend: None,
            accepted: None,
        }
    }

    /// Worst first, those of one kind together.
    pub fn sort(findings: &mut [Self]) {
        findings.sort_by_cached_key(|finding| {
            (Reverse(finding.severity), CHECKS.iter().position(|check| check.id == finding.id()))
        });
    }

    pub fn id(&self) -> &'static str {
        self.check.id
    }

    /// Whether something that the file says in order to protect is without effect.
    pub fn loses_protection(&self) -> bool {
        let is_about_meaning = ["dropped-file", "hooks-disabled", "path-escape"].contains(&self.id());
        self.severity == Severity::High && (is_about_meaning || self.check.halves == [Half::Lint])
    }

    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    pub fn at(self, file: &SettingsFile, span: Option<Range<usize>>) -> Self {
        let line = span.as_ref().map_or(0, |span| line_at(&file.text, span.start));
        let excerpt = span.map(|span| Excerpt::new(&file.text, span));
        Self { file: file.source.path.clone(), line, excerpt, ..self }
    }

    pub(crate) fn on(self, Entry { file, rule }: Entry) -> Self {
        let excerpt = (rule.line > 0).then(|| Excerpt::new(&file.text, rule.span.clone()));
        Self { file: file.source.path.clone(), line: rule.line, excerpt, ..self.about(&rule.text) }
    }

    pub fn about(self, subject: &str) -> Self {
        Self { rule: Some(secrets::mask(subject).into_owned()), ..self }
    }

    /// An example that would give a secret away is left out.
    pub fn shown_by(self, example: impl Into<Option<Example>>) -> Self {
        let example = example.into().filter(|example| !example.call.content().is_some_and(secrets::contains));
        Self { example, ..self }
    }

    pub fn mended_by(self, mend: impl Into<Option<Mend>>) -> Self {
        Self { mend: mend.into().filter(|_| self.file.is_some()), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_one_masked_line() {
        let text = "{\r\n  \"password\": \"hunter2\",\r\n}";
        let value = text.find("\"hunter2").unwrap();
        let excerpt = Excerpt::new(text, value..value + 9);
        assert_eq!((excerpt.marked.as_str(), excerpt.column), ("  \"password\": \"•••\",", 15));
    }
}
