//! Applying the mends of findings to a file's text.

use sayso_policy::edit::{self, EditError};
use sayso_policy::{Policy, SettingsFile, Verdict};

use crate::Finding;
use crate::mend::Edit;

/// One mend can bring the next finding to light: a dropped file has a dead rule, which repeats another.
const MOST_ROUNDS: usize = 8;

/// The text of `file`, one of the policy's, with the findings mended that `audit` reports on it.
pub fn fix(
    policy: &Policy,
    file: &SettingsFile,
    may_widen: bool,
    audit: impl Fn(&Policy) -> Vec<Finding>,
) -> Result<String, EditError> {
    let mut file = file.clone();
    for _ in 0..MOST_ROUNDS {
        let findings = audit(&policy.with_file(file.clone()));
        let edits: Vec<&Edit> = (findings.iter())
            .filter(|finding| finding.accepted.is_none() && finding.file.as_deref() == file.path())
            .filter(|finding| file.flaw.is_none() || finding.id() == "dropped-file")
            .filter_map(|finding| finding.mend.as_ref().filter(|mend| may_widen || !mend.widens))
            .map(|mend| &mend.edit)
            .collect();
        let text = apply(&file.text, &edits)?;
        if text == file.text {
            break;
        }
        file = SettingsFile::from_source((*file.source).clone(), text);
    }
    Ok(file.text)
}

/// Either kind of edit moves the other's bytes, so replacements go first and the rest waits a round.
fn apply(text: &str, edits: &[&Edit]) -> Result<String, EditError> {
    let (mut replacements, mut removals, mut additions) = (Vec::new(), Vec::new(), Vec::new());
    for edit in edits {
        match edit {
            Edit::Replace(span, new) => replacements.push((span.clone(), new.clone())),
            Edit::Entries(span, rules) => {
                replacements.push((span.clone(), edit::spell_entries(text, span, rules)))
            }
            Edit::Move { remove, add } => {
                removals.extend(*remove);
                additions.extend(add);
            }
        }
    }
    if !replacements.is_empty() {
        return Ok(edit::replace_spans(
            text,
            replacements.iter().map(|(span, new)| (span.clone(), &**new)).collect(),
        ));
    }
    let mut text = edit::remove_members(text, &removals);
    for verdict in Verdict::ALL {
        let rules: Vec<&String> =
            additions.iter().filter(|rule| rule.0 == verdict).map(|rule| &rule.1).collect();
        if !rules.is_empty() {
            text = edit::add_rules(&text, verdict, &rules)?;
        }
    }
    Ok(text)
}
