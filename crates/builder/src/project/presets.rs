//! The rules that every project gets, and those that follow from its manifests.

use std::path::PathBuf;

use sayso_policy::{Safeguard, Verdict, stars_match};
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
    safeguard: Option<String>,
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
    fn safeguard(&self) -> Option<Safeguard> {
        Safeguard::from_name(self.safeguard.as_ref()?)
    }

    fn rules(&self, origin: &Origin, spell: impl Fn(&str) -> String) -> Vec<Proposed> {
        let mut rules = Vec::new();
        for (verdict, patterns) in Verdict::ALL.into_iter().zip([&self.deny, &self.ask, &self.allow]) {
            let why = if verdict.restricts() { self.why.as_str() } else { "" };
            let safeguard = self.safeguard().filter(|_| verdict == Verdict::Ask);
            let rule = |pattern: &String| Proposed {
                safeguard,
                ..Proposed::new(verdict, format!("Bash({})", spell(pattern)), origin.clone())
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

#[cfg(test)]
mod tests {
    use sayso_engine::{Call, MemoryDisk, Session, guard};
    use sayso_policy::{Places, Policy};

    use super::*;

    #[test]
    fn a_safeguard_stops_what_the_rules_that_are_left_to_it_name() {
        let (policy, disk) =
            (Policy::from_files(&Places::new("/home/dev", "/home/dev/app"), []), MemoryDisk::default());
        let session = Session::new(&policy, &disk);
        let mut missed = Vec::new();
        for preset in presets().iter().filter(|preset| preset.safeguard.is_some()) {
            // What git's commands lose depends on a repository, which the safeguards' own tests have.
            for pattern in preset.ask.iter().filter(|pattern| !pattern.starts_with("git ")) {
                let spelled = sayso_tasks::task::fill(pattern, "{", "}", |name| {
                    if name == "publisher" { "npm" } else { "" }.into()
                });
                let words = spelled
                    .split(' ')
                    .map(|word| if word == "*" { "$UNKNOWN" } else { word.trim_matches('*') });
                let decision = guard::judge(&session, &Call::bash(&Vec::from_iter(words).join(" ")));
                let mut safeguards =
                    decision.iter().flat_map(|decision| &decision.steps).filter_map(|step| step.safeguard());
                missed.extend(
                    (!safeguards.any(|one| Some(one) == preset.safeguard())).then(|| pattern.clone()),
                );
            }
        }
        assert_eq!(missed, [""; 0]);
    }
}
