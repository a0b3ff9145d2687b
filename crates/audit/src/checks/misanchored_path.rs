use sayso_policy::{Anchor, Rule, Scope};

use super::{Check, LINT};
use crate::{Audit, Finding, Mend, Severity, audit::Entry, samples};

pub static CHECK: Check = Check {
    id: "misanchored-path",
    title: "A path that starts somewhere else than it seems to",
    halves: LINT,
    explanation: "A path with one leading slash starts at the project, or in the user's settings at `~/.claude`; \
        only `//` starts at the root. So `Read(/etc/passwd)` protects nothing. High for a deny or ask \
        rule, medium for an allow rule. `--fix` adds the absolute form \
        beside it; respelling an allow rule takes `--widen`.",
    run,
};

/// Folders at the root of a disk, and seldom of a project.
#[rustfmt::skip]
const TOP_FOLDERS: &[&str] = &[
    "Users", "home", "etc", "var", "tmp", "usr", "opt", "root", "mnt", "private", "proc", "sys", "dev", "srv",
    "Volumes", "Library",
];

fn run(audit: &Audit) -> Vec<Finding> {
    audit.live.iter().filter_map(|&entry| finding(audit, entry)).collect()
}

fn finding(audit: &Audit, entry: Entry) -> Option<Finding> {
    let rule = entry.rule;
    rule.pattern.path().filter(|path| path.anchor == Anchor::Source)?;
    let content = rule.pattern.content.as_deref()?;
    let first = content.split('/').nth(1)?;
    let root = rule.source.root(audit.places);
    let is_absolute =
        TOP_FOLDERS.contains(&first) || entry.file.defect_in_place(rule, audit.places).is_some();
    let start = match rule.source.scope {
        _ if audit.in_project && root.join(first).exists() => return None,
        _ if is_absolute => "/",
        Scope::User if rule.verdict.restricts() && !first.contains('*') => "//**",
        _ => return None,
    };
    let text = rule.text.replacen('(', &format!("({start}"), 1);
    let meant = Rule::new(rule.verdict, &text);
    if audit.coverage().covering_where(&meant, |other| other.verdict == rule.verdict).next().is_some() {
        return None;
    }
    let example = samples::call(&meant, audit.places).filter(|_| rule.verdict.restricts());
    let example = example.and_then(|call| audit.laxer_than(rule.verdict, call, &audit.disk));
    let severity = if rule.verdict.restricts() { Severity::High } else { Severity::Medium };
    let place = if rule.source.scope == Scope::User { "~/.claude" } else { "the project" };
    let message = format!(
        "With one slash this path starts at {place}, so the rule misses the files that it seems to name."
    );
    // The rule does match something, and a working deny is never dropped.
    let kept = rule.verdict.restricts().then(|| rule.text.clone());
    let mend = Mend::respell(rule, &Vec::from_iter(kept.into_iter().chain([text.clone()])));
    Some(
        Finding::new(&CHECK, severity, message, format!("Write {text}."))
            .on(entry)
            .shown_by(example)
            .mended_by(mend),
    )
}
