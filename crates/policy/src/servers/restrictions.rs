//! The servers that the settings forbid, whatever the user has approved.

use serde_json::Value;
use url::{Position, Url};

use super::{Origin, Server, expand_variables, items};
use crate::{Policy, Scope, stars_match};

pub(super) struct Restrictions {
    /// `None` if no file has the list. An empty one allows nothing.
    allowed: Option<Vec<Value>>,
    denied: Vec<Value>,
    /// With a `managed-mcp.json`, only its own servers run.
    has_fixed_set: bool,
}

impl Restrictions {
    pub fn of(policy: &Policy) -> Self {
        let files: Vec<(bool, Value)> =
            policy.accepted_files().map(|file| (file.scope() == Scope::Managed, file.value())).collect();
        let managed_only =
            files.iter().any(|(is_managed, keys)| *is_managed && keys["allowManagedMcpServersOnly"] == true);
        let allowing = files.iter().filter(|(is_managed, _)| *is_managed || !managed_only);
        let lists: Vec<&Value> = allowing.filter_map(|(_, keys)| keys.get("allowedMcpServers")).collect();
        Self {
            allowed: (!lists.is_empty()).then(|| lists.into_iter().flat_map(items).cloned().collect()),
            denied: files.iter().flat_map(|(_, keys)| items(&keys["deniedMcpServers"])).cloned().collect(),
            has_fixed_set: policy.places().managed_file.with_file_name("managed-mcp.json").exists(),
        }
    }

    pub fn forbid(&self, server: &Server) -> bool {
        let has_name = |entry: &Value| entry["serverName"] == server.name;
        let is_allowed = |list: &Vec<Value>| {
            // Anyone can choose a name, so it counts only where no entry says what such a server runs.
            let key = if server.definition["url"].is_string() { "serverUrl" } else { "serverCommand" };
            let by_name = list.iter().all(|entry| entry.get(key).is_none());
            list.iter().any(|entry| if by_name { has_name(entry) } else { has_endpoint(server, entry) })
        };
        self.has_fixed_set
            || self.denied.iter().any(|entry| has_name(entry) || has_endpoint(server, entry))
            || !self.allowed.as_ref().is_none_or(is_allowed)
    }
}

fn has_endpoint(server: &Server, entry: &Value) -> bool {
    let value_of = |name: &str| match (&server.origin, name) {
        (Origin::Plugin(plugin), "CLAUDE_PLUGIN_ROOT") => Some(plugin.root.display().to_string()),
        _ => std::env::var(name).ok(),
    };
    let expanded = |text: &Value| Some(expand_variables(text.as_str()?, value_of, &mut Vec::new()));
    let command = std::iter::once(&server.definition["command"]).chain(items(&server.definition["args"]));
    match expanded(&server.definition["url"]) {
        Some(url) => expanded(&entry["serverUrl"]).is_some_and(|pattern| url_matches(&pattern, &url)),
        None => items(&entry["serverCommand"]).map(expanded).eq(command.map(expanded)),
    }
}

/// Part by part, so that a star in the host takes in no path. A pattern without a path means any.
fn url_matches(pattern: &str, url: &str) -> bool {
    let (Some((scheme, rest)), Ok(url)) = (pattern.split_once("://"), Url::parse(url)) else {
        return stars_match(pattern, url);
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let authority = authority.to_lowercase().replace(".:", ":");
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let with_port = url.port_or_known_default().map(|port| format!("{host}:{port}"));
    let mut spellings = with_port.as_deref().into_iter().chain(url.port().is_none().then_some(host));
    stars_match(&scheme.to_lowercase(), url.scheme())
        && spellings.any(|spelling| stars_match(authority.trim_end_matches('.'), spelling))
        && (path.is_empty() || stars_match(path, &url[Position::BeforePath..Position::AfterQuery]))
}

#[cfg(test)]
mod tests {
    use super::url_matches;

    #[test]
    fn an_address_is_matched_part_by_part() {
        for (pattern, url, expected) in [
            ("https://mcp.example.com", "https://MCP.example.com./a/b?c", true),
            ("https://Mcp.Example.com/*", "https://me@mcp.example.com:443", true),
            ("*://*.example.com/*", "http://a.example.com/mcp", true),
            ("http://localhost:*/*", "http://localhost:3000/mcp", true),
            ("https://*.example.com/*", "https://other.test/a.example.com/", false),
            ("https://example.com", "https://example.com.other.test/", false),
            ("https://example.com/mcp", "https://example.com/MCP", false),
        ] {
            assert_eq!(url_matches(pattern, url), expected, "{pattern} {url}");
        }
    }
}
