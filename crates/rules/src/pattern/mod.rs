//! The text of a rule, `Tool` or `Tool(specifier)`, read as the host reads it.

mod command;
mod domain;
mod glob;
mod path;

use serde_json::Value;

pub use self::command::{CommandPattern, Piece};
pub(crate) use self::command::{first_word, squeeze};
pub use self::domain::{DomainPattern, host_of};
pub use self::glob::{name_matches, stars_match};
pub use self::path::{Anchor, PathPattern, Segment};
pub(crate) use self::path::{Target, relative_names};
use crate::tools;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The canonical name, an MCP server or tool, or a name with `*` in it.
    pub tool: String,
    /// What stands in the parentheses, unescaped. `None` for `Tool` and `Tool(*)`.
    pub content: Option<String>,
    pub specifier: Specifier,
}

/// The content in its tool's own syntax. It can be a [`Pattern::parameter`] as well.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Specifier {
    /// Every use of the tool.
    Any,
    /// Of `Bash` and `PowerShell`.
    Command(CommandPattern),
    /// Of the file tools. The host consults only those of `Read` and `Edit`.
    Path(PathPattern),
    Domain(DomainPattern),
    /// Any other content: an agent's or a skill's name, or only a parameter.
    Name,
    /// The host skips the rule; [`crate::defect`] says why.
    Malformed,
}

impl Pattern {
    pub fn parse(text: &str) -> Self {
        let Some((tool, content)) = split(text) else {
            return Self { tool: text.to_owned(), content: None, specifier: Specifier::Malformed };
        };
        let tool = tools::canonical(tool);
        let has_parentheses = content.is_some();
        let content = content.filter(|&content| content != "*").map(unescape);
        let specifier = match (tool, content.as_deref()) {
            (_, Some("")) => Specifier::Malformed,
            _ if has_parentheses && tool.starts_with("mcp__") => Specifier::Malformed,
            (_, None) => Specifier::Any,
            ("Bash" | "PowerShell", Some(content)) => Specifier::Command(CommandPattern::parse(content)),
            ("Read" | "Edit" | "Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", Some(content)) => {
                Specifier::Path(PathPattern::parse(content))
            }
            ("WebFetch", Some(content)) => {
                DomainPattern::parse(content).map_or(Specifier::Name, Specifier::Domain)
            }
            _ => Specifier::Name,
        };
        Self { tool: tool.to_owned(), content, specifier }
    }

    /// The text of the rule for `tool` whose content is exactly `content`.
    pub fn spell(tool: &str, content: &str) -> String {
        if content.contains('\\') {
            format!("{tool}({})", content.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)"))
        } else {
            format!("{tool}({content})")
        }
    }

    pub fn command(&self) -> Option<&CommandPattern> {
        if let Specifier::Command(command) = &self.specifier { Some(command) } else { None }
    }

    pub fn path(&self) -> Option<&PathPattern> {
        if let Specifier::Path(path) = &self.specifier { Some(path) } else { None }
    }

    pub fn domain(&self) -> Option<&DomainPattern> {
        if let Specifier::Domain(domain) = &self.specifier { Some(domain) } else { None }
    }

    /// Whether the name takes in `tool`: the same name, its MCP server, or a match of its stars.
    pub fn names_tool(&self, tool: &str) -> bool {
        match (tools::mcp_parts(&self.tool), tools::mcp_parts(tool)) {
            (Some((server, None)), Some((called, _))) if server == called => true,
            _ => stars_match(&self.tool, tool),
        }
    }

    /// The content read as `name:value`, which deny and ask rules compare with the tool's input.
    pub fn parameter(&self) -> Option<(&str, &str)> {
        let (name, value) = self.content.as_ref()?.split_once(':')?;
        let (name, value) = (name.trim(), value.trim());
        let is_name = !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let usable = is_name && !value.is_empty() && tools::primary_field(&self.tool) != Some(name);
        (usable && self.specifier != Specifier::Malformed).then_some((name, value))
    }

    /// Whether `value`, the input's field that [`Self::parameter`] names, is one that the rule means.
    pub fn matches_parameter(&self, value: &Value) -> bool {
        self.parameter().is_some_and(|(_, wanted)| match value {
            Value::String(text) => stars_match(wanted, text.trim()),
            Value::Bool(_) | Value::Number(_) => stars_match(wanted, &value.to_string()),
            _ => false,
        })
    }
}

/// The name, and the still escaped content. `None` if the parentheses are not where they belong.
pub(crate) fn split(text: &str) -> Option<(&str, Option<&str>)> {
    let bytes = text.as_bytes();
    let unescaped = |at: usize| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let Some(open) = memchr::memchr_iter(b'(', bytes).find(|&at| unescaped(at)) else {
        return (!text.is_empty() && !text.contains(')')).then_some((text, None));
    };
    let closed = text.ends_with(')') && unescaped(text.len() - 1);
    (open > 0 && closed).then(|| (&text[..open], Some(&text[open + 1..text.len() - 1])))
}

fn unescape(content: &str) -> String {
    if content.contains('\\') {
        content.replace(r"\(", "(").replace(r"\)", ")").replace(r"\\", r"\")
    } else {
        content.to_owned()
    }
}
