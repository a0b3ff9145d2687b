//! The single changes that the user can pick from, and what they do to a settings file.

use sayso_policy::edit::{self, EditError};
use sayso_policy::{Places, Scope, SettingsFile, Verdict};
use serde_json::Value;

use super::{Learnt, Replacement, Suggestion, Tidying};

#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    Allow(&'a Suggestion),
    Directory(&'a Suggestion),
    Replace(&'a Replacement),
    Drop(&'a String),
}

impl<'a> Change<'a> {
    pub fn all(learnt: &'a Learnt, tidying: Option<&'a Tidying>) -> Vec<Self> {
        let replacements = tidying.map_or(&[][..], |tidying| &tidying.replacements);
        // One rule is one choice: unticking it must not leave it to come in as a replacement.
        let is_its_own = |rule: &&Suggestion| replacements.iter().all(|heap| heap.rule != rule.text);
        (learnt.rules.iter().filter(is_its_own).map(Self::Allow))
            .chain(replacements.iter().map(Self::Replace))
            .chain(learnt.directories.iter().map(Self::Directory))
            .chain(tidying.into_iter().flat_map(|tidying| &tidying.unused).map(Self::Drop))
            .collect()
    }

    pub fn needs_review(&self) -> bool {
        matches!(
            self,
            Self::Allow(Suggestion { review: Some(_), .. })
                | Self::Replace(Replacement { review: Some(_), .. })
        )
    }

    /// The file's new text.
    pub fn apply(changes: &[Self], file: &SettingsFile, places: &Places) -> Result<String, EditError> {
        let (mut added, mut removed, mut folders) = (Vec::new(), Vec::new(), Vec::new());
        let mut asks = Vec::new();
        for change in changes {
            match *change {
                Self::Allow(rule) => {
                    added.push(anchored(&rule.text, file.scope(), places));
                    asks.extend(rule.asks.iter().map(|ask| anchored(ask, file.scope(), places)));
                }
                Self::Directory(folder) => folders.push(Value::from(folder.text.as_str())),
                Self::Replace(heap) => {
                    added.push(heap.rule.clone());
                    removed.extend(&heap.replaces);
                    asks.extend(heap.asks.iter().cloned());
                }
                Self::Drop(rule) => removed.push(rule),
            }
        }
        let text = edit::add_rules(&file.text, Verdict::Allow, &added)?;
        let text = edit::add_rules(&text, Verdict::Ask, &asks)?;
        let text = edit::remove_rules(&text, Verdict::Allow, &removed)?;
        edit::append(&text, &["permissions", "additionalDirectories"], &folders)
    }
}

/// In the user's settings `/src` would start at `~/.claude`, so there the project is spelled out.
fn anchored(rule: &str, scope: Scope, places: &Places) -> String {
    match rule.strip_prefix("Edit(/").filter(|_| scope == Scope::User) {
        Some(rest) => format!("Edit(/{}/{rest}", places.project.display()),
        None => rule.to_owned(),
    }
}
