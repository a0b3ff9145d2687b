//! Findings as the workflow commands that GitHub Actions shows on a pull request's lines.

use std::io::{self, Write};

use sayso_audit::Severity;

use super::{Report, in_words};
use crate::output::Inert;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for finding in report.open() {
        let level = match finding.severity {
            Severity::High => "error",
            Severity::Medium => "warning",
            Severity::Low => "notice",
        };
        write!(out, "::{level} ")?;
        if let Some(path) = report.path_in_checkout(finding) {
            let file = escaped(&path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
            write!(out, "file={file},line={},", finding.line.max(1))?;
        }
        writeln!(out, "title={}::{}", finding.id(), escaped(&in_words(finding)))?;
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    Inert(text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).to_string()
}
