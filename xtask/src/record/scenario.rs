//! A scenario: a small machine's settings and files, and the calls to try on it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
pub struct Scenario {
    pub mode: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub settings: BTreeMap<Scope, Value>,
    #[serde(default)]
    pub files: Map<String, Value>,
    #[serde(default)]
    pub links: BTreeMap<String, String>,
    pub calls: Vec<Call>,
    /// The whole object, with the keys that the recorder does not read.
    #[serde(skip)]
    pub json: Value,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    User,
    Project,
    Local,
    Managed,
}

#[derive(Clone, Deserialize)]
pub struct Call {
    pub tool: String,
    pub input: Value,
    verdict: Option<String>,
}

impl Scenario {
    pub fn parse(text: &str) -> Result<Self> {
        let json: Value = serde_json::from_str(text)?;
        let read = Self::deserialize(&json)?;
        Ok(Self { json, ..read })
    }

    /// One sentence for each call whose verdict is another in `newer`.
    pub fn changes(&self, newer: &Self) -> impl Iterator<Item = String> {
        self.calls.iter().zip(&newer.calls).filter(|(old, new)| old.verdict != new.verdict).map(
            |(old, new)| {
                let [was, is] = [old, new].map(|call| call.verdict.as_deref().unwrap_or("no verdict"));
                format!("{was} -> {is}: {} {}", new.tool, new.input)
            },
        )
    }
}

/// Sets or removes a key, and leaves the others in their order.
pub fn set_key(object: &mut Value, key: &str, value: Option<impl Into<Value>>) {
    let Some(object) = object.as_object_mut() else { return };
    match value {
        Some(value) => object.insert(key.to_owned(), value.into()),
        None => object.shift_remove(key),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_names_the_call_and_both_verdicts() {
        let with = |verdict: &str| {
            let call = r#""tool": "Bash", "input": {"command": "ls"}"#;
            Scenario::parse(&format!(r#"{{"calls": [{{{call}}}, {{{call}, "verdict": "{verdict}"}}]}}"#))
                .unwrap()
        };
        let changes: Vec<_> = with("ask").changes(&with("allow")).collect();
        assert_eq!(changes, [r#"ask -> allow: Bash {"command":"ls"}"#]);
    }
}
