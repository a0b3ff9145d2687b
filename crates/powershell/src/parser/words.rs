//! Words, strings and the names of variables.

use super::{Parsed, Parser, ends_word, is_double_quote, is_name, is_quote, is_single_quote};
use crate::Node;
use crate::syntax::push_character;

const SCOPES: [&str; 6] = ["global", "local", "private", "script", "using", "variable"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    None,
    String,
    HereString,
}

fn unscoped(name: &str) -> String {
    let name = name.to_lowercase();
    match name.split_once(':') {
        Some((scope, rest)) if SCOPES.contains(&scope) => rest.into(),
        _ if name == "psitem" => "_".into(),
        _ => name,
    }
}

impl Parser<'_> {
    /// A command's name or argument, in which quotes and variables may come at any place.
    pub(super) fn word(&mut self) -> Parsed {
        let (start, mut pieces) = (self.rest, Vec::new());
        while let Some(character) = self.peek().filter(|&character| !ends_word(character)) {
            if is_quote(character) {
                self.quoted(&mut pieces)?;
            } else {
                self.expandable(&mut pieces, Quoting::None)?;
            }
        }
        if self.since(start).is_empty() { self.unexpected() } else { Ok(Node::joined(pieces)) }
    }

    pub(super) fn string(&mut self) -> Parsed {
        let mut pieces = Vec::new();
        self.quoted(&mut pieces)?;
        Ok(Node::joined(pieces))
    }

    fn quoted(&mut self, pieces: &mut Vec<Node>) -> Parsed<()> {
        let expands = self.take().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        loop {
            let Some(mut character) = self.peek() else { return self.fail("a quote is not closed") };
            if closes(character) {
                self.take();
                // A quote that is doubled stands for itself.
                let Some(second) = self.peek().filter(|&it| closes(it)) else { return Ok(()) };
                character = second;
            } else if expands {
                self.expandable(pieces, Quoting::String)?;
                continue;
            }
            self.take();
            push_character(pieces, character, true);
        }
    }

    pub(super) fn here_string(&mut self) -> Parsed {
        self.take();
        let expands = self.take().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        self.take_while(|it| it.is_whitespace() && !matches!(it, '\n' | '\r'));
        if !self.rest.starts_with(['\n', '\r']) {
            return self.fail("a here-string must start on a line of its own");
        }
        let (mut pieces, mut is_first) = (Vec::new(), true);
        loop {
            let start = self.rest;
            if self.eat("\r\n") || self.eat("\n") || self.eat("\r") {
                if let Some(rest) = self.rest.strip_prefix(closes).and_then(|rest| rest.strip_prefix('@')) {
                    self.rest = rest;
                    return Ok(Node::joined(pieces));
                }
                if !std::mem::take(&mut is_first) {
                    self.since(start).chars().for_each(|it| push_character(&mut pieces, it, true));
                }
            } else if self.rest.is_empty() {
                return self.fail("a here-string is not closed");
            } else if expands && !self.rest.starts_with("`\n") && !self.rest.starts_with("`\r") {
                self.expandable(&mut pieces, Quoting::HereString)?;
            } else {
                self.take().into_iter().for_each(|it| push_character(&mut pieces, it, true));
            }
        }
    }

    /// `$(…)` within text. PowerShell finds its end by counting brackets, quoted ones too.
    fn embedded(&mut self, quoting: Quoting) -> Parsed {
        self.take();
        let (mut code, mut depth) = (String::new(), 0);
        while code.is_empty() || depth > 0 {
            let Some(character) = self.take() else { return self.fail("`)` is missing") };
            depth = depth + usize::from(character == '(') - usize::from(character == ')');
            let escapes = (character == '`' || is_double_quote(character)) && quoting != Quoting::HereString;
            let quote = (escapes && self.peek().is_some_and(is_double_quote)).then(|| self.take()).flatten();
            code.push(quote.unwrap_or(character));
        }
        let mut inner = self.within(&code);
        let statements = inner.enclosed("(", ")").or_else(|error| self.fail(error.why))?;
        if inner.rest.is_empty() { Ok(statements) } else { self.fail("`(` is missing") }
    }

    /// Takes one character, escape, variable or `$(…)`.
    fn expandable(&mut self, pieces: &mut Vec<Node>, quoting: Quoting) -> Parsed<()> {
        let is_quoted = quoting != Quoting::None;
        if self.rest.starts_with("$(") {
            pieces.push(self.embedded(quoting)?);
        } else if self.starts_variable() {
            pieces.push(Node::Variable(self.variable_name()?));
        } else if self.eat("`") {
            push_character(pieces, self.escaped()?, is_quoted);
        } else {
            self.take().into_iter().for_each(|it| push_character(pieces, it, is_quoted));
        }
        Ok(())
    }

    fn escaped(&mut self) -> Parsed<char> {
        if self.eat("u{") {
            let number = u32::from_str_radix(self.take_while(|it| it.is_ascii_hexdigit()), 16).ok();
            let character = number.and_then(char::from_u32).filter(|_| self.eat("}"));
            return character.map_or_else(|| self.fail("a Unicode escape is not valid"), Ok);
        }
        let character = self.take().unwrap_or('`');
        let meaning =
            "0abefnrtv".find(character).and_then(|at| "\0\x07\x08\x1b\x0c\n\r\t\x0b".chars().nth(at));
        Ok(meaning.unwrap_or(character))
    }

    pub(super) fn starts_variable(&self) -> bool {
        self.peek() == Some('$') && self.second().is_some_and(|next| is_name(next) || "{$?^".contains(next))
    }

    pub(super) fn variable_name(&mut self) -> Parsed<String> {
        if !self.starts_variable() {
            return self.unexpected();
        }
        self.take();
        if !self.eat("{") {
            let special = ["$", "?", "^"].into_iter().find(|it| self.eat(it));
            return Ok(special.map_or_else(|| self.plain_variable_name(), String::from));
        }
        let mut name = String::new();
        loop {
            match self.take() {
                Some('}') => return Ok(unscoped(&name)),
                Some('`') => name.push(self.escaped()?),
                Some(character) => name.push(character),
                None => return self.fail("`}` is missing"),
            }
        }
    }

    pub(super) fn plain_variable_name(&mut self) -> String {
        let start = self.rest;
        self.take_while(|it| is_name(it) || it == '?');
        while !self.rest.starts_with("::") && self.eat(":") {
            self.take_while(|it| is_name(it) || it == '?');
        }
        unscoped(self.since(start))
    }
}
