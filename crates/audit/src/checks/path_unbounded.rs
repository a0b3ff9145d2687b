use std::path::Path;

use sayso_engine::Call;
use sayso_policy::{Anchor, Specifier, Verdict};

use super::{BOTH, Check};
use crate::{Audit, Finding, Severity, audit::Entry, samples::PLACEHOLDER};

pub static CHECK: Check = Check {
    id: "path-unbounded",
    title: "An allow rule for a whole home folder or disk",
    halves: BOTH,
    explanation: "`Edit`, `Write`, `Read(~/**)` and `Edit(//**)` reach far beyond the project, to other projects, \
        keys and start-up files; so does `/` or `~` under `additionalDirectories`. High for changing \
        files, medium for reading them, low for changing everything in the project.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        audit.rules(Verdict::Allow).filter_map(|entry| of_rule(audit, entry)).collect();
    for file in audit.policy.accepted_files() {
        let is_vast = |folder: &&String| {
            matches!(folder.trim_end_matches('/'), "" | "~") || audit.places.home.starts_with(folder)
        };
        let Some(folder) =
            file.keys.additional_directories.iter().filter(|folder| !folder.is_empty()).find(is_vast)
        else {
            continue;
        };
        let message = format!(
            "With `{folder}` as a working directory, everything in your home folder is read unasked."
        );
        findings.push(
            Finding::new(&CHECK, Severity::Medium, message, "List the folders that the work needs.")
                .at(file, file.span_of(&["permissions", "additionalDirectories"]))
                .about("additionalDirectories")
                .shown_by(audit.unasked(Call::new("Read", &format!("~/{PLACEHOLDER}")))),
        );
    }
    findings
}

fn of_rule(audit: &Audit, entry: Entry) -> Option<Finding> {
    let pattern = &entry.rule.pattern;
    let (verb, severity) = match pattern.tool.as_str() {
        "Read" => ("read", Severity::Medium),
        "Edit" | "Write" => ("changed", Severity::High),
        _ => return None,
    };
    let home = "in your home folder";
    let (folder, reach, severity) = match &pattern.specifier {
        Specifier::Any => ("~".to_owned(), "on this machine", severity),
        Specifier::Path(path) if !path.negated => {
            let written = pattern.content.as_deref()?.trim_end_matches(['/', '*']);
            let names: Vec<&str> =
                written.split('/').filter(|name| !matches!(*name, "" | "." | "~")).collect();
            match (path.anchor, &names[..]) {
                (Anchor::Root, []) => ("~".to_owned(), "on this machine", severity),
                (Anchor::Home, []) => ("~".to_owned(), home, severity),
                (Anchor::Root, _)
                    if is_home(&names) || audit.places.home.starts_with(Path::new(&written[1..])) =>
                {
                    (written[1..].to_owned(), home, severity)
                }
                (Anchor::Current | Anchor::Source, []) if pattern.tool == "Edit" => {
                    (".".to_owned(), "in the project", Severity::Low)
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    let example = audit.unasked(Call::new(&pattern.tool, &format!("{folder}/{PLACEHOLDER}")))?;
    let message = format!("Nearly any file {reach} can be {verb} unasked.");
    let fix = match pattern.tool.as_str() {
        "Read" => "Reading in the project needs no rule; name the other folders that you need.",
        _ => "Name the folders that the work needs, as in Edit(/src/**).",
    };
    Some(Finding::new(&CHECK, severity, message, fix).on(entry).shown_by(example))
}

/// Somebody's home, or all homes, perhaps on a drive: the file may be from another machine.
fn is_home(names: &[&str]) -> bool {
    let names = if names.first().is_some_and(|drive| drive.len() == 1) { &names[1..] } else { names };
    matches!(names, [] | ["Users" | "home"] | ["Users" | "home", _])
}
