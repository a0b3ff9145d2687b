//! One tool call, as the host hands it to a hook or as a person types it.

use std::fmt;

use sayso_guard::{Action, Deed};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Deserializes from a hook event, too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    #[serde(alias = "tool_name")]
    pub tool: String,
    #[serde(alias = "tool_input", default)]
    pub input: Map<String, Value>,
}

/// The field of a tool's input that its rules are about.
fn content_field(tool: &str) -> Option<&'static str> {
    sayso_policy::tools::primary_field(tool).or(match tool {
        "Monitor" => Some("command"),
        "MultiEdit" => Some("file_path"),
        "LSP" => Some("filePath"),
        "WebSearch" => Some("query"),
        "Agent" | "Task" => Some("subagent_type"),
        "Skill" => Some("skill"),
        _ => None,
    })
}

impl Call {
    /// A call with its main field set. A tool without one takes no `content`.
    pub fn new(tool: &str, content: &str) -> Self {
        let input = content_field(tool).map(|field| (field.to_owned(), content.into()));
        Self { tool: tool.to_owned(), input: input.into_iter().collect() }
    }

    pub fn bash(command: &str) -> Self {
        Self::new("Bash", command)
    }

    /// Reads `Tool(content)`, `Tool({"field": …})`, `mcp__s__tool(name:value)`, a tool's bare name, or else a shell command.
    pub fn parse(text: &str) -> Self {
        let trimmed = text.trim();
        let (tool, content) = match trimmed.strip_suffix(')').and_then(|call| call.split_once('(')) {
            Some((tool, content)) => (tool, Some(content)),
            None => (trimmed, None),
        };
        if !is_tool_name(tool) {
            return Self::bash(trimmed);
        }
        let Some(content) = content else { return Self { tool: tool.to_owned(), input: Map::new() } };
        match serde_json::from_str(content) {
            Ok(input) => Self { tool: tool.to_owned(), input },
            Err(_) => match content.strip_prefix("domain:") {
                Some(domain) if tool == "WebFetch" => Self::new(tool, &format!("https://{domain}/")),
                _ if tool.starts_with("mcp__") => {
                    let argument = content
                        .split_once(':')
                        .map(|(name, value)| (name.trim().into(), value.trim().into()));
                    Self { tool: tool.to_owned(), input: argument.into_iter().collect() }
                }
                _ => Self::new(tool, content),
            },
        }
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.input.get(name)?.as_str()
    }

    /// The command, path, address or name that the call is about.
    pub fn content(&self) -> Option<&str> {
        self.field(content_field(&self.tool)?)
    }

    /// The call as the guard takes it.
    pub fn action(&self) -> Action<'_> {
        let (tool, content) = (sayso_policy::tools::canonical(&self.tool), self.content());
        let deed = match (tool, content) {
            ("Bash" | "Monitor", Some(code)) => Deed::Shell(code),
            ("PowerShell", Some(code)) => Deed::PowerShell(code),
            // Claude Code itself leaves denied files out of what a search finds.
            ("Read" | "Grep" | "Glob" | "LSP", _) => Deed::Read(self.path_read(), None),
            ("Edit" | "MultiEdit" | "NotebookEdit" | "Write", Some(path)) => Deed::Write(path),
            ("WebFetch", Some(url)) => Deed::Fetch(url),
            ("Agent" | "Skill", _) => Deed::Other(content),
            _ if tool.starts_with("mcp__") => Deed::Mcp,
            _ => Deed::Other(None),
        };
        Action { tool, input: &self.input, deed }
    }

    /// The file or folder that a reading tool opens. An absolute glob names its own.
    pub fn path_read(&self) -> &str {
        let pattern = self.field("pattern").filter(|pattern| self.tool == "Glob" && pattern.starts_with('/'));
        let fixed =
            pattern.and_then(|pattern| Some(pattern.split(['*', '?', '[', '{']).next()?.rsplit_once('/')?.0));
        fixed.or(self.content()).unwrap_or(".").trim()
    }

    /// The bash text, if the tool runs one under the Bash rules.
    pub fn command(&self) -> Option<&str> {
        matches!(self.tool.as_str(), "Bash" | "Monitor").then(|| self.field("command"))?
    }
}

fn is_tool_name(name: &str) -> bool {
    match name.strip_prefix("mcp__") {
        Some(rest) => rest.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)),
        None => {
            name.starts_with(|c: char| c.is_ascii_uppercase())
                && name.chars().all(|c| c.is_ascii_alphabetic())
        }
    }
}

/// Writes the form that [`Call::parse`] reads, with the main field alone.
impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.content() {
            Some(content) => write!(out, "{}({content})", self.tool),
            None => out.write_str(&self.tool),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type() {
        assert_eq!(Call::parse("Bash(echo $(date))").command(), Some("echo $(date)"));
        assert_eq!(Call::parse(" echo $(date)\n").command(), Some("echo $(date)"));
        assert_eq!(Call::parse("X=$(date)").command(), Some("X=$(date)"));
        assert_eq!(Call::parse("Read(.env)").field("file_path"), Some(".env"));
        assert_eq!(Call::parse("WebFetch(domain:a.test)").content(), Some("https://a.test/"));
        assert_eq!(Call::parse("mcp__shop__get_item").tool, "mcp__shop__get_item");
        assert_eq!(Call::parse(r#"Bash({"command": "ls", "timeout": 5})"#).input["timeout"], 5);
    }

    #[test]
    fn reads_a_hook_event() {
        let event = r#"{"cwd": "/", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
        assert_eq!(serde_json::from_str::<Call>(event).unwrap(), Call::bash("ls"));
    }
}
