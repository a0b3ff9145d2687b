//! What an agent is about to do.

use std::sync::LazyLock;

use sayso_programs::Walk;
use serde_json::{Map, Value};

#[derive(Clone, Debug)]
pub struct Action<'c> {
    /// The name by which rules know the tool, such as `Bash`, `Write` or `mcp__shop__get_item`.
    pub tool: &'c str,
    /// For rules on a parameter, and for regex rules.
    pub input: &'c Map<String, Value>,
    pub deed: Deed<'c>,
}

/// A path may be relative, or start with `~`.
#[derive(Clone, Debug)]
pub enum Deed<'c> {
    /// Code for bash or zsh.
    Shell(&'c str),
    /// Code for PowerShell. It can be stopped, and is never allowed.
    PowerShell(&'c str),
    /// With a walk, the files under a folder are shown too.
    Read(&'c str, Option<Walk>),
    Write(&'c str),
    Fetch(&'c str),
    Mcp,
    /// Any other tool, with the name that its rules are about, if it has one.
    Other(Option<&'c str>),
}

impl<'c> Action<'c> {
    pub fn bash(code: &'c str) -> Self {
        static NO_INPUT: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        Self { tool: "Bash", input: &NO_INPUT, deed: Deed::Shell(code) }
    }

    pub fn powershell(code: &'c str) -> Self {
        Self { tool: "PowerShell", deed: Deed::PowerShell(code), ..Self::bash(code) }
    }

    /// The tool's own name and, if it runs bash code, `Bash`, whose rules are its rules too.
    pub fn tools(&self) -> impl Iterator<Item = &'c str> + Clone + use<'c> {
        let is_other_shell = matches!(self.deed, Deed::Shell(_)) && self.tool != "Bash";
        [self.tool].into_iter().chain(is_other_shell.then_some("Bash"))
    }

    /// The text that a regex rule's pattern is about.
    pub fn subject(&self) -> Option<&'c str> {
        match self.deed {
            Deed::Shell(code) | Deed::PowerShell(code) => Some(code),
            _ => sayso_rules::regex::subject(self.tool).iter().find_map(|name| self.field(name)),
        }
    }

    pub fn field(&self, name: &str) -> Option<&'c str> {
        self.input.get(name)?.as_str()
    }

    /// Every text in the input, at any depth, with the name of the field that holds it.
    pub fn texts(&self) -> Vec<(&'c str, &'c str)> {
        let mut pending: Vec<(&str, &Value)> =
            self.input.iter().map(|(name, value)| (&**name, value)).collect();
        let mut texts = Vec::new();
        while let Some((name, value)) = pending.pop() {
            match value {
                Value::String(text) => texts.push((name, text.as_str())),
                Value::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
                Value::Object(fields) => pending.extend(fields.iter().map(|(name, value)| (&**name, value))),
                _ => {}
            }
        }
        texts
    }
}
