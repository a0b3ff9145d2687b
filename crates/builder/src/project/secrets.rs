//! Deny rules for secret files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use sayso_git::{Checkout, Repository};
use sayso_policy::secrets::{
    self, HOME_SECRETS, USUAL_ENVIRONMENT_FILES, USUAL_KEY_FILES, USUAL_TEMPLATES, is_template,
};
use sayso_policy::{Verdict, stars_match};
use sayso_tasks::files::{Files, file_name};

use super::layout::Layout;
use super::task_rules::is_bare;
use crate::merge::restricts_exception;
use crate::{Origin, Proposed};

const MOST_EXCEPTIONS: usize = 6;

fn deny(pattern: &str, why: &str) -> Proposed {
    Proposed::new(Verdict::Deny, format!("Read({pattern})"), Origin::Baseline).because(why)
}

/// Those that need no look at a project.
pub fn usual() -> impl Iterator<Item = Proposed> {
    environment_files([]).chain(USUAL_KEY_FILES.map(key_files)).chain(in_home())
}

fn environment_files<'t>(templates: impl IntoIterator<Item = &'t str>) -> impl Iterator<Item = Proposed> {
    let templates = USUAL_TEMPLATES.into_iter().chain(templates);
    let exceptions = templates.map(|name| deny(&format!("!{name}"), "a template stays readable"));
    USUAL_ENVIRONMENT_FILES.map(|pattern| deny(pattern, "secrets")).into_iter().chain(exceptions)
}

fn key_files(pattern: &str) -> Proposed {
    deny(pattern, "private keys")
}

fn in_home() -> impl Iterator<Item = Proposed> {
    HOME_SECRETS.iter().map(|pattern| deny(pattern, "credentials"))
}

pub fn rules(files: &Files, layout: &Layout) -> Vec<Proposed> {
    let present = layout
        .entries
        .iter()
        .map(|entry| file_name(entry))
        .filter(|name| name.starts_with(".env.") && is_template(name));
    let mut rules: Vec<Proposed> = environment_files(present.filter(|name| is_bare(name))).collect();

    // Keys that git tracks are test fixtures, and a rule for them would stop every search of the project.
    let tracked =
        Checkout::around(&files.root).and_then(|git| git.tracked(&files.root).ok()).unwrap_or_default();
    let tracked: Vec<&Path> = tracked.iter().filter_map(|file| file.strip_prefix(&files.root).ok()).collect();
    for pattern in USUAL_KEY_FILES {
        rules.push(key_files(pattern));
        let fixtures = patterns_for_tracked(&tracked, pattern);
        rules.extend(
            fixtures.iter().map(|fixture| deny(&format!("!{fixture}"), "git tracks it, so it is no secret")),
        );
    }
    for (path, kind) in secrets::in_project(&files.root) {
        let name = file_name(&path);
        let exception = format!("Read(!{})", files.short(&path).display());
        if !restricts_exception(rules.iter().map(|rule| rule.rule.as_str()), &exception) && is_bare(name) {
            rules.push(Proposed { origin: Origin::File(files.short(&path)), ..deny(name, kind.holds) });
        }
    }
    rules.extend(in_home());
    rules
}

/// The tracked files of this name: one by one if they are few, else by the deepest folders that are few.
fn patterns_for_tracked(tracked: &[&Path], name: &str) -> BTreeSet<String> {
    // In a rule, `?` stands for a character that would have a meaning.
    let step = |step: &OsStr| step.to_string_lossy().replace(|c: char| "*[]!#\\()".contains(c), "?");
    let keys = tracked.iter().filter(|file| stars_match(name, file_name(file)));
    let keys: Vec<Vec<String>> = keys.map(|file| file.iter().map(step).collect()).collect();
    let cut_at = |depth: usize| -> BTreeSet<String> {
        let pattern = |steps: &Vec<String>| match steps.split_at_checked(depth) {
            Some((folders, [_, ..])) => format!("{}/**/{name}", folders.join("/")),
            _ => steps.join("/"),
        };
        keys.iter().map(pattern).collect()
    };
    let deepest = keys.iter().map(Vec::len).max().unwrap_or(0);
    (2..=deepest)
        .rev()
        .map(cut_at)
        .find(|patterns| patterns.len() <= MOST_EXCEPTIONS)
        .unwrap_or_else(|| cut_at(1))
}
