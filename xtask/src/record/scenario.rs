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
    /// Shell code that prepares the project.
    pub setup: Option<String>,
    /// Allowed commands really run.
    #[serde(default)]
    pub run: bool,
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
    inside: Option<bool>,
    reach: Option<String>,
}

impl Call {
    fn outcome(&self) -> String {
        let verdict = self.verdict.as_deref().unwrap_or("no verdict");
        let place = self.inside.map_or("", |inside| if inside { ", inside" } else { ", outside" });
        let reach = self.reach.as_ref().map(|reach| format!(", connection: {reach}")).unwrap_or_default();
        format!("{verdict}{place}{reach}")
    }
}

impl Scenario {
    pub fn parse(text: &str) -> Result<Self> {
        let json: Value = serde_json::from_str(text)?;
        let read = Self::deserialize(&json)?;
        Ok(Self { json, ..read })
    }

    pub fn mentions_sandbox(&self) -> bool {
        self.settings.values().any(|settings| settings["sandbox"]["enabled"] == true)
    }

    /// One sentence for each call whose verdict is another in `newer`.
    pub fn changes(&self, newer: &Self) -> impl Iterator<Item = String> {
        self.calls.iter().zip(&newer.calls).filter_map(|(old, new)| {
            let (was, is) = (old.outcome(), new.outcome());
            (was != is).then(|| format!("{was} -> {is}: {} {}", new.tool, new.input))
        })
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
