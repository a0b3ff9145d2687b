//! Makes the `Read` and `Edit` rules bind running code, and hides the user's credentials from it.

use std::env;
use std::path::{Path, PathBuf};

use sayso_policy::sandbox::{List, Shortfall};
use sayso_policy::secrets::{self, HOME_SECRETS};
use sayso_policy::{Access, Rule, Verdict, paths};
use sayso_tasks::files::{Files, file_name};

use super::{Choices, Key, Proposal};
use crate::Origin;
use crate::project::Layout;

const MOST_ENTRIES: usize = 100_000;
const MOST_FILES_OF_A_RULE: usize = 50;
/// Files that would name a library or an option which loads `.env`.
const MANIFESTS: [&str; 7] = [
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "Cargo.toml",
    "go.mod",
    "Gemfile",
    "composer.json",
];
const LOADERS: [&str; 6] =
    ["dotenv", "--env-file", "pydantic-settings", "\"vite", "\"next\"", "\"@nestjs/config"];

impl Proposal<'_> {
    pub(super) fn open(&mut self, choices: &Choices) {
        for path in &choices.readable {
            self.entry(List::AllowRead, &self.spell(path), Origin::Choice, "");
        }
    }

    /// Whether a `Read` rule denies the path, and no entry opens it to running code.
    pub(super) fn hides(&self, path: &Path) -> bool {
        let project = &self.policy.places().project;
        let path = paths::normalize_from(project, path);
        self.policy.in_force().path(Verdict::Deny, Access::Read, &path, project).is_some()
            && !self.opens(&path)
    }

    fn opens(&self, path: &Path) -> bool {
        let sandbox = self.policy.sandbox();
        let proposed = self.settings.iter().filter_map(|setting| match &setting.key {
            Key::Entry(List::AllowRead, entry) => Some(sandbox.path(entry, setting.scope)),
            _ => None,
        });
        sandbox.paths(List::AllowRead).chain(proposed).any(|opened| opened == path)
    }

    pub(super) fn add_rules(&mut self) {
        let (mut by_file, mut asking) = (Vec::new(), Vec::new());
        for (rule, shortfall) in self.policy.sandbox().shortfalls() {
            let origin = Origin::Rule(rule.text.clone());
            match shortfall {
                Shortfall::Needs(list, entry) => self.entry(list, &entry, origin, ""),
                // A rule in another file may still deny it.
                Shortfall::Exception(entry) if self.hides(Path::new(&entry)) => {}
                Shortfall::Exception(entry) => self.entry(List::AllowRead, &entry, origin, ""),
                Shortfall::NoWildcards => by_file.push(rule),
                Shortfall::Asks => asking.push(rule.text.as_str()),
            }
        }
        if !by_file.is_empty() {
            self.add_present_files(&by_file);
        }
        if !asking.is_empty() {
            self.notes.push(format!(
                "Running code can't be asked about, so it is not bound by {}.",
                asking.join(", ")
            ));
        }
    }

    fn add_present_files(&mut self, rules: &[&Rule]) {
        let project = &self.policy.places().project;
        let denial = |path: &Path| self.policy.in_force().path(Verdict::Deny, Access::Edit, path, project);
        let walk = ignore::WalkBuilder::new(project)
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules")
            .build();
        let mut found: Vec<(&Rule, PathBuf)> = Vec::new();
        for entry in walk.flatten().take(MOST_ENTRIES) {
            if found.last().is_none_or(|(_, folder)| !entry.path().starts_with(folder)) {
                found.extend(denial(entry.path()).map(|rule| (rule, entry.into_path())));
            }
        }
        for rule in rules {
            let paths: Vec<_> =
                found.iter().filter(|(by, _)| by.id == rule.id).map(|(_, path)| path).collect();
            for path in paths.iter().take(MOST_FILES_OF_A_RULE) {
                self.entry(List::DenyWrite, &self.spell(path), Origin::Rule(rule.text.clone()), "");
            }
            let which = match paths.len() > MOST_FILES_OF_A_RULE {
                true => format!("the first {MOST_FILES_OF_A_RULE} of its files"),
                false => "the project's files that exist today".to_owned(),
            };
            self.notes.push(format!("On Linux, {} binds running code only for {which}.", rule.text));
        }
    }

    /// `needed` is the text of the registry settings: a variable that they use stays.
    pub(super) fn add_credentials(&mut self, needed: &str) {
        let sandbox = self.policy.sandbox();
        for entry in HOME_SECRETS.iter().map(|pattern| pattern.trim_end_matches("/**")) {
            let path = sandbox.path(entry, sayso_policy::Scope::Local);
            let rules = self.policy.in_force();
            let is_ruled = rules.path(Verdict::Deny, Access::Read, &path.join("any"), &path).is_some();
            if path.exists() && !is_ruled && !self.opens(&path) {
                self.entry(List::HiddenFiles, entry, Origin::Machine, "");
            }
        }
        let variables = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let mut names: Vec<String> = variables
            .filter(|(name, value)| secrets::contains(&format!("{name}={value}")))
            .map(|(name, _)| name)
            .collect();
        names.sort();
        // The sandbox sets the proxy's variables, and Claude Code those of a session.
        names.retain(|name| {
            !name.to_lowercase().ends_with("_proxy") && !name.starts_with("CLAUDE_CODE_MESSAGING")
        });
        for name in names {
            if needed.contains(&format!("${{{name}")) {
                self.notes.push(format!("Running code can read {name}, since the registry settings use it."));
            } else {
                self.entry(List::HiddenVariables, &name, Origin::Machine, "");
            }
        }
    }

    pub(super) fn note_dotenv(&mut self, files: &Files, layout: &Layout) {
        let loads = |file: &&PathBuf| {
            MANIFESTS.contains(&file_name(file))
                && files.text(file).is_some_and(|text| LOADERS.iter().any(|word| text.contains(word)))
        };
        let mut notes = Vec::new();
        for manifest in layout.entries.iter().chain(&layout.manifests).filter(loads) {
            let hidden = [".env", ".env.local", ".env.test"].map(|name| manifest.with_file_name(name));
            for file in hidden.iter().filter(|file| file.is_file() && self.hides(file)) {
                let (manifest, file) = (files.short(manifest), files.short(file));
                let (manifest, file) = (manifest.display(), file.display());
                notes.push(format!(
                    "By {manifest}, the project's code loads {file}, which is hidden from it. If the tests need it, \
                     add `--let-code-read {file}`."
                ));
            }
        }
        notes.sort();
        notes.dedup();
        self.notes.extend(notes);
    }
}
