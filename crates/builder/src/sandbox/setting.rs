//! One change to the `sandbox` block of a settings file.

use std::fmt;

use sayso_policy::Scope;
use sayso_policy::edit::{self, EditError};
use sayso_policy::sandbox::{List, Switch};

use crate::Origin;

#[derive(Clone, Debug)]
pub struct Setting {
    pub key: Key,
    pub origin: Origin,
    /// In a few words. May be empty.
    pub reason: String,
    /// It would open a way out, or rests on a guess, so a person should look at it.
    pub review: bool,
    pub scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    /// Switched on.
    Switch(Switch),
    Entry(List, String),
}

impl Setting {
    pub(super) fn new(key: Key, origin: Origin, reason: &str) -> Self {
        Self { key, origin, reason: reason.to_owned(), review: false, scope: Scope::Local }
    }

    /// The switches first, then list by list.
    pub(super) fn rank(&self) -> Option<List> {
        match self.key {
            Key::Switch(_) => None,
            Key::Entry(list, _) => Some(list),
        }
    }

    /// The keys that lead to it, from `sandbox` on.
    pub fn keys(&self) -> &'static [&'static str] {
        match self.key {
            Key::Switch(switch) => switch.keys(),
            Key::Entry(list, _) => list.keys(),
        }
    }

    /// The text of a settings file with this in it.
    pub fn apply(&self, text: &str) -> Result<String, EditError> {
        let Key::Entry(list, entry) = &self.key else {
            return edit::set_key(text, self.keys(), &true.into());
        };
        let value = list.spell(entry);
        let is_new = !edit::entries(text, self.keys())?.contains(&value);
        edit::append(text, self.keys(), is_new.then_some(value).as_slice())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = self.keys().last().copied().unwrap_or_default();
        match &self.key {
            Key::Switch(_) => out.write_str(name),
            Key::Entry(List::HiddenFiles | List::HiddenVariables, entry) => {
                write!(out, "credentials {entry}")
            }
            Key::Entry(_, entry) => write!(out, "{name} {entry}"),
        }
    }
}
