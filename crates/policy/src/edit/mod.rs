//! Changing a user's file: [`update`] is the one writer; the rest turn a JSON text into another.
//!
//! A text edit touches only the bytes of what it adds or removes, and follows the layout around it.

mod draft;
mod file;
mod folders;
mod json;
mod layout;
mod rules;
mod spans;

pub use self::file::{WriteError, update, update_all};
pub use self::json::{Dialect, EditError, append, entries, remove_entries, remove_key, set_key};
pub use self::rules::{add_rules, remove_rules, rules_snippet};
pub use self::spans::{remove_members, replace_spans, spell_entries, without_flaw};
