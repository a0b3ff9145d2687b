//! The `safeguards` setting: what each file says, and which file has its way.

use jsonc_parser::ast::Value;
use sayso_rules::{Level, Levels, Safeguard};

use crate::json::{self, Document};
use crate::text::line_at;
use crate::{Policy, Scope, SettingsFile};

/// One member of the `safeguards` object, as written. One with an unknown name or level has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SafeguardEntry {
    pub name: String,
    pub level: Option<Level>,
    pub line: usize,
}

pub(crate) fn read(root: &Value, document: &Document, text: &str) -> Vec<SafeguardEntry> {
    let entry = |(name, value): (&str, &Value)| SafeguardEntry {
        name: name.to_owned(),
        level: json::text(value).and_then(Level::from_name),
        line: line_at(text, document.span(value).start),
    };
    json::get(root, Safeguard::KEY).into_iter().flat_map(json::entries).map(entry).collect()
}

impl SettingsFile {
    /// The level that this file asks for, under the safeguard's own name or else under `all`.
    pub fn safeguard(&self, safeguard: Safeguard) -> Option<Level> {
        let named = |name| self.keys.safeguards.iter().rfind(|entry| entry.name == name)?.level;
        named(safeguard.as_str()).or_else(|| named(Safeguard::EVERY))
    }
}

impl Policy {
    /// The level in force, with the file that sets it.
    ///
    /// Managed settings, `--settings` and the user's file can loosen, in that order. Every other
    /// file can only tighten, and so can the user where managed settings have spoken.
    pub fn safeguard(&self, safeguard: Safeguard) -> (Level, Option<&SettingsFile>) {
        let stated = || self.files().iter().filter_map(|file| Some((file.safeguard(safeguard)?, file)));
        let first_of = |scopes: &[Scope]| stated().find(|(_, file)| scopes.contains(&file.scope()));
        let (managed, own) = (first_of(&[Scope::Managed]), first_of(&[Scope::Flag, Scope::User]));
        let start = managed.or(own).map_or((Level::default(), None), |(level, file)| (level, Some(file)));
        let of_project = stated().filter(|(_, file)| matches!(file.scope(), Scope::Project | Scope::Local));
        let tighten =
            |so_far: (Level, _), (level, file)| if level > so_far.0 { (level, Some(file)) } else { so_far };
        own.into_iter().chain(of_project).fold(start, tighten)
    }

    pub fn safeguards(&self) -> Levels {
        Levels::from_fn(|safeguard| self.safeguard(safeguard).0)
    }

    /// What the managed settings demand. Where they say nothing, that is `Off`.
    pub fn managed_safeguards(&self) -> Levels {
        let managed = || self.files().iter().filter(|file| file.scope() == Scope::Managed);
        Levels::from_fn(|safeguard| {
            managed().find_map(|file| file.safeguard(safeguard)).unwrap_or(Level::Off)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Places;

    fn level_of_data(files: &[(Scope, &str)]) -> Level {
        let parse = |&(scope, block): &(Scope, &str)| {
            SettingsFile::parse(scope, format!("/{scope}.json"), format!(r#"{{"safeguards": {block}}}"#))
        };
        let places = Places::new("/home/dev", "/home/dev/app");
        Policy::from_files(&places, files.iter().map(parse)).safeguards().of(Safeguard::Data)
    }

    #[test]
    fn a_project_can_tighten_but_not_loosen() {
        let (off, ask, deny) = (r#"{"data": "off"}"#, r#"{"data": "ask"}"#, r#"{"all": "deny"}"#);
        for scope in [Scope::Project, Scope::Local] {
            assert_eq!(level_of_data(&[(scope, off)]), Level::Ask);
            assert_eq!(level_of_data(&[(scope, deny)]), Level::Deny);
            assert_eq!(level_of_data(&[(Scope::User, off), (scope, ask)]), Level::Ask);
        }
        assert_eq!(level_of_data(&[(Scope::User, off)]), Level::Off);
        assert_eq!(level_of_data(&[(Scope::User, deny), (Scope::Flag, off)]), Level::Off);
        assert_eq!(level_of_data(&[(Scope::User, off), (Scope::Managed, ask)]), Level::Ask);
        assert_eq!(level_of_data(&[(Scope::User, deny), (Scope::Managed, off)]), Level::Deny);
    }

    #[test]
    fn a_name_wins_over_all_and_a_slip_changes_nothing() {
        assert_eq!(level_of_data(&[(Scope::User, r#"{"data": "deny", "all": "off"}"#)]), Level::Deny);
        for block in [r#"{"data": false}"#, r#"{"Data": "off"}"#, r#""off""#, "null"] {
            assert_eq!(level_of_data(&[(Scope::User, block)]), Level::Ask, "{block}");
        }
    }
}
