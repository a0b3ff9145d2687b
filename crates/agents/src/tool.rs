//! A call of another agent's tool, and the ways to say it in Claude Code's words.

use std::path::PathBuf;

use sayso_guard::{Action, Deed};
use sayso_programs::{Catalog, Effect, Walk};
use sayso_shell::Arg;
use serde_json::{Map, Value};

use crate::event::Fields;
use crate::{Call, EventError};

/// A server's name and a tool's can each hold the character that joins them. Few have more than this.
const MOST_SPLITS: usize = 16;
/// Fields that rules on a parameter know by another name.
const RENAMED: [(&str, &[&str]); 5] = [
    ("content", &["file_text"]),
    ("old_string", &["old_str", "oldString"]),
    ("new_string", &["new_str", "newString"]),
    ("replace_all", &["allow_multiple", "replaceAll"]),
    ("run_in_background", &["is_background", "detach"]),
];

/// One of the things that a call does. A patch has one for each file.
#[derive(Clone, Debug)]
pub struct Part {
    pub call: Call,
    reach: Reach,
}

#[derive(Clone, Debug)]
enum Reach {
    AsInClaudeCode,
    /// A search that, unlike Claude Code's, shows denied files too.
    Under(Box<Walk>),
    /// A tool that sayso does not know, so any argument may be a path.
    Unknown,
}

impl From<Call> for Part {
    fn from(call: Call) -> Self {
        Self { call, reach: Reach::AsInClaudeCode }
    }
}

impl Part {
    pub fn action(&self) -> Action<'_> {
        let action = self.call.action();
        let deed = match (&self.reach, action.deed) {
            (Reach::Under(walk), Deed::Read(path, _)) => Deed::Read(path, Some((**walk).clone())),
            (Reach::Unknown, Deed::Other(None)) => Deed::Mcp,
            (_, deed) => deed,
        };
        Action { deed, ..action }
    }
}

pub(crate) type Parts = Result<Vec<Part>, EventError>;

pub(crate) struct Tool {
    pub name: String,
    /// A free-form tool's text is its field `input`.
    pub input: Map<String, Value>,
    /// The path that the agent would make of a text. The text itself is judged too.
    pub respell: fn(&str) -> String,
}

impl Tool {
    pub fn of(fields: &Fields) -> Result<Self, EventError> {
        let name = fields.get(&["tool_name", "toolName"])?.ok_or(EventError::NoTool)?;
        let mut input = match fields.get(&["tool_input", "toolArgs"])? {
            None => Map::new(),
            Some(Value::Object(input)) => input,
            Some(Value::String(text)) => sayso_policy::parse_json(&text)
                .unwrap_or_else(|_| Map::from_iter([("input".to_owned(), text.into())])),
            Some(_) => return Err(EventError::WrongType("tool_input".into())),
        };
        for (known, others) in RENAMED {
            let value = others.iter().find_map(|other| input.remove(*other));
            input.extend(value.map(|value| (known.to_owned(), value)));
        }
        Ok(Self { name, input, respell: str::to_owned })
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.input.get(field)?.as_str().filter(|text| !text.is_empty())
    }

    /// The texts of a field that holds one, or a list of them.
    pub fn texts(&self, field: &str) -> Vec<&str> {
        match self.input.get(field) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            _ => self.text(field).into_iter().collect(),
        }
    }

    pub fn require(&self, field: &str) -> Result<&str, EventError> {
        self.input.get(field).and_then(Value::as_str).ok_or_else(|| EventError::Lacks(field.into()))
    }

    /// A call of `tool` about `content`, with this one's other fields.
    pub fn part(&self, tool: &str, content: &str) -> Part {
        let mut call = Call::new(tool, content);
        for (name, value) in &self.input {
            call.input.entry(name).or_insert_with(|| value.clone());
        }
        call.into()
    }

    /// As Claude Code's `tool`, whose main field is this one's `field`.
    pub fn like(&self, tool: &str, field: &str) -> Parts {
        Ok(vec![self.part(tool, self.text(field).unwrap_or_default())])
    }

    /// Runs `command`, in the folder that `field` names if it is there.
    pub fn shell_in(&self, field: &str, cwd: &mut Option<PathBuf>) -> Parts {
        if let Some(folder) = self.text(field) {
            *cwd = Some(cwd.take().unwrap_or_default().join((self.respell)(folder)));
        }
        self.shell("Bash")
    }

    pub fn shell(&self, tool: &str) -> Parts {
        Ok(vec![self.part(tool, self.require("command")?)])
    }

    pub fn file(&self, tool: &str, field: &str) -> Parts {
        Ok(self.on_paths(tool, &[self.require(field)?]))
    }

    /// Shows the names in the folders that `field` holds.
    pub fn listing(&self, field: &str) -> Parts {
        Ok(self.on_paths("Glob", &self.texts(field)))
    }

    /// Shows the content of what `rg OPTIONS` would reach. An option `--x=FIELD` takes each value of that field.
    pub fn search(&self, field: &str, options: &[&str]) -> Parts {
        let mut words = vec!["rg".to_owned()];
        for option in options {
            match option.split_once('=') {
                Some((name, field)) => {
                    words.extend(self.texts(field).iter().map(|it| format!("{name}={it}")))
                }
                None => words.push((*option).to_owned()),
            }
        }
        let words: Vec<Arg> =
            words.into_iter().chain(["x", "."].map(String::from)).map(Arg::Literal).collect();
        let walk = Catalog::builtin().describe(&words).effects.into_iter().find_map(|effect| match effect {
            Effect::Path { walk, .. } => walk,
            _ => None,
        });
        let exclude_option = Some("a narrower path, or a glob that does not match {}".to_owned());
        let reach = Reach::Under(Box::new(Walk { exclude_option, ..walk.unwrap_or_default() }));
        let parts = self.on_paths("Grep", &self.texts(field));
        Ok(parts.into_iter().map(|part| Part { reach: reach.clone(), ..part }).collect())
    }

    /// With no path, on the current folder.
    fn on_paths(&self, tool: &str, paths: &[&str]) -> Vec<Part> {
        let paths = if paths.is_empty() { &["."] } else { paths };
        let mut forms: Vec<String> =
            paths.iter().flat_map(|path| [(self.respell)(path), (*path).to_owned()]).collect();
        forms.dedup();
        forms.iter().map(|path| self.part(tool, path)).collect()
    }

    pub fn mcp(&self, server: &str, tool: &str) -> Part {
        // Claude Code writes any other character in these names as `_`.
        let plain = |name: &str| name.replace(|it: char| !(it.is_ascii_alphanumeric() || it == '-'), "_");
        Call { tool: format!("mcp__{}__{}", plain(server), plain(tool)), input: self.input.clone() }.into()
    }

    /// An MCP tool that is named `SERVER{joint}TOOL`. Unless the server is among `known`, each split counts.
    pub fn joined_mcp(&self, joint: char, known: &[String]) -> Parts {
        let splits = self.name.match_indices(joint).take(MOST_SPLITS);
        let mut splits: Vec<_> = splits.map(|(at, _)| (&self.name[..at], &self.name[at + 1..])).collect();
        let is_known = |(server, _): &(&str, &str)| known.iter().any(|name| name == server);
        if splits.iter().any(is_known) {
            splits.retain(is_known);
        }
        let parts: Vec<Part> = splits.into_iter().map(|(server, tool)| self.mcp(server, tool)).collect();
        if parts.is_empty() { self.unknown() } else { Ok(parts) }
    }

    /// Under its own name, which may be Claude Code's too.
    pub fn unknown(&self) -> Parts {
        let call = Call { tool: self.name.clone(), input: self.input.clone() };
        Ok(vec![Part { call, reach: Reach::Unknown }])
    }
}

/// The path in a `file://` address, or with its `%` escapes undone.
pub(crate) fn decoded(path: &str) -> String {
    let local = path.strip_prefix("file://localhost").or(path.strip_prefix("file://")).unwrap_or(path);
    percent_encoding::percent_decode_str(local).decode_utf8_lossy().into_owned()
}
