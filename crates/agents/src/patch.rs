//! The files that a patch in OpenAI's `apply_patch` format changes.

use crate::tool::Parts;
use crate::{Call, EventError, Part};

/// Any line that looks like a file's heading counts as one, since the agents differ in what they pass over.
pub(crate) fn parts(patch: &str) -> Parts {
    // Each call with the field that takes its new lines.
    let mut calls: Vec<(Call, &str, String)> = Vec::new();
    for line in patch.lines() {
        let heading = line.trim().strip_prefix("***").and_then(|rest| rest.split_once(':'));
        let (tool, field, path) = match heading.map(|(verb, path)| (verb.trim(), path.trim())) {
            Some(("Add File", path)) => ("Write", "content", path),
            Some(("Update File", path)) => ("Edit", "new_string", path),
            Some(("Delete File", path)) => ("Edit", "content", path),
            Some(("Move to", path)) => {
                // What a rule hides could be read under its new name.
                let source = calls.last().and_then(|(call, ..)| Some(Call::new("Read", call.content()?)));
                calls.extend(source.map(|call| (call, "moved_to", path.to_owned())));
                ("Write", "content", path)
            }
            _ => {
                if let Some(((.., added), new)) = calls.last_mut().zip(line.strip_prefix('+')) {
                    added.extend([new, "\n"]);
                }
                continue;
            }
        };
        calls.push((Call::new(tool, path), field, String::new()));
    }
    if calls.is_empty() {
        return Err(EventError::Lacks("file in its patch".into()));
    }
    let with_text = |(mut call, field, added): (Call, &str, String)| {
        call.input.insert(field.into(), added.into());
        Part::from(call)
    };
    Ok(calls.into_iter().map(with_text).collect())
}
