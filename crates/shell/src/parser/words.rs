//! Words and their quoting.

use super::{Parsed, Parser, Problem, ends_word, is_name};
use crate::escapes::decode_escapes;
use crate::syntax::*;

/// Where a word stands, which decides what ends it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Argument,
    /// An assignment's value, which may be an array.
    Value,
    /// After `==` in `[[ ]]`, where parentheses group.
    Pattern,
    /// After `=~`, where `|` is text too.
    Regex,
    /// After the operator in `${name:-…}`.
    Operand {
        quoted: bool,
    },
    /// Arithmetic, up to the bracket that closes it.
    Enclosed {
        opening: u8,
        closing: u8,
    },
}

fn is_special(byte: u8) -> bool {
    ends_word(byte) || matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'[' | b']' | b'}')
}

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn at_word(&self) -> bool {
        !ends_word(self.peek()) || self.at_process_substitution()
    }

    fn at_process_substitution(&self) -> bool {
        matches!(self.peek(), b'<' | b'>') && self.ahead(1) == b'('
    }

    pub(super) fn required_word(&mut self, context: Context) -> Parsed<Word<'a>> {
        self.skip_blanks();
        self.filled_word(context)
    }

    pub(super) fn filled_word(&mut self, context: Context) -> Parsed<Word<'a>> {
        let word = self.word(context)?;
        if word.text.is_empty() { Err(self.unexpected()) } else { Ok(word) }
    }

    pub(super) fn word(&mut self, context: Context) -> Parsed<Word<'a>> {
        self.count_word()?;
        let start = self.at;
        let quoted = matches!(context, Context::Operand { quoted: true } | Context::Enclosed { .. });
        let mut parts = Vec::with_capacity(1);
        let mut open_brackets = 0_usize;
        loop {
            let run = self.at;
            self.skip_text(context, &mut open_brackets);
            if self.at > run {
                let text = self.since(run);
                match parts.last_mut() {
                    _ if quoted => parts.push(Part::Quoted(text, Quote::Double)),
                    // A line continuation does not part a word.
                    Some(Part::Bare(start)) => start.to_mut().push_str(&text),
                    _ => parts.push(Part::Bare(text)),
                }
            }
            match self.peek() {
                b'\\' => self.escape(start, &mut parts)?,
                b'\'' if quoted => self.transparent_quotes(&mut parts)?,
                b'\'' => parts.push(Part::Quoted((self.keep)(self.single_quoted()?), Quote::Single)),
                b'"' => self.double_quoted(Quote::Double, &mut parts)?,
                b'$' if self.ahead(1) == b'\'' => {
                    self.progress.bash_only |= quoted;
                    parts.push(self.ansi_c_quoted()?);
                }
                b'$' if self.ahead(1) == b'"' => {
                    self.at += 1;
                    self.progress.bash_only = true;
                    self.double_quoted(Quote::Locale, &mut parts)?;
                }
                b'$' | b'`' => parts.push(self.expansion(quoted, false)?),
                b'<' | b'>' if self.at_process_substitution() => parts.push(self.process_substitution()?),
                b'(' if context == Context::Value && opens_array(&self.source[start..self.at]) => {
                    parts.push(self.nested(Self::array)?);
                }
                _ => break,
            }
        }
        // zsh turns `=name` into a program's path.
        self.progress.bash_only |=
            !quoted && self.source[start..self.at].strip_prefix('=').is_some_and(is_name);
        Ok(Word { text: self.since(start), parts })
    }

    /// Moves over text that stands for itself in this context.
    fn skip_text(&mut self, context: Context, open_brackets: &mut usize) {
        let (opening, closing) = match context {
            Context::Pattern | Context::Regex => (b'(', b')'),
            Context::Enclosed { opening, closing } => (opening, closing),
            Context::Argument | Context::Value | Context::Operand { .. } => (0, 0),
        };
        loop {
            self.at +=
                self.source.as_bytes()[self.at..].iter().take_while(|&&byte| !is_special(byte)).count();
            let byte = self.peek();
            let is_text = match byte {
                0 | b'\\' | b'\'' | b'"' | b'`' | b'$' => false,
                _ if byte == opening => {
                    *open_brackets += 1;
                    true
                }
                _ if byte == closing => {
                    open_brackets.checked_sub(1).map(|left| *open_brackets = left).is_some()
                }
                _ => match context {
                    Context::Enclosed { .. } => true,
                    _ if self.at_process_substitution() => false,
                    Context::Operand { .. } => byte != b'}',
                    Context::Regex if byte == b'|' => true,
                    _ => *open_brackets > 0 || !ends_word(byte),
                },
            };
            if !is_text {
                return;
            }
            self.at += 1;
        }
    }

    fn escape(&mut self, word_start: usize, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        self.at += 1;
        match self.rest().chars().next() {
            Some('\n') => {
                let before = &self.source[word_start..self.at - 1];
                let may_be_descriptor =
                    before.ends_with('}') || before.bytes().all(|byte| byte.is_ascii_digit());
                self.at += 1;
                if may_be_descriptor && matches!(self.peek(), b'<' | b'>') {
                    return Err(self.error(Problem::Ambiguous("a line continuation inside a redirect")));
                }
            }
            Some(character) => parts.push(Part::Quoted(self.take(character.len_utf8()), Quote::Backslash)),
            None => {
                self.progress.bash_only = true;
                parts.push(Part::Quoted("\\".into(), Quote::Backslash));
            }
        }
        Ok(())
    }

    fn single_quoted(&mut self) -> Parsed<&'s str> {
        let rest = &self.rest()[1..];
        let length = rest.find('\'').ok_or_else(|| self.error(Problem::Expected("a closing '")))?;
        self.at += length + 2;
        Ok(&rest[..length])
    }

    /// In arithmetic and in `"${a:-…}"`, single quotes hide a closing bracket from bash but stop no expansion.
    fn transparent_quotes(&mut self, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        let start = self.at;
        self.single_quoted()?;
        self.progress.bash_only = true;
        parts.extend(self.within(&self.source[start..self.at], self.keep, Parser::expanded_text)?.parts);
        Ok(())
    }

    fn ansi_c_quoted(&mut self) -> Parsed<Part<'a>> {
        self.at += 2;
        let start = self.at;
        while self.peek() != b'\'' {
            if self.peek() == 0 {
                self.at = self.source.len();
                return Err(self.error(Problem::Expected("a closing '")));
            }
            if self.peek() == b'\\' {
                self.at += 1;
                self.progress.bash_only |= !b"abefnrtv\\'\"01x".contains(&self.peek());
            }
            self.at += 1;
        }
        let mut text = decode_escapes(&self.source[start..self.at]);
        self.at += 1;
        if let Some(end) = text.find('\0') {
            self.progress.bash_only = true;
            text.truncate(end);
        }
        self.progress.bash_only |= text.contains(char::REPLACEMENT_CHARACTER);
        Ok(Part::Quoted(text.into(), Quote::AnsiC))
    }

    fn double_quoted(&mut self, quote: Quote, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        self.at += 1;
        let before = parts.len();
        self.quoted_text(b'"', quote, parts)?;
        if parts.len() == before {
            parts.push(Part::Quoted("".into(), quote));
        }
        if self.eat("\"") { Ok(()) } else { Err(self.error(Problem::Expected("a closing \""))) }
    }

    /// All of the source as text in which only expansions count, as in a here-document.
    pub(super) fn expanded_text(&mut self) -> Parsed<Word<'a>> {
        let mut parts = Vec::new();
        self.quoted_text(0, Quote::Double, &mut parts)?;
        Ok(Word { text: self.since(0), parts })
    }

    fn quoted_text(&mut self, closing: u8, quote: Quote, parts: &mut Vec<Part<'a>>) -> Parsed<()> {
        let escapes = |byte| matches!(byte, b'$' | b'`' | b'\\' | b'\n') || (byte != 0 && byte == closing);
        let mut run = self.at;
        loop {
            let stops = |byte: &u8| matches!(byte, b'$' | b'`' | b'\\') || *byte == closing;
            self.at += self.source.as_bytes()[self.at..].iter().take_while(|byte| !stops(byte)).count();
            if self.peek() == b'\\' && !escapes(self.ahead(1)) {
                self.at += 1;
                continue;
            }
            if self.at > run {
                parts.push(Part::Quoted(self.since(run), quote));
            }
            match self.peek() {
                b'\\' => {
                    run = self.at + if self.ahead(1) == b'\n' { 2 } else { 1 };
                    self.at += 2;
                }
                b'$' | b'`' => {
                    parts.push(self.expansion(true, closing == b'"')?);
                    run = self.at;
                }
                _ => return Ok(()),
            }
        }
    }

    fn array(&mut self) -> Parsed<Part<'a>> {
        self.at += 1;
        let mut elements = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                return if ends_word(self.peek()) {
                    Ok(Part::Array(elements))
                } else {
                    Err(self.unexpected())
                };
            }
            elements.push(self.filled_word(Context::Argument)?);
        }
    }
}

/// Whether `(` after this start of a word opens an array: in `a=(…)` and in `declare a=(…)`.
fn opens_array(before: &str) -> bool {
    before.is_empty() || before.strip_suffix('=').is_some_and(|name| is_name(name.trim_end_matches('+')))
}
