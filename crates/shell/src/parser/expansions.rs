//! What starts with `$`, a backquote or `<(`.

use super::words::Context;
use super::{Parsed, Parser, Problem, name_length};
use crate::syntax::*;

/// Longest first, since each is matched as a prefix.
const OPERATORS: [&str; 22] = [
    ":-", ":=", ":?", ":+", "##", "%%", "//", "/#", "/%", "^^", ",,", "-", "=", "?", "+", "#", "%", "/", "^",
    ",", ":", "@",
];
const SPECIAL_PARAMETERS: &[u8] = b"@*#?-$!";
/// After `$name:`, zsh reads these as modifiers of the value.
const ZSH_MODIFIERS: &[u8] = b"aAcefFghlpPqQrsStuwWx&";

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn expansion(&mut self, quoted: bool, in_double_quotes: bool) -> Parsed<Part<'a>> {
        self.count_word()?;
        if self.peek() == b'`' {
            let script = self.backquoted(in_double_quotes)?;
            return Ok(Part::Expansion {
                expansion: Expansion::Command { script, backquoted: true },
                quoted,
            });
        }
        self.at += 1;
        let expansion = match self.peek() {
            b'(' => match self.nested(Self::double_parenthesised)? {
                Some(expression) => Expansion::Arithmetic(expression),
                None => Expansion::Command { script: self.substitution()?, backquoted: false },
            },
            b'[' => {
                self.at += 1;
                Expansion::Arithmetic(self.subscript()?)
            }
            b'{' => Expansion::Parameter(Box::new(self.nested(|parser| parser.braced_parameter(quoted))?)),
            _ => match self.plain_parameter()? {
                Some(parameter) => Expansion::Parameter(Box::new(parameter)),
                None if quoted => return Ok(Part::Quoted("$".into(), Quote::Double)),
                None => return Ok(Part::Bare("$".into())),
            },
        };
        Ok(Part::Expansion { expansion, quoted })
    }

    fn plain_parameter(&mut self) -> Parsed<Option<Parameter<'a>>> {
        let first = self.peek();
        let is_single = first.is_ascii_digit() || SPECIAL_PARAMETERS.contains(&first);
        let name = self.take(if is_single { 1 } else { name_length(self.rest()) });
        let next = self.peek();
        if self.rest().starts_with("\\\n") && (name.is_empty() || !b" \t\n".contains(&self.ahead(2))) {
            return Err(self.error(Problem::Ambiguous("a line continuation inside an expansion")));
        }
        // To zsh any letter can be part of a name, and a line may go on between `:` and a modifier.
        self.progress.bash_only |= !next.is_ascii() || self.rest().starts_with(":\\\n");
        self.progress.bash_only |= match name.as_ref() {
            "" => b"=~^+".contains(&next),
            "#" => next.is_ascii_alphabetic() || next == b'_',
            _ => {
                let more_digits = first.is_ascii_digit() && next.is_ascii_digit();
                more_digits || next == b'[' || (next == b':' && ZSH_MODIFIERS.contains(&self.ahead(1)))
            }
        };
        Ok((!name.is_empty()).then(|| Parameter { name, ..Parameter::default() }))
    }

    fn braced_parameter(&mut self, quoted: bool) -> Parsed<Parameter<'a>> {
        self.at += 1;
        if matches!(self.peek(), b' ' | b'\t' | b'\n' | b'|' | b'\\') {
            return Err(self.error(Problem::Ambiguous("a `${` that newer shells run as a command")));
        }
        let has_prefix = self.ahead(1) != b'}';
        let length = has_prefix && self.eat("#");
        let indirect = has_prefix && !length && self.eat("!");
        let name = self.take(match self.peek() {
            b'0'..=b'9' => self.rest().bytes().take_while(u8::is_ascii_digit).count(),
            b'$' if matches!(self.ahead(1), b'(' | b'{' | b'[' | b'\'' | b'"') => 0,
            first if SPECIAL_PARAMETERS.contains(&first) => 1,
            _ => name_length(self.rest()),
        });
        let index = if self.eat("[") { Some(self.subscript()?) } else { None };
        let mut operation = None;
        if self.peek() != b'}' {
            let operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or("");
            // Double quotes around the whole do not quote a pattern.
            let takes_pattern = operator.starts_with(['#', '%', '/', '^', ',']);
            let operand =
                self.word(Context::Operand { quoted: (quoted && !takes_pattern) || operator == ":" })?;
            // zsh pairs inner braces, where bash ends at the first closing one, and runs code in parentheses.
            let differs = |part: &Part| match part {
                Part::Bare(text) => text.contains(['{', '(']),
                Part::Quoted(text, _) => text.contains('{'),
                _ => false,
            };
            self.progress.bash_only |= operand.parts.iter().any(differs);
            operation = Some((operator, operand));
        }
        self.expect("}")?;
        Ok(Parameter { name, braced: true, length, indirect, index, operation })
    }

    /// Reads up to and past the `]` that closes a `[` already taken.
    pub(super) fn subscript(&mut self) -> Parsed<Word<'a>> {
        let index = self.nested(|parser| parser.word(Context::Enclosed { opening: b'[', closing: b']' }))?;
        self.expect("]")?;
        Ok(index)
    }

    /// Reads `((…))`, unless the parentheses turn out to close apart, as those of subshells do.
    pub(super) fn double_parenthesised(&mut self) -> Parsed<Option<Word<'a>>> {
        let start = self.at;
        if !self.eat("((") {
            return Ok(None);
        }
        let expression = self.word(Context::Enclosed { opening: b'(', closing: b')' })?;
        if self.eat("))") {
            return Ok(Some(expression));
        }
        if self.rest().starts_with(")\\\n") {
            return Err(self.error(Problem::Ambiguous("a line continuation inside an operator")));
        }
        self.retry_from(start).map(|()| None)
    }

    pub(super) fn process_substitution(&mut self) -> Parsed<Part<'a>> {
        let writes = self.peek() == b'>';
        self.at += 1;
        Ok(Part::Expansion {
            expansion: Expansion::Process { script: self.substitution()?, writes },
            quoted: false,
        })
    }

    fn substitution(&mut self) -> Parsed<Script<'a>> {
        self.at += 1;
        let start = self.at;
        let outer_bodies = std::mem::take(&mut self.awaiting_body);
        let was_in_substitution = std::mem::replace(&mut self.in_substitution, true);
        let script = self.nested(Self::script)?;
        let straddles_line = !outer_bodies.is_empty() && self.source[start..self.at].contains('\n');
        if straddles_line || !self.awaiting_body.is_empty() {
            return Err(self.error(Problem::Ambiguous("a here-document across the edge of a substitution")));
        }
        self.awaiting_body = outer_bodies;
        self.in_substitution = was_in_substitution;
        self.expect(")")?;
        Ok(script)
    }

    fn backquoted(&mut self, in_double_quotes: bool) -> Parsed<Script<'a>> {
        let mut code = String::new();
        let mut characters = self.rest().char_indices().skip(1).peekable();
        let length = loop {
            match characters.next() {
                None => return Err(self.error(Problem::Expected("a closing `"))),
                Some((offset, '`')) => break offset + 1,
                Some((_, '\\')) => {
                    let escapes =
                        |next| matches!(next, '$' | '`' | '\\' | '\n') || (in_double_quotes && next == '"');
                    match characters.next_if(|&(_, next)| escapes(next)) {
                        Some((_, '\n')) => {}
                        Some((_, escaped)) => code.push(escaped),
                        None => code.push('\\'),
                    }
                }
                Some((_, character)) => code.push(character),
            }
        };
        let script = self.within(&code, |text| text.to_owned().into(), Parser::whole_script)?;
        self.at += length;
        Ok(script)
    }
}
