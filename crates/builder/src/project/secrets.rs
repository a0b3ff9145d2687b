//! Deny rules for secret files.

use memchr::memmem;
use sayso_policy::secrets::{
    self, HOME_SECRETS, USUAL_ENVIRONMENT_FILES, USUAL_KEY_FILES, USUAL_TEMPLATES, is_template,
};
use sayso_policy::{Verdict, read_bytes};
use sayso_tasks::files::{Files, file_name};

use super::layout::Layout;
use super::task_rules::is_bare;
use crate::merge::restricts_exception;
use crate::{Origin, Proposed};

const MAX_INDEX_BYTES: u64 = 64 << 20;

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
    let index = read_bytes(&files.root.join(".git/index"), MAX_INDEX_BYTES).unwrap_or_default();
    let is_untracked = |pattern: &&str| {
        memmem::find(&index, format!("{}\0", pattern.trim_start_matches('*')).as_bytes()).is_none()
    };
    rules.extend(USUAL_KEY_FILES.into_iter().filter(is_untracked).map(key_files));
    for (path, kind) in secrets::in_project(&files.root) {
        let name = file_name(&path);
        if !restricts_exception(rules.iter().map(|rule| rule.rule.as_str()), &format!("Read(!{name})"))
            && is_bare(name)
        {
            rules.push(Proposed { origin: Origin::File(files.short(&path)), ..deny(name, kind.holds) });
        }
    }
    rules.extend(in_home());
    rules
}
