//! The Markdown report of `sayso merge`.

use sayso_builder::merge::{Conflict, Merged};
use sayso_policy::Verdict;

use super::Inert;
use super::markdown::code;

pub fn report(merged: &Merged) -> String {
    let sources: Vec<String> = merged.sources.iter().map(|path| Inert(path.display()).to_string()).collect();
    let sources = if sources.is_empty() { "none".to_owned() } else { sources.join(", ") };
    let mut text = format!("# Permission rules, merged\n\nSources: {sources}.\n");
    let mut section = |title: &str, items: Vec<String>, if_empty: &str| {
        let list: String = items.iter().map(|item| format!("- {}\n", Inert(item))).collect();
        text += &format!("\n## {title}\n\n{}", if items.is_empty() { format!("{if_empty}\n") } else { list });
    };
    let mut changes = Vec::new();
    for verdict in Verdict::ALL {
        let (rules, diff) = (merged.merged.get(verdict), merged.diff.get(verdict));
        section(
            &format!("{verdict} ({})", rules.len()),
            rules.iter().map(|rule| code(rule)).collect(),
            "None.",
        );
        for (sign, rules) in [('+', &diff.added), ('-', &diff.removed)] {
            changes.extend(rules.iter().map(|rule| format!("{sign} {verdict} {}", code(rule))));
        }
    }
    match merged.current {
        Some(_) => section("Changes against the current settings", changes, "None."),
        None => section(
            "Changes against the current settings",
            Vec::new(),
            "There is no --current file, so all are new.",
        ),
    }
    section("Findings", merged.findings.iter().map(finding).collect(), "None.");
    text
}

pub fn finding(finding: &Conflict) -> String {
    format!("{} ({}) {}: {}", finding.kind, finding.list, code(&finding.item), finding.detail)
}
