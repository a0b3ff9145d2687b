//! A word after expansion: its text, or the little that is known of it.

use std::fmt::{self, Write};

/// One argument of a command. A word with a known set of values is judged once for each of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arg {
    Literal(String),
    Unknown(Box<Unknown>),
}

/// `prefix`, then text of the given shape that only running the script would tell, then `suffix`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub prefix: String,
    pub shape: Shape,
    pub suffix: String,
    /// It may become any number of arguments, none included.
    pub splits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Digits only.
    Number,
    /// Such as a commit, a branch or a date: no leading `-`, `+`, `/` or `.`, no `..`, blank or wildcard.
    Name,
    /// A path out of a listing that the caller keeps under this number. It does not start with `-`.
    Listed(usize),
    /// Stands for what a runner fills in: `{}` for `find -exec`, the input for `xargs`.
    Fed,
    /// Anything at all.
    Text,
}

impl Arg {
    pub fn unknown(shape: Shape, splits: bool) -> Self {
        Self::Unknown(Box::new(Unknown { prefix: String::new(), shape, suffix: String::new(), splits }))
    }

    pub fn literal(&self) -> Option<&str> {
        match self {
            Self::Literal(text) => Some(text),
            Self::Unknown(_) => None,
        }
    }

    /// The text that the argument is sure to start with.
    pub fn prefix(&self) -> &str {
        match self {
            Self::Literal(text) => text,
            Self::Unknown(unknown) => &unknown.prefix,
        }
    }

    /// The argument without its first `length` bytes, which must lie within [`Arg::prefix`].
    pub fn after(&self, length: usize) -> Self {
        match self {
            Self::Literal(text) => Self::Literal(text[length..].to_owned()),
            Self::Unknown(unknown) => Self::Unknown(Box::new(Unknown {
                prefix: unknown.prefix[length..].to_owned(),
                ..*unknown.clone()
            })),
        }
    }

    /// Whether text that can't be seen may make this argument, or one split off it, start with `-`.
    pub fn may_hide_option(&self) -> bool {
        let Self::Unknown(unknown) = self else { return false };
        matches!(unknown.shape, Shape::Text | Shape::Fed) && (unknown.splits || unknown.prefix.is_empty())
    }
}

impl From<&str> for Arg {
    fn from(text: &str) -> Self {
        Self::Literal(text.to_owned())
    }
}

impl fmt::Display for Arg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Literal(text) => out.write_str(text),
            Self::Unknown(unknown) => write!(out, "{}…{}", unknown.prefix, unknown.suffix),
        }
    }
}

/// The words, quoted where a shell would need it. Unknown text shows as `…`.
pub fn spell(argv: &[Arg]) -> String {
    let mut text = String::new();
    for arg in argv {
        let needs_quotes = |word: &str| {
            word.is_empty() || word.contains(|c: char| c.is_whitespace() || "'\"\\;&|<>()$`".contains(c))
        };
        let _ = match arg {
            Arg::Literal(word) if needs_quotes(word) => write!(text, "'{}' ", word.replace('\'', r"'\''")),
            Arg::Unknown(word) if word.prefix.contains(' ') || word.suffix.contains(' ') => {
                write!(text, "\"{arg}\" ")
            }
            _ => write!(text, "{arg} "),
        };
    }
    text.pop();
    text
}
