//! Findings that the user has accepted, with a reason, in the settings file that they are about.

use std::collections::HashMap;

use sayso_policy::edit::{self, EditError};
use sayso_policy::{Member, SettingsFile};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Finding;

/// The host keeps keys that it does not know.
const KEY: &str = "saysoAccepted";

#[derive(Deserialize, Serialize)]
struct Acceptance {
    id: String,
    /// Without it, every finding of that id in the file is accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    reason: String,
}

/// The settings text with `findings` accepted, each for its own rule.
pub fn accept(text: &str, findings: &[&Finding], reason: &str) -> Result<String, EditError> {
    let entry = |finding: &&Finding| {
        json!(Acceptance {
            id: finding.id().to_owned(),
            rule: finding.rule.clone(),
            reason: reason.to_owned()
        })
    };
    let mut entries: Vec<Value> = findings.iter().map(entry).collect();
    entries.dedup();
    edit::append(text, &[KEY], &entries)
}

pub(crate) fn mark<'f, 'm>(
    findings: &mut [Finding],
    files: impl Iterator<Item = (&'f SettingsFile, &'m [Member])>,
) {
    for (file, members) in files.filter(|(file, _)| !file.is_dropped()) {
        let Some(member) = members.iter().rfind(|member| member.name == KEY) else { continue };
        let entries: Vec<Value> = serde_json::from_str(&file.text[member.value.clone()]).unwrap_or_default();
        let reasons: HashMap<_, _> = (entries.into_iter())
            .filter_map(|entry| Acceptance::deserialize(entry).ok())
            .filter(|entry| !entry.reason.trim().is_empty())
            .map(|entry| ((entry.id, entry.rule), entry.reason))
            .collect();
        for finding in findings.iter_mut().filter(|finding| finding.file.as_deref() == file.path()) {
            let reason = |rule| reasons.get(&(finding.id().to_owned(), rule));
            finding.accepted = reason(finding.rule.clone()).or_else(|| reason(None)).cloned();
        }
    }
}
