//! The rules that every project gets, and those that follow from its manifests.

use std::path::PathBuf;

use sayso_policy::{Verdict, stars_match};
use sayso_tasks::files::{Files, file_name};
use serde::Deserialize;

use super::layout::Layout;
use crate::{Origin, Proposed};

#[derive(Deserialize)]
struct Presets {
    preset: Vec<Preset>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Preset {
    files: Vec<String>,
    mentions: Option<String>,
    unless: Vec<String>,
    why: String,
    deny: Vec<String>,
    ask: Vec<String>,
    allow: Vec<String>,
}

pub fn rules(files: &Files, layout: &Layout) -> Vec<Proposed> {
    let presets: Presets = toml::from_str(include_str!("presets.toml")).expect("the presets are tested");
    let mut rules = Vec::new();
    for preset in &presets.preset {
        let origin = match preset.evidence(files, layout) {
            Some(file) => Origin::File(files.short(file)),
            None if preset.files.is_empty() => Origin::Baseline,
            None => continue,
        };
        for (verdict, patterns) in Verdict::ALL.into_iter().zip([&preset.deny, &preset.ask, &preset.allow]) {
            let why = if verdict.restricts() { preset.why.as_str() } else { "" };
            let rule = |pattern: &String| {
                Proposed::new(verdict, format!("Bash({})", layout.spell(pattern)), origin.clone())
            };
            rules.extend(patterns.iter().map(|pattern| rule(pattern).because(why)));
        }
    }
    rules
}

impl Preset {
    fn evidence<'l>(&self, files: &Files, layout: &'l Layout) -> Option<&'l PathBuf> {
        let is_named =
            |path: &&PathBuf| self.files.iter().any(|pattern| stars_match(pattern, file_name(path)));
        let has_word = |path: &&PathBuf| {
            self.mentions.as_ref().is_none_or(|word| files.text(path).is_some_and(|text| text.contains(word)))
        };
        let is_ruled_out = self.unless.iter().any(|name| layout.has(name));
        layout
            .entries
            .iter()
            .chain(&layout.manifests)
            .filter(is_named)
            .find(has_word)
            .filter(|_| !is_ruled_out)
    }
}
