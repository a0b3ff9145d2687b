//! Lists, pipelines and simple commands.

use super::words::Context;
use super::{Parsed, Parser, Problem, ends_word, name_length};
use crate::syntax::*;

const OPENING_WORDS: [&str; 12] =
    ["if", "while", "until", "for", "select", "case", "function", "coproc", "time", "{", "[[", "!"];
const CLOSING_WORDS: [&str; 10] = ["then", "elif", "else", "fi", "do", "done", "esac", "in", "}", "]]"];
const TAKE_ARRAYS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

impl<'s, 'a> Parser<'s, 'a> {
    /// Reads commands up to whatever can't start one.
    pub(super) fn script(&mut self) -> Parsed<Script<'a>> {
        let mut items = Vec::new();
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), 0 | b')' | b';') || CLOSING_WORDS.contains(&self.short_word()) {
                return Ok(Script { items, bash_only: false });
            }
            loop {
                let pipeline = self.pipeline()?;
                let then = self.connector()?;
                items.push(Item { pipeline, then: then.unwrap_or(Connector::Sequence) });
                match then {
                    Some(Connector::And | Connector::Or) => self.skip_lines()?,
                    Some(_) => break,
                    None => return self.skip_lines().map(|()| Script { items, bash_only: false }),
                }
            }
        }
    }

    fn connector(&mut self) -> Parsed<Option<Connector>> {
        self.skip_blanks();
        let (connector, length) = match (self.peek(), self.ahead(1)) {
            (b'&', b'&') => (Connector::And, 2),
            (b'|', b'|') => (Connector::Or, 2),
            (b'&', _) => (Connector::Background, 1),
            (b';', b';' | b'&') => return Ok(None),
            (b';', _) => (Connector::Sequence, 1),
            (b'\n', _) => (Connector::Sequence, 0),
            _ => return Ok(None),
        };
        self.at += length;
        Ok(Some(connector))
    }

    /// The next word as typed, if it is short enough to be a reserved one.
    pub(super) fn short_word(&self) -> &'s str {
        let Some(length) = (0..=8).find(|&distance| ends_word(self.ahead(distance))) else { return "" };
        let joins_substitution = matches!(self.ahead(length), b'<' | b'>') && self.ahead(length + 1) == b'(';
        if joins_substitution { "" } else { &self.rest()[..length] }
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.skip_blanks();
        self.peek() == word.as_bytes()[0] && self.short_word() == word && self.eat(word)
    }

    fn pipeline(&mut self) -> Parsed<Pipeline<'a>> {
        let start = self.at;
        let (mut negated, mut timed) = (false, false);
        loop {
            if self.eat_word("!") {
                negated = !negated;
            } else if self.eat_word("time") {
                timed = true;
                self.eat_word("-p");
                self.eat_word("--");
            } else {
                break;
            }
        }
        if self.at > start && matches!(self.peek(), 0 | b'\n' | b';') {
            return Ok(Pipeline { text: self.since(start), negated, timed, commands: Vec::new() });
        }
        let mut commands = Vec::with_capacity(1);
        let end = loop {
            let command_start = self.at;
            let command = self.command()?;
            let end = command_start + command.text.len();
            commands.push(command);
            if self.ahead(1) == b'|' || !(self.eat("|&") || self.eat("|")) {
                break end;
            }
            self.skip_lines()?;
        };
        Ok(Pipeline { text: (self.keep)(&self.source[start..end]), negated, timed, commands })
    }

    /// Reads one command, and the blanks after it.
    pub(super) fn command(&mut self) -> Parsed<Command<'a>> {
        let start = self.at;
        let Some(kind) = self.compound()? else { return self.simple_command() };
        let mut end = self.at;
        if let CommandKind::Function { body, .. } | CommandKind::Coprocess(body) = &kind {
            end = start
                + self.source[start..end].rfind(body.text.as_ref()).map_or(0, |at| at + body.text.len());
        }
        let mut redirects = Vec::new();
        self.skip_blanks();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
            end = self.at;
            self.skip_blanks();
        }
        Ok(Command { text: (self.keep)(&self.source[start..end]), kind, redirects })
    }

    fn simple_command(&mut self) -> Parsed<Command<'a>> {
        if CLOSING_WORDS.contains(&self.short_word()) {
            return Err(self.unexpected());
        }
        let start = self.at;
        let mut end = start;
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        let mut context = Context::Argument;
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.at_word() {
                break;
            } else if !words.is_empty() {
                words.push(self.word(context)?);
            } else if let Some(assignment) = self.assignment()? {
                assignments.push(assignment);
            } else {
                let program = self.program_word()?;
                if TAKE_ARRAYS.contains(&program.text.as_ref()) {
                    context = Context::Value;
                }
                words.reserve(6);
                words.push(program);
            }
            end = self.at;
            self.skip_blanks();
        }
        if end == start {
            return Err(self.unexpected());
        }
        let text = (self.keep)(&self.source[start..end]);
        Ok(Command { text, kind: CommandKind::Simple { assignments, words }, redirects })
    }

    fn program_word(&mut self) -> Parsed<Word<'a>> {
        let word = self.word(Context::Argument)?;
        if word.text.contains("\\\n") {
            let joined = word.text.replace("\\\n", "");
            let reserved = OPENING_WORDS.iter().chain(&CLOSING_WORDS).any(|reserved| *reserved == joined);
            if reserved || joined.contains(['=', '[']) {
                return Err(
                    self.error(Problem::Ambiguous("a line continuation inside a keyword or assignment"))
                );
            }
        }
        Ok(word)
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment<'a>>> {
        let start = self.at;
        let length = name_length(self.rest());
        if length == 0 || !matches!(self.ahead(length), b'=' | b'+' | b'[') {
            return Ok(None);
        }
        let name = self.take(length);
        let index = if self.eat("[") { Some(self.subscript()?) } else { None };
        let appends = self.eat("+=");
        if appends || self.eat("=") {
            let value = self.word(Context::Value)?;
            return Ok(Some(Assignment { text: self.since(start), name, index, appends, value }));
        }
        match index {
            Some(index) if index.text.bytes().any(ends_word) => {
                return Err(self.error(Problem::Ambiguous("a subscript in a command's name")));
            }
            Some(_) => self.retry_from(start)?,
            None => self.at = start,
        }
        Ok(None)
    }
}
