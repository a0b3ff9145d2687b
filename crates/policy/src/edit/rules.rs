//! Adding rules to a settings text, and removing them.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::json::{EditError, append, entries, remove_entries};
use crate::{SettingsFile, Verdict};

impl SettingsFile {
    /// Refuses a file in which a new rule or hook would only seem to hold.
    pub fn ensure_sound(&self) -> Result<(), EditError> {
        let Some(flaw) = &self.flaw else { return Ok(()) };
        Err(EditError { line: flaw.line, cause: format!("{}, so Claude Code ignores the file", flaw.cause) })
    }
}

/// Appends, in order, the rules that the list lacks. None is ever moved, since `!` depends on order.
pub fn add_rules(text: &str, verdict: Verdict, rules: &[impl AsRef<str>]) -> Result<String, EditError> {
    let keys = ["permissions", verdict.as_str()];
    let old = entries(text, &keys)?;
    let mut present: HashSet<&str> = old.iter().filter_map(Value::as_str).collect();
    let new: Vec<Value> =
        rules.iter().map(AsRef::as_ref).filter(|rule| present.insert(rule)).map(Value::from).collect();
    append(text, &keys, &new)
}

/// Removes every entry that is spelled as one of `rules`.
pub fn remove_rules(text: &str, verdict: Verdict, rules: &[impl AsRef<str>]) -> Result<String, EditError> {
    let unwanted: HashSet<&str> = rules.iter().map(AsRef::as_ref).collect();
    remove_entries(text, &["permissions", verdict.as_str()], |entry| {
        entry.as_str().is_some_and(|rule| unwanted.contains(rule))
    })
}

/// What to add by hand to a file that can't be changed safely.
pub fn rules_snippet(verdict: Verdict, rules: &[impl AsRef<str>]) -> String {
    let rules: Vec<&str> = rules.iter().map(AsRef::as_ref).collect();
    format!("{:#}", json!({ "permissions": { verdict.as_str(): rules } }))
}
