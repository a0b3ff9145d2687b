//! `config.yaml`: reading it, and changing its mode in place.

use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use sayso_policy::{BOM, Places, edit, ensure_shallow, read_text};
use serde::de::{self, Deserializer, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::Error;

const MAX_FILE_SIZE: u64 = 1 << 20;
const MODE_KEY: &str = "permission_mode";
/// Commands are judged as bash, so the shell must read them in the same way.
const SHELLS: [&str; 5] = ["bash", "sh", "dash", "ksh", "zsh"];

/// What happens to a command that is neither allowed nor blocked. Later modes are looser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Mode {
    #[default]
    Allowlist,
    Ask,
    AllowAll,
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Allowlist, Self::Ask, Self::AllowAll]
            .into_iter()
            .find(|mode| mode.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("unknown mode `{text}`, expected allowlist, ask or allow_all"))
    }
}

impl TryFrom<String> for Mode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// An entry of `allowed_commands` or `blocked_commands`: this map, or the pattern alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct CommandPattern {
    pub pattern: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub is_regex: bool,
}

impl CommandPattern {
    pub(crate) fn described(pattern: impl Into<String>, description: &str) -> Self {
        Self { pattern: pattern.into(), description: description.to_owned(), is_regex: false }
    }

    pub(crate) fn label(&self) -> &str {
        if self.description.is_empty() { &self.pattern } else { &self.description }
    }
}

impl Serialize for CommandPattern {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for CommandPattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrMap;

        impl<'de> de::Visitor<'de> for TextOrMap {
            type Value = CommandPattern;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a command in quotes, or a map with `pattern`")
            }

            fn visit_str<E>(self, text: &str) -> Result<CommandPattern, E> {
                Ok(CommandPattern::described(text, ""))
            }

            fn visit_map<M: de::MapAccess<'de>>(self, map: M) -> Result<CommandPattern, M::Error> {
                CommandPattern::deserialize(de::value::MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_any(TextOrMap)
    }
}

/// An unknown key is an error, since a misspelt `blocked_commands` would block nothing.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub permission_mode: Mode,
    /// `None` allows the commands that only read.
    #[serde(deserialize_with = "present")]
    pub allowed_commands: Option<Vec<CommandPattern>>,
    pub blocked_commands: Vec<CommandPattern>,
    pub allowed_directories: Vec<PathBuf>,
    pub timeout_seconds: NonZeroU32,
    pub max_output_size: NonZeroUsize,
    pub shell: PathBuf,
    pub environment_passthrough: Vec<String>,
    /// Valid in host-terminal-mcp's file, but an approval never outlives a server.
    session_approved_commands: IgnoredAny,
}

/// A key with nothing after it is an empty list, not a missing one.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<CommandPattern>>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

impl Default for Config {
    fn default() -> Self {
        Self {
            permission_mode: Mode::default(),
            allowed_commands: None,
            blocked_commands: Vec::new(),
            allowed_directories: vec!["~".into()],
            timeout_seconds: const { NonZeroU32::new(300).unwrap() },
            max_output_size: const { NonZeroUsize::new(100_000).unwrap() },
            shell: "/bin/bash".into(),
            environment_passthrough: ["PATH", "HOME", "USER", "LANG", "LC_ALL"].map(String::from).into(),
            session_approved_commands: IgnoredAny,
        }
    }
}

impl Config {
    pub fn default_path(places: &Places) -> PathBuf {
        places.config_dir.with_file_name("host-terminal-mcp").join("config.yaml")
    }

    /// Reads the file, or gives `None` if there is none.
    pub fn load(path: &Path) -> Result<Option<Self>, Error> {
        match read_text(path, MAX_FILE_SIZE) {
            Err(error) if error.is_missing() => Ok(None),
            text => Self::parse(&text?).map(Some).map_err(|cause| Error::file(path, cause)),
        }
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches(BOM);
        ensure_shallow(text)?;
        let config: Option<Self> = yaml_serde::from_str(text).map_err(|error| error.to_string())?;
        let config = config.unwrap_or_default();
        if !config.shell.file_stem().is_some_and(|name| SHELLS.iter().any(|shell| name == *shell)) {
            let (shell, known) = (config.shell.display(), SHELLS.join(", "));
            return Err(format!("shell: commands for `{shell}` can't be judged; use one of {known}"));
        }
        Ok(config)
    }

    /// Writes the defaults, with comments, to a file that does not exist yet.
    pub fn create(path: &Path) -> Result<(), Error> {
        edit::update(path, |old| match old.trim() {
            "" => Ok(include_str!("config.template.yaml").to_owned()),
            _ => Err(Error::file(path, "it exists already, and was left as it is")),
        })
        .map(drop)
    }

    pub fn persist_mode(path: &Path, mode: Mode) -> Result<(), Error> {
        edit::update(path, |old| with_mode(old, mode).map_err(|cause| Error::file(path, cause))).map(drop)
    }
}

/// The same text with another mode. The result is parsed again to prove that nothing else changed.
fn with_mode(old: &str, mode: Mode) -> Result<String, String> {
    let before = Config::parse(old)?;
    let wanted = Config { permission_mode: mode, ..before.clone() };
    let (current, lower) = (before.permission_mode.to_string(), old.to_ascii_lowercase());
    let replaced = old.match_indices(MODE_KEY).filter_map(|(key, _)| {
        let value = key + lower[key..].find(&current)?;
        Some(format!("{}{mode}{}", &old[..value], &old[value + current.len()..]))
    });
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { newline };
    let appended = format!("{old}{gap}{MODE_KEY}: {mode}{newline}");
    replaced
        .chain([appended])
        .find(|new| Config::parse(new).is_ok_and(|config| config == wanted))
        .ok_or_else(|| format!("`{MODE_KEY}` can't be changed in this layout; set it to `{mode}` by hand"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_and_an_empty_file_are_the_defaults() {
        for text in [include_str!("config.template.yaml"), "", "# nothing\n", "\u{feff}---\r\n"] {
            assert_eq!(Config::parse(text), Ok(Config::default()));
        }
    }

    #[test]
    fn a_pattern_is_a_map_or_text() {
        let config = Config::parse("allowed_commands:\n- ls\n- {pattern: '^a', is_regex: true}").unwrap();
        let patterns = config.allowed_commands.unwrap();
        assert_eq!((patterns[0].pattern.as_str(), patterns[1].is_regex), ("ls", true));
    }

    #[test]
    fn an_emptied_allow_list_allows_nothing() {
        assert_eq!(Config::parse("allowed_commands:\n# - ls\n").unwrap().allowed_commands, Some(vec![]));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("shell: /bin/sh\nblocked_command: []", "line 2"),
            ("blocked_commands:\n- pattern: a\n  regex: true", "unknown field `regex`"),
            ("permission_mode: all", "unknown mode `all`"),
            ("timeout_seconds: 0", "nonzero"),
            ("shell: /usr/bin/fish", "can't be judged"),
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn only_the_mode_changes() {
        for (old, new) in [
            ("", "permission_mode: ask\n"),
            ("shell: /bin/sh\r\n# end", "shell: /bin/sh\r\n# end\r\npermission_mode: ask\r\n"),
            ("{permission_mode: 'Allow_All'}", "{permission_mode: 'ask'}"),
            (
                "# permission_mode: allowlist\npermission_mode:  \"allowlist\" # allowlist is safest\n",
                "# permission_mode: allowlist\npermission_mode:  \"ask\" # allowlist is safest\n",
            ),
        ] {
            assert_eq!(with_mode(old, Mode::Ask).as_deref(), Ok(new));
        }
    }
}
