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

pub fn rules(files: &Files, layout: &Layout) -> Vec<Proposed> {
    let deny = |pattern: &str, why: &str| {
        Proposed::new(Verdict::Deny, format!("Read({pattern})"), Origin::Baseline).because(why)
    };
    let mut rules = Vec::from(USUAL_ENVIRONMENT_FILES.map(|pattern| deny(pattern, "secrets")));
    let present = layout
        .entries
        .iter()
        .map(|entry| file_name(entry))
        .filter(|name| name.starts_with(".env.") && is_template(name));
    let templates = USUAL_TEMPLATES.into_iter().chain(present.filter(|name| is_bare(name)));
    rules.extend(templates.map(|name| deny(&format!("!{name}"), "a template stays readable")));

    // Keys that git tracks are test fixtures, and a rule for them would stop every search of the project.
    let index = read_bytes(&files.root.join(".git/index"), MAX_INDEX_BYTES).unwrap_or_default();
    let is_untracked = |pattern: &&&str| {
        memmem::find(&index, format!("{}\0", pattern.trim_start_matches('*')).as_bytes()).is_none()
    };
    rules.extend(USUAL_KEY_FILES.iter().filter(is_untracked).map(|pattern| deny(pattern, "private keys")));
    for (path, kind) in secrets::in_project(&files.root) {
        let name = file_name(&path);
        if !restricts_exception(rules.iter().map(|rule| rule.rule.as_str()), &format!("Read(!{name})"))
            && is_bare(name)
        {
            rules.push(Proposed { origin: Origin::File(files.short(&path)), ..deny(name, kind.holds) });
        }
    }
    rules.extend(HOME_SECRETS.iter().map(|pattern| deny(pattern, "credentials")));
    rules
}
