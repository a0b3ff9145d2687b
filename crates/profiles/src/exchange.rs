//! Reading a profile from a file: an exported one, a settings file, or the three lists alone.

use std::path::Path;

use sayso_policy::{SETTINGS_LIMIT, did_you_mean, read_text};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::refuse;
use crate::{Error, Lists, Name, Profile};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with `allow`, `ask` and `deny` lists")]
struct Block {
    name: Option<String>,
    description: Option<String>,
    permissions: Option<Box<Block>>,
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

/// The profile, and the keys that it has no place for. Without any name it is called after the file.
pub fn read(path: &Path, name: Option<Name>) -> Result<(Profile, Vec<String>), Error> {
    let bad = |cause: String| Error::Refused(format!("{}: {cause}", path.display()));
    let top: Block =
        serde_json::from_str(&read_text(path, SETTINGS_LIMIT)?).map_err(|error| bad(error.to_string()))?;
    let (mut rules, mut ignored) = (Lists::default(), Vec::new());
    for block in std::iter::successors(Some(&top), |block| block.permissions.as_deref()) {
        rules = rules.with(&Lists {
            allow: block.allow.clone(),
            ask: block.ask.clone(),
            deny: block.deny.clone(),
        });
        for key in block.other.keys() {
            // A misspelt list would lose its deny rules.
            if let Some(meant) = did_you_mean(key.trim(), ["permissions", "allow", "ask", "deny"]) {
                return Err(bad(format!("`{key}` should be `{meant}`")));
            }
            ignored.push(key.clone());
        }
    }
    if rules.is_empty() && top.permissions.is_none() {
        return Err(bad("it holds no rules".to_owned()));
    }
    rules.ensure_usable().map_err(|error| bad(error.to_string()))?;
    let written = top.name.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
    let name = match name.map_or_else(|| written.parse(), Ok) {
        Ok(name) => name.to_string(),
        Err(error) => return refuse(format!("`{written}`: {error}; choose one with --name")),
    };
    Ok((Profile { name, description: top.description.unwrap_or_default(), rules }, ignored))
}
