//! The MCP servers that the host is set up with. Only files are read; nothing is started.

mod plugins;
mod restrictions;
mod variables;

use std::collections::HashSet;
use std::fmt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde_json::Value;

pub use self::plugins::Plugin;
use self::restrictions::Restrictions;
pub use self::variables::expand_variables;
use crate::{Policy, Scope, parse_json, read_text};

/// `~/.claude.json` also holds the history of every project.
const FILE_LIMIT: u64 = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Configured {
    /// One for each name: the definition that the host uses.
    pub servers: Vec<Server>,
    /// Files that could not be read, so that servers may be missing.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Server {
    /// As the host shows it: `github`, or `plugin:tools:github`.
    pub name: String,
    pub origin: Origin,
    pub file: PathBuf,
    pub standing: Standing,
    /// The entry as written, variables unexpanded.
    pub definition: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Local,
    Project,
    User,
    Plugin(Plugin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Approved,
    /// It came with a repository, and the user has not said yes to it in the host.
    Pending,
    Disabled,
    /// By `allowedMcpServers`, `deniedMcpServers` or a `managed-mcp.json`.
    Forbidden,
}

impl Server {
    /// The server's part of a tool's name: `mcp__SEGMENT__tool`.
    pub fn segment(&self) -> String {
        let spelt = spell(&self.name);
        if !self.name.starts_with("claude.ai ") {
            return spelt;
        }
        spelt.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
    }

    /// Whether a person could mean this server: by its name, its segment, or its key in a plugin.
    pub fn goes_by(&self, name: &str) -> bool {
        let is_key = |plugin: &Plugin| self.name == format!("plugin:{}:{name}", plugin.name);
        self.name == name
            || self.segment() == name
            || matches!(&self.origin, Origin::Plugin(plugin) if is_key(plugin))
    }

    fn has_endpoint_of(&self, other: &Self) -> bool {
        ["command", "args", "url"].iter().all(|key| self.definition[key] == other.definition[key])
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Local => "local",
            Self::Project => "project",
            Self::User => "user",
            Self::Plugin(_) => "plugin",
        })
    }
}

/// The host's name for a server's tool, which is also the exact rule for it.
pub fn tool_rule(segment: &str, tool: &str) -> String {
    format!("mcp__{segment}__{}", spell(tool))
}

/// The host replaces each odd UTF-16 unit, so an emoji becomes two underscores.
pub fn spell(name: &str) -> String {
    let kept =
        |unit: u16| u8::try_from(unit).ok().filter(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    name.encode_utf16().map(|unit| kept(unit).map_or('_', char::from)).collect()
}

/// The servers for the policy's project. Its trust decides whether a repository may approve its own.
pub fn configured(policy: &Policy) -> Configured {
    let places = policy.places();
    let mut found = Configured::default();
    let state = found.read(&places.claude_json);
    let project = &state["projects"][places.workspace().to_string_lossy().replace(MAIN_SEPARATOR, "/")];
    found.add(&project["mcpServers"], &Origin::Local, &places.claude_json);
    for file in places.project.ancestors().map(|folder| folder.join(".mcp.json")) {
        let listed = found.read(&file);
        found.add(&listed["mcpServers"], &Origin::Project, &file);
    }
    found.add(&state["mcpServers"], &Origin::User, &places.claude_json);
    plugins::add(&mut found, policy);

    let (choices, restrictions) = (Choices::new(policy, project), Restrictions::of(policy));
    for server in &mut found.servers {
        server.standing =
            if restrictions.forbid(server) { Standing::Forbidden } else { choices.standing(server) };
    }
    found.keep_winners();
    found
}

impl Configured {
    /// A JSON file's value; null if it is missing or broken.
    fn read(&mut self, path: &Path) -> Value {
        let parsed = match read_text(path, FILE_LIMIT) {
            Ok(text) if text.trim().is_empty() => Ok(Value::Null),
            Ok(text) => parse_json(&text).map_err(|error| format!("{}: {error}", path.display())),
            Err(error) if error.is_missing() => Ok(Value::Null),
            Err(error) => Err(error.to_string()),
        };
        parsed.map_err(|problem| self.problems.push(problem)).unwrap_or_default()
    }

    fn add(&mut self, entries: &Value, origin: &Origin, file: &Path) {
        if !entries.is_object() && !entries.is_null() {
            self.problems.push(format!("{}: `mcpServers` is not an object", file.display()));
        }
        for (key, definition) in entries.as_object().into_iter().flatten() {
            let name = match origin {
                Origin::Plugin(plugin) => format!("plugin:{}:{key}", plugin.name),
                _ => key.clone(),
            };
            let (origin, file, definition) = (origin.clone(), file.to_owned(), definition.clone());
            self.servers.push(Server { name, origin, file, standing: Standing::Pending, definition });
        }
    }

    /// The first of a name wins, but a repository's server that is not approved gives way to the user's.
    fn keep_winners(&mut self) {
        let mut candidates = std::mem::take(&mut self.servers);
        candidates.sort_by_key(|server| server.standing);
        let mut names = HashSet::new();
        for server in candidates {
            let is_plugin_copy = matches!(server.origin, Origin::Plugin(_))
                && self
                    .servers
                    .iter()
                    .any(|own| !matches!(own.origin, Origin::Plugin(_)) && own.has_endpoint_of(&server));
            if !is_plugin_copy && names.insert(server.name.clone()) {
                self.servers.push(server);
            }
        }
    }
}

/// What the user has said yes and no to, in the settings files and in the project's part of `~/.claude.json`.
struct Choices {
    /// Each with whether its yes counts.
    sources: Vec<(Value, bool)>,
}

impl Choices {
    fn new(policy: &Policy, project_state: &Value) -> Self {
        let settings = policy.accepted_files().map(|file| {
            let values = file.value();
            (values, speaks_for_user(policy, file.scope()))
        });
        Self { sources: settings.chain([(project_state.clone(), true)]).collect() }
    }

    fn standing(&self, server: &Server) -> Standing {
        let lists = |source: &Value, key: &str| items(&source[key]).any(|name| *name == server.name);
        let from_repository = server.origin == Origin::Project;
        let refuses = |(source, _): &(Value, bool)| {
            lists(source, "disabledMcpServers")
                || (from_repository && lists(source, "disabledMcpjsonServers"))
        };
        let granting = || self.sources.iter().filter(|(_, counts)| *counts).map(|(source, _)| source);
        if self.sources.iter().any(refuses) {
            Standing::Disabled
        } else if !from_repository
            || granting().any(|source| lists(source, "enabledMcpjsonServers"))
            || granting().find_map(|source| source["enableAllProjectMcpServers"].as_bool()) == Some(true)
        {
            Standing::Approved
        } else {
            Standing::Pending
        }
    }
}

/// A repository can't approve its own servers until it is trusted.
fn speaks_for_user(policy: &Policy, scope: Scope) -> bool {
    !matches!(scope, Scope::Project | Scope::Local) || policy.is_trusted()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests;
