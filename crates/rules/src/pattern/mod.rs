//! The text of a rule, `Tool` or `Tool(specifier)`, read as the host reads it.

mod command;
mod domain;
mod glob;
mod path;

pub use sayso_shell::stars_match;
use serde_json::{Map, Value};

pub use self::command::{CommandPattern, Piece};
pub(crate) use self::command::{first_word, squeeze};
pub use self::domain::{DomainPattern, host_of};
pub use self::glob::name_matches;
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
            _ if has_parentheses && tool.starts_with("mcp__") => {
                let is_one_tool = matches!(tools::mcp_parts(tool), Some((_, Some(_)))) && !tool.contains('*');
                let is_parameter = content.as_deref().and_then(name_and_value).is_some();
                if is_one_tool && is_parameter { Specifier::Name } else { Specifier::Malformed }
            }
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
        let (name, value) = name_and_value(self.content.as_ref()?)?;
        let usable = tools::primary_field(&self.tool) != Some(name) && self.specifier != Specifier::Malformed;
        usable.then_some((name, value))
    }

    /// Whether a tool's input has the field that [`Self::parameter`] names, with a value that the rule means.
    pub fn matches_parameter(&self, input: &Map<String, Value>) -> bool {
        let Some((name, wanted)) = self.parameter() else { return false };
        if tools::mcp_parts(&self.tool).is_none() {
            return input.get(name).and_then(scalar).is_some_and(|text| stars_match(wanted, &text));
        }
        // An MCP tool's argument matches in any case, and by anything that it holds at any depth.
        let named = input.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        let (mut values, wanted) = (Vec::from_iter(named.map(|(_, value)| value)), wanted.to_lowercase());
        while let Some(value) = values.pop() {
            match value {
                Value::Null => {}
                _ if wanted == "*" => return true,
                Value::Array(entries) => values.extend(entries),
                Value::Object(fields) => values.extend(fields.values()),
                _ if scalar(value).is_some_and(|text| stars_match(&wanted, &text.to_lowercase())) => {
                    return true;
                }
                _ => {}
            }
        }
        false
    }
}

fn name_and_value(content: &str) -> Option<(&str, &str)> {
    let (name, value) = content.split_once(':')?;
    let (name, value) = (name.trim(), value.trim());
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    (is_name && !name.is_empty() && !value.is_empty()).then_some((name, value))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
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
