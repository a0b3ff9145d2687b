//! The parser's place in the text, its limits and its errors.

mod commands;
mod expressions;
mod statements;
mod words;

use crate::Node;

/// Brackets, and the links of a chain such as `a.b.c` or `a && b && c`.
pub(crate) const MAX_DEPTH: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{why} on line {line}")]
pub struct ParseError {
    pub why: String,
    pub line: usize,
}

pub(crate) type Parsed<T = Node> = Result<T, ParseError>;

/// A [`Node::List`] of the statements. It takes some text that PowerShell refuses, and refuses classes.
pub fn parse(text: &str) -> Result<Node, ParseError> {
    let mut parser = Parser::new(text);
    let statements = parser.statements()?;
    if parser.rest.is_empty() { Ok(statements) } else { parser.unexpected() }
}

pub(crate) struct Parser<'t> {
    text: &'t str,
    pub rest: &'t str,
    depth: usize,
}

fn is_dash(character: char) -> bool {
    matches!(character, '-' | '\u{2013}'..='\u{2015}')
}

fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '\u{2018}'..='\u{201b}')
}

fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '\u{201c}'..='\u{201e}')
}

fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || "&(),;{|}".contains(character)
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, rest: text.trim_start_matches('\u{feff}'), depth: 0 }
    }

    /// A parser for text that stands inside this one's.
    pub fn within<'u>(&self, text: &'u str) -> Parser<'u> {
        Parser { depth: self.depth, ..Parser::new(text) }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn second(&self) -> Option<char> {
        self.rest.chars().nth(1)
    }

    pub fn take(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    pub fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'t str {
        let start = self.rest;
        self.rest = start.trim_start_matches(fits);
        self.since(start)
    }

    /// What has been taken since `start` was the rest.
    pub fn since(&self, start: &'t str) -> &'t str {
        &start[..start.len() - self.rest.len()]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Takes a whole word in any letter case.
    pub fn keyword(&mut self, word: &str) -> bool {
        let is_there = self.rest.split_at_checked(word.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(word) && rest.chars().next().is_none_or(ends_word)
        });
        is_there && self.eat(&self.rest[..word.len()])
    }

    /// Tries `take` after any line breaks, and stays where it is if that finds nothing.
    fn on_any_line(&mut self, take: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.rest;
        self.skip_lines();
        let is_found = take(self);
        if !is_found {
            self.rest = start;
        }
        is_found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        self.skip_lines();
        if self.eat(text) { Ok(()) } else { self.fail(format!("`{text}` is missing")) }
    }

    /// Skips blanks, comments and escaped line breaks.
    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| character.is_whitespace() && !matches!(character, '\n' | '\r'));
            if self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.eat("#") {
                self.take_while(|character| !matches!(character, '\n' | '\r'));
            } else if self.peek() == Some('`') && self.second().is_some_and(char::is_whitespace) {
                if !self.eat("`\r\n") {
                    self.take();
                    self.take();
                }
            } else {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") || self.eat("\r") {
            self.skip_blanks();
        }
    }

    fn is_at_end_of_statement(&self) -> bool {
        self.peek().is_none_or(|character| "\n\r;)}".contains(character))
    }

    /// Goes one level down, until the [`Self::nested`] around it ends.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.fail(format!("it is nested more than {MAX_DEPTH} levels deep"));
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.level(|parser| parser.deepen().and_then(|()| parse(parser)))
    }

    /// Ends the levels that `parse` adds.
    pub fn level<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = parse(self);
        self.depth = depth;
        result
    }

    pub fn fail<T>(&self, why: impl Into<String>) -> Parsed<T> {
        Err(ParseError { why: why.into(), line: self.since(self.text).matches('\n').count() + 1 })
    }

    pub fn unexpected<T>(&self) -> Parsed<T> {
        self.fail(self.peek().map_or("the text ends too soon".into(), |it| format!("{it:?} is out of place")))
    }
}
