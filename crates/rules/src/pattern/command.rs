//! The specifier of a `Bash` rule, matched against the text of one command.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandPattern {
    /// No wildcard: this very text.
    Exact(String),
    /// `words:*` or `words *`: these words, alone or before a space.
    Prefix(String),
    /// The texts before, between and after the stars; so at least two.
    Wildcard(Vec<Piece>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    /// It follows `/**`, so its first slash may be the one that ends the piece before.
    pub shares_slash: bool,
}

impl CommandPattern {
    pub fn parse(content: &str) -> Self {
        if let Some(prefix) = content.strip_suffix(":*").filter(|prefix| !prefix.is_empty()) {
            return Self::Prefix(squeeze(prefix).into_owned());
        }
        if !content.contains('*') || content == ":*" {
            return Self::Exact(content.to_owned());
        }
        let squeezed = squeeze(content.trim());
        if let Some(prefix) = squeezed.strip_suffix(" *").filter(|prefix| !prefix.contains(['*', '\\'])) {
            return Self::Prefix(prefix.to_owned());
        }
        let pieces = pieces(&squeezed);
        match &pieces[..] {
            [_] => Self::Exact(content.to_owned()),
            [first, last]
                if last.text.is_empty()
                    && let Some(prefix) = first.text.strip_suffix(' ') =>
            {
                Self::Prefix(prefix.to_owned())
            }
            _ => Self::Wildcard(pieces),
        }
    }

    pub fn matches(&self, command: &str) -> bool {
        self.matches_squeezed(command, &squeeze(command))
    }

    pub(crate) fn matches_squeezed(&self, command: &str, squeezed: &str) -> bool {
        match self {
            Self::Exact(text) => command == text,
            Self::Prefix(prefix) => {
                squeezed.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            }
            Self::Wildcard(pieces) => pieces_match(pieces, squeezed).is_some(),
        }
    }

    /// The text with which every matching command starts.
    pub fn literal_start(&self) -> &str {
        match self {
            Self::Exact(text) | Self::Prefix(text) => text,
            Self::Wildcard(pieces) => &pieces[0].text,
        }
    }

    /// The words with which every matching command starts, without one that a star can lengthen.
    pub(crate) fn whole_words(&self) -> &str {
        match self {
            Self::Exact(text) | Self::Prefix(text) => text,
            Self::Wildcard(pieces) => pieces[0].text.rsplit_once(' ').map_or("", |(words, _)| words),
        }
    }

    /// The first word of every matching command, unless a star can change it.
    pub fn first_word(&self) -> Option<&str> {
        let start = self.literal_start();
        let is_whole = !matches!(self, Self::Wildcard(_)) || start.contains(' ');
        is_whole.then(|| first_word(start))
    }
}

pub(crate) fn first_word(command: &str) -> &str {
    &command[..command.bytes().position(|byte| byte == b' ' || byte == b'\t').unwrap_or(command.len())]
}

/// Each run of spaces and tabs as one space, inside quotes too.
pub(crate) fn squeeze(text: &str) -> Cow<'_, str> {
    if !text.contains('\t') && !text.contains("  ") {
        return text.into();
    }
    let mut squeezed = String::with_capacity(text.len());
    for character in text.chars().map(|character| if character == '\t' { ' ' } else { character }) {
        if character != ' ' || !squeezed.ends_with(' ') {
            squeezed.push(character);
        }
    }
    squeezed.into()
}

fn pieces(pattern: &str) -> Vec<Piece> {
    let (mut pieces, mut piece) = (Vec::new(), Piece::default());
    let mut rest = pattern.chars();
    while let Some(character) = rest.next() {
        match character {
            '\\' if rest.as_str().starts_with(['*', '\\']) => piece.text.extend(rest.next()),
            '*' => {
                let shares_slash = piece.text.ends_with('/') && rest.as_str().starts_with("*/");
                if shares_slash {
                    rest.next();
                }
                pieces.push(std::mem::replace(&mut piece, Piece { text: String::new(), shares_slash }));
            }
            other => piece.text.push(other),
        }
    }
    pieces.push(piece);
    pieces
}

fn pieces_match(pieces: &[Piece], command: &str) -> Option<()> {
    let [first, middle @ .., last] = pieces else { return None };
    // `memcmp` on an empty `String` points nowhere, which costs some processors hundreds of cycles.
    let mut at = (first.text.is_empty() || command.starts_with(&first.text)).then_some(first.text.len())?;
    for piece in middle {
        at -= usize::from(piece.shares_slash);
        at += memchr::memmem::find(&command.as_bytes()[at..], piece.text.as_bytes())? + piece.text.len();
    }
    (last.text.is_empty() || command[at - usize::from(last.shares_slash)..].ends_with(&last.text))
        .then_some(())
}
