//! A recursive-descent parser. This file is its cursor; the grammar is in the files beside it.

mod commands;
mod compound;
mod expansions;
mod redirects;
mod words;

use std::borrow::Cow;
use std::fmt;

use crate::syntax::{Script, Text};

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_DEPTH: usize = 64;
/// Expansions count too. Each takes a hundred times the memory of its text.
const MAX_WORDS: usize = 200_000;

/// Each retry of an ambiguous `((` or `name[` reads text again, so unbounded they would take exponential time.
const MAX_RETRIES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Expected(&'static str),
    Unexpected(char),
    /// Bash may accept it, but its versions or zsh disagree on what it means.
    Ambiguous(&'static str),
    TooDeep,
    TooLong,
    TooManyWords,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let offset = self.offset;
        match self.problem {
            Problem::Expected(what) => write!(out, "expected {what} at byte {offset}"),
            Problem::Unexpected(character) => write!(out, "unexpected {character:?} at byte {offset}"),
            Problem::Ambiguous(what) => write!(out, "{what} at byte {offset}"),
            Problem::TooDeep => write!(out, "nested more than {MAX_DEPTH} levels deep"),
            Problem::TooLong => write!(out, "longer than {} MiB", MAX_BYTES >> 20),
            Problem::TooManyWords => write!(out, "longer than {MAX_WORDS} words and expansions"),
        }
    }
}

impl std::error::Error for SyntaxError {}

type Parsed<T> = Result<T, SyntaxError>;

pub fn parse(source: &str) -> Result<Script<'_>, SyntaxError> {
    if source.len() > MAX_BYTES {
        return Err(SyntaxError { offset: MAX_BYTES, problem: Problem::TooLong });
    }
    if let Some(offset) = memchr::memchr(0, source.as_bytes()) {
        return Err(SyntaxError { offset, problem: Problem::Unexpected('\0') });
    }
    let mut parser = Parser::new(source, Cow::Borrowed, Progress::default());
    let mut script = parser.whole_script()?;
    script.bash_only = parser.progress.bash_only;
    Ok(script)
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, 0 | b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// What a parser hands to the parser of a text within its own, and takes back.
#[derive(Clone, Copy, Default)]
struct Progress {
    depth: usize,
    retries: usize,
    words: usize,
    bash_only: bool,
}

struct Parser<'s, 'a> {
    source: &'s str,
    at: usize,
    /// Borrows from the caller's text, or copies from one that was unescaped on the way.
    keep: fn(&'s str) -> Text<'a>,
    progress: Progress,
    awaiting_body: Vec<redirects::AwaitedBody<'a>>,
    in_substitution: bool,
    /// Where a line continuation cut an operator in two.
    cut_operator: Option<usize>,
}

impl<'s, 'a> Parser<'s, 'a> {
    fn new(source: &'s str, keep: fn(&'s str) -> Text<'a>, progress: Progress) -> Self {
        let awaiting_body = Vec::new();
        Self { source, at: 0, keep, progress, awaiting_body, in_substitution: false, cut_operator: None }
    }

    fn whole_script(&mut self) -> Parsed<Script<'a>> {
        let script = self.script()?;
        if self.peek() != 0 {
            return Err(self.unexpected());
        }
        self.read_bodies()?;
        Ok(script)
    }

    /// Parses `text`, which stands within the source at the cursor, by itself.
    fn within<'t, T>(
        &mut self,
        text: &'t str,
        keep: fn(&'t str) -> Text<'a>,
        read: impl FnOnce(&mut Parser<'t, 'a>) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut inner = Parser::new(text, keep, self.progress);
        let result = inner.nested(read);
        self.progress = inner.progress;
        result.map_err(|error| self.error(error.problem))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.progress.depth == MAX_DEPTH {
            return Err(self.error(Problem::TooDeep));
        }
        self.progress.depth += 1;
        let result = read(self);
        self.progress.depth -= 1;
        result
    }

    fn retry_from(&mut self, start: usize) -> Parsed<()> {
        self.at = start;
        self.progress.retries += 1;
        if self.progress.retries > MAX_RETRIES { Err(self.error(Problem::TooDeep)) } else { Ok(()) }
    }

    fn count_word(&mut self) -> Parsed<()> {
        self.progress.words += 1;
        if self.progress.words > MAX_WORDS { Err(self.error(Problem::TooManyWords)) } else { Ok(()) }
    }

    /// The next byte, or 0 at the end.
    fn peek(&self) -> u8 {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> u8 {
        self.source.as_bytes().get(self.at + distance).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn since(&self, start: usize) -> Text<'a> {
        (self.keep)(&self.source[start..self.at])
    }

    fn take(&mut self, length: usize) -> Text<'a> {
        self.at += length;
        self.since(self.at - length)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.source.as_bytes()[self.at..].starts_with(text.as_bytes());
        if found {
            self.at += text.len();
        }
        found
    }

    fn expect(&mut self, text: &'static str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.error(Problem::Expected(text))) }
    }

    /// Skips blanks, line continuations and a comment, but not the line's end.
    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'\\' if self.ahead(1) == b'\n' => {
                    let after_operator = self.source[..self.at].ends_with(['&', '|', '<', '>', '(', ';']);
                    if after_operator && b"&|<>(;-\\".contains(&self.ahead(2)) {
                        self.cut_operator = Some(self.at);
                    }
                    self.at += 2;
                }
                b'#' => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    fn skip_lines(&mut self) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if let Some(offset) = self.cut_operator {
                let problem = Problem::Ambiguous("a line continuation inside an operator");
                return Err(SyntaxError { offset, problem });
            }
            if !self.eat("\n") {
                return Ok(());
            }
            self.read_bodies()?;
        }
    }

    fn error(&self, problem: Problem) -> SyntaxError {
        SyntaxError { offset: self.at, problem }
    }

    fn unexpected(&self) -> SyntaxError {
        self.error(self.rest().chars().next().map_or(Problem::Expected("more"), Problem::Unexpected))
    }
}
