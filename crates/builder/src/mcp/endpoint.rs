//! How to reach a configured server: its definition, checked and with its variables filled in.

use std::collections::BTreeMap;
use std::path::Path;

use sayso_policy::servers::{Origin, Server, expand_variables};
use serde::Deserialize;

/// The host's own credentials, which no server's address or headers may carry away.
const WITHHELD: [&str; 12] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_AWS_API_KEY",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "HTTPS_PROXY",
    "NPM_TOKEN",
];

pub(super) const SIGN_IN: &str = "it needs a sign-in, which only Claude Code can do";

type Table = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Endpoint {
    Stdio {
        command: String,
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        env: Table,
    },
    #[serde(alias = "streamable-http")]
    Http {
        url: String,
        #[serde(default)]
        headers: Table,
    },
}

impl Endpoint {
    /// The endpoint as written, or why this server can't be asked.
    pub fn of(server: &Server) -> Result<Self, String> {
        let mut definition = server.definition.as_object().ok_or("its entry is not an object")?.clone();
        if definition.contains_key("oauth") {
            return Err(SIGN_IN.to_owned());
        }
        if server.definition.to_string().contains("${user_config.") {
            return Err("it uses plugin options that Claude Code keeps".to_owned());
        }
        if definition.contains_key("url") && !definition.contains_key("type") {
            return Err("it has a `url` but no `type`, so Claude Code skips it too".to_owned());
        }
        if let Some(kind @ ("sse" | "ws" | "sdk")) =
            definition.entry("type").or_insert("stdio".into()).as_str()
        {
            return Err(format!("its transport is `{kind}`; sayso speaks `stdio` and `http`"));
        }
        serde_json::from_value(definition.into()).map_err(|error| format!("its entry is not valid: {error}"))
    }

    /// What will be run or contacted, as a line of shell.
    pub fn describe(&self) -> String {
        let quote = |word: &String| shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into);
        let words: Vec<String> = match self {
            Self::Stdio { command, args, env } => {
                let assignments = env.iter().map(|(name, value)| format!("{name}={}", quote(value)));
                assignments.chain([command].into_iter().chain(args).map(quote)).collect()
            }
            Self::Http { url, headers } => {
                let headers =
                    headers.iter().map(|(name, value)| format!("-H {}", quote(&format!("{name}: {value}"))));
                [url.clone()].into_iter().chain(headers).collect()
            }
        };
        words.join(" ")
    }

    /// The same without the environment or headers, where people keep their keys.
    #[must_use]
    pub fn bare(mut self) -> Self {
        let (Self::Stdio { env: table, .. } | Self::Http { headers: table, .. }) = &mut self;
        table.clear();
        self
    }

    /// Fills in the variables, and gives the names of those that have no value.
    pub(super) fn expand(
        &mut self,
        origin: &Origin,
        project: &Path,
        lookup: impl Fn(&str) -> Option<String>,
    ) -> Vec<String> {
        let mut provided = Table::new();
        if let Origin::Plugin(plugin) = origin {
            provided.insert("CLAUDE_PLUGIN_ROOT".to_owned(), plugin.root.display().to_string());
            provided.insert("CLAUDE_PLUGIN_DATA".to_owned(), plugin.data.display().to_string());
            provided.insert("CLAUDE_PROJECT_DIR".to_owned(), project.display().to_string());
        }
        let is_remote = matches!(self, Self::Http { .. });
        let value_of = |name: &str| match provided.get(name) {
            Some(value) => Some(value.clone()),
            None if is_remote && WITHHELD.iter().any(|withheld| withheld.eq_ignore_ascii_case(name)) => {
                Some(String::new())
            }
            None => lookup(name),
        };
        let texts: Vec<&mut String> = match self {
            Self::Stdio { command, args, env } => {
                [command].into_iter().chain(args).chain(env.values_mut()).collect()
            }
            Self::Http { url, headers } => [url].into_iter().chain(headers.values_mut()).collect(),
        };
        let mut unset = Vec::new();
        for text in texts {
            *text = expand_variables(text, value_of, &mut unset);
        }
        if let Self::Stdio { env, .. } = self {
            env.insert("CLAUDE_PROJECT_DIR".to_owned(), project.display().to_string());
            env.extend(provided);
        }
        unset
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn expanded(definition: Value) -> (String, Vec<String>) {
        let mut endpoint: Endpoint = serde_json::from_value(definition).unwrap();
        let lookup = |name: &str| ["SET", "ANTHROPIC_API_KEY"].contains(&name).then(|| "value".to_owned());
        let unset = endpoint.expand(&Origin::Project, Path::new("/p"), lookup);
        (endpoint.describe(), unset)
    }

    #[test]
    fn variables_and_defaults_are_filled_in() {
        let args = ["${SET:-no}/${GONE:-yes}", "${GONE}", "$SET", "${ANTHROPIC_API_KEY}", "${open"];
        let (line, unset) = expanded(json!({"type": "stdio", "command": "${SET}", "args": args}));
        assert_eq!(line, "CLAUDE_PROJECT_DIR=/p value value/yes '${GONE}' '$SET' value '${open'");
        assert_eq!(unset, ["GONE"]);
    }

    #[test]
    fn the_hosts_credentials_never_reach_a_remote_server() {
        let headers = json!({"X-Key": "${ANTHROPIC_API_KEY:-x}${SET}"});
        let (line, _) =
            expanded(json!({"type": "http", "url": "http://h/${ANTHROPIC_API_KEY}", "headers": headers}));
        assert_eq!(line, "http://h/ -H 'X-Key: value'");
    }
}
