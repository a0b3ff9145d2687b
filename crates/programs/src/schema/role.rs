//! What an operand or an option's value is to its program: `read`, `write+walk`, `text?`, `read...=.`.

use super::vocabulary::words;

words! {
    Kind {
        Text = "text",
        Mode = "mode",
        Path = "path",
        Names = "names",
        Load = "load",
        Read = "read",
        Write = "write",
        Edit = "edit",
        Delete = "delete",
        Config = "config",
        Source = "source",
        Move = "move",
        Target = "target",
        Into = "into",
        Url = "url",
        Dir = "dir",
        Cwd = "cwd",
        Env = "env",
        Command = "command",
        Package = "package",
        Program = "program",
        Args = "args",
        Task = "task",
        Words = "words",
        Shell = "shell",
        Python = "python",
        JavaScript = "javascript",
        Code = "code",
        ShellFile = "shell-file",
        PythonFile = "python-file",
        JavaScriptFile = "javascript-file",
        CodeFile = "code-file",
        Awk = "awk",
        Jq = "jq",
        Include = "include",
        Exclude = "exclude",
        ExcludeFile = "exclude-file",
        ExcludeDir = "exclude-dir",
        Glob = "glob",
        Type = "type",
        Extension = "extension",
        Depth = "depth",
    }
}

words! {
    Modifier {
        Walk = "walk",
        Flat = "flat",
        Dash = "dash",
        At = "at",
        Field = "field",
        Uri = "uri",
        Rev = "rev",
        Host = "host",
        Assign = "assign",
        Tidy = "tidy",
        Chain = "chain",
        Slash = "slash",
        Elsewhere = "elsewhere",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    pub kind: Kind,
    modifiers: u16,
}

impl Role {
    /// An empty role is `text`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split('+');
        let kind = if text.is_empty() { Kind::Text } else { Kind::parse(words.next()?)? };
        words
            .filter(|word| !word.is_empty())
            .try_fold(kind.into(), |role: Self, word| Some(role.with(Modifier::parse(word)?)))
    }

    pub fn with(self, modifier: Modifier) -> Self {
        Self { modifiers: self.modifiers | 1 << modifier as u16, ..self }
    }

    pub fn has(self, modifier: Modifier) -> bool {
        self.with(modifier) == self
    }

    /// Whether it takes all the words that are left, as one command.
    pub fn takes_rest(self) -> bool {
        matches!(self.kind, Kind::Command | Kind::Package | Kind::Words | Kind::Args)
    }
}

impl From<Kind> for Role {
    fn from(kind: Kind) -> Self {
        Self { kind, modifiers: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    Many,
}

/// One word of `operands` or `effects`.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub role: Role,
    pub count: Count,
    /// What stands there when no operand does.
    pub default: Option<&'a str>,
}

impl<'a> Slot<'a> {
    pub fn parse(word: &'a str) -> Option<Self> {
        let (word, default) = word.split_once('=').map_or((word, None), |(word, value)| (word, Some(value)));
        let role = Role::parse(word.trim_end_matches(['.', '?']))?;
        let count = if word.ends_with("...") || role.takes_rest() {
            Count::Many
        } else if word.ends_with('?') {
            Count::Optional
        } else {
            Count::One
        };
        Some(Self { role, count, default })
    }
}
