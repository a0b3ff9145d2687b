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

fn presets() -> Vec<Preset> {
    toml::from_str::<Presets>(include_str!("presets.toml")).expect("the presets are tested").preset
}

pub fn baseline() -> Vec<Proposed> {
    let always = presets().into_iter().filter(|preset| preset.files.is_empty());
    always.flat_map(|preset| preset.rules(&Origin::Baseline, str::to_owned)).collect()
}

pub fn rules(files: &Files, layout: &Layout) -> Vec<Proposed> {
    let found = presets().into_iter().filter_map(|preset| {
        let origin = Origin::File(files.short(preset.evidence(files, layout)?));
        Some(preset.rules(&origin, |pattern| layout.spell(pattern)))
    });
    baseline().into_iter().chain(found.flatten()).collect()
}

impl Preset {
    fn rules(&self, origin: &Origin, spell: impl Fn(&str) -> String) -> Vec<Proposed> {
        let mut rules = Vec::new();
        for (verdict, patterns) in Verdict::ALL.into_iter().zip([&self.deny, &self.ask, &self.allow]) {
            let why = if verdict.restricts() { self.why.as_str() } else { "" };
            let rule = |pattern: &String| {
                Proposed::new(verdict, format!("Bash({})", spell(pattern)), origin.clone())
            };
            rules.extend(patterns.iter().map(|pattern| rule(pattern).because(why)));
        }
        rules
    }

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
