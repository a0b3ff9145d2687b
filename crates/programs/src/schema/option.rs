//! One word of `options`: `-o|--output=write:changes`, `-D>--delete,--force`.

use super::{Kind, Role, Trait};

#[derive(Clone, Copy, Debug)]
pub struct OptionSpec<'a> {
    names: &'a str,
    rest: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Flag,
    /// Only in the same word: `--color=always`, `-i.bak`.
    Attached,
    Values(usize),
    /// Every word up to the next option.
    Many,
    /// Every word up to `;`.
    Command,
}

impl<'a> OptionSpec<'a> {
    pub fn all(options: &'a str) -> impl Iterator<Item = Self> {
        options.split_ascii_whitespace().map(Self::new)
    }

    pub fn new(word: &'a str) -> Self {
        // The first two characters always belong to a name, which may be `-:`.
        let end = word.bytes().skip(2).position(|byte| matches!(byte, b'=' | b':' | b'>'));
        let (names, rest) = word.split_at(end.map_or(word.len(), |end| end + 2));
        Self { names, rest }
    }

    pub fn names(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.names.split('|')
    }

    pub fn is_named(self, name: &str) -> bool {
        self.names.len() >= name.len()
            && self.names.as_bytes().split(|&byte| byte == b'|').any(|own| own == name.as_bytes())
    }

    pub fn canonical(self) -> &'a str {
        self.names().next_back().unwrap_or_default()
    }

    /// The options that this one is short for.
    pub fn expansion(self) -> Option<impl Iterator<Item = &'a str>> {
        self.rest.split_once('>').map(|(_, options)| options.split(','))
    }

    pub fn arity(self) -> Arity {
        match self.value() {
            None => Arity::Flag,
            Some(value) if value.starts_with('?') => Arity::Attached,
            Some(value) if value.ends_with("...") => Arity::Many,
            Some(_) if self.role(0).kind == Kind::Command => Arity::Command,
            Some(value) => Arity::Values(value.split(',').count()),
        }
    }

    /// The role of the value at this place; the last role serves all later ones.
    pub fn role(self, place: usize) -> Role {
        self.role_words().take(place + 1).last().and_then(Role::parse).unwrap_or(Kind::Text.into())
    }

    pub fn traits(self) -> impl Iterator<Item = Trait> {
        self.trait_words().filter_map(Trait::parse)
    }

    /// The first role or trait that does not exist.
    pub fn unknown_word(self) -> Option<&'a str> {
        let role = self.role_words().find(|word| Role::parse(word).is_none());
        role.or_else(|| self.trait_words().find(|word| Trait::parse(word).is_none()))
    }

    fn parts(self) -> impl Iterator<Item = &'a str> {
        self.rest.split_once('>').map_or(self.rest, |(parts, _)| parts).split(':')
    }

    fn value(self) -> Option<&'a str> {
        self.parts().next()?.strip_prefix('=')
    }

    fn role_words(self) -> impl Iterator<Item = &'a str> {
        self.value().unwrap_or_default().trim_start_matches('?').trim_end_matches('.').split(',')
    }

    fn trait_words(self) -> impl Iterator<Item = &'a str> {
        self.parts().skip(1)
    }
}
