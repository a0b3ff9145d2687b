//! Redirects and here-documents.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::words::Context;
use super::{Parsed, Parser, Problem, name_length};
use crate::syntax::*;

const HERE_DOCUMENT: RedirectKind = RedirectKind::HereDocument { quoted: false };

/// Longest first, since each is matched as a prefix.
const OPERATORS: [(&str, RedirectKind); 12] = [
    ("<<<", RedirectKind::HereString),
    ("<<-", HERE_DOCUMENT),
    ("&>>", RedirectKind::AppendBoth),
    (">&", RedirectKind::DuplicateOutput),
    ("<<", HERE_DOCUMENT),
    ("<&", RedirectKind::DuplicateInput),
    ("<>", RedirectKind::ReadWrite),
    (">>", RedirectKind::Append),
    (">|", RedirectKind::Clobber),
    ("&>", RedirectKind::WriteBoth),
    ("<", RedirectKind::Read),
    (">", RedirectKind::Write),
];

/// A here-document whose body starts after the current line.
pub(super) struct AwaitedBody<'a> {
    delimiter: String,
    strips_tabs: bool,
    quoted: bool,
    body: Rc<OnceCell<Word<'a>>>,
}

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect<'a>>> {
        let start = self.at;
        let rest = self.rest();
        let (descriptor, length) = match self.peek() {
            b'<' | b'>' | b'&' => (None, 0),
            b'0'..=b'9' => {
                let length = rest.bytes().take_while(u8::is_ascii_digit).count();
                let Ok(number) = rest[..length].parse::<i32>() else { return Ok(None) };
                (Some(Descriptor::Number(number.unsigned_abs())), length)
            }
            b'{' => match name_length(&rest[1..]) {
                length @ 1.. if self.ahead(length + 1) == b'}' => {
                    (Some(Descriptor::Variable((self.keep)(&rest[1..=length]))), length + 2)
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let rest = &rest[length..];
        let Some(&(operator, mut kind)) = OPERATORS.iter().find(|(operator, _)| rest.starts_with(operator))
        else {
            return Ok(None);
        };
        if rest[1..].starts_with('(') || (length > 0 && operator.starts_with('&')) {
            return Ok(None);
        }
        self.at += length + operator.len();
        // zsh takes one digit as a descriptor, and `>!` as an operator.
        self.progress.bash_only |= length > 1 || self.peek() == b'!';
        let target = self.required_word(Context::Argument)?;
        if matches!(kind, RedirectKind::DuplicateInput | RedirectKind::DuplicateOutput)
            && target.text.len() > 1
            && target.text.starts_with('-')
        {
            return Err(self.error(Problem::Ambiguous("text joined to a closing `&-`")));
        }
        let mut body = None;
        if kind == HERE_DOCUMENT {
            let awaited = self.await_body(&target, operator == "<<-")?;
            kind = RedirectKind::HereDocument { quoted: awaited.quoted };
            body = Some(Rc::clone(&awaited.body));
            self.awaiting_body.push(awaited);
        }
        Ok(Some(Redirect { text: self.since(start), descriptor, kind, target, body }))
    }

    fn await_body(&self, delimiter: &Word, strips_tabs: bool) -> Parsed<AwaitedBody<'a>> {
        let quoted = delimiter.parts.iter().any(|part| matches!(part, Part::Quoted(..)));
        match delimiter.unquoted() {
            Some(text) if !delimiter.text.contains(['$', '\n']) => {
                Ok(AwaitedBody { delimiter: text.into_owned(), strips_tabs, quoted, body: Rc::default() })
            }
            _ => Err(self.error(Problem::Ambiguous("an expansion in a here-document's delimiter"))),
        }
    }

    pub(super) fn read_bodies(&mut self) -> Parsed<()> {
        for awaited in std::mem::take(&mut self.awaiting_body) {
            let word = match self.body_text(&awaited) {
                Cow::Borrowed(text) => self.body_word(text, self.keep, awaited.quoted)?,
                Cow::Owned(text) => self.body_word(&text, |text| text.to_owned().into(), awaited.quoted)?,
            };
            awaited.body.get_or_init(|| word);
        }
        Ok(())
    }

    fn body_word<'t>(
        &mut self,
        text: &'t str,
        keep: fn(&'t str) -> Text<'a>,
        quoted: bool,
    ) -> Parsed<Word<'a>> {
        if quoted {
            return Ok(Word { text: keep(text), parts: vec![Part::Quoted(keep(text), Quote::Single)] });
        }
        self.within(text, keep, Parser::expanded_text)
    }

    /// Takes lines up to the delimiter. Like bash, it accepts the end of the text in its place.
    fn body_text(&mut self, awaited: &AwaitedBody) -> Cow<'s, str> {
        let start = self.at;
        let mut body = Cow::Borrowed("");
        while self.peek() != 0 {
            let line_start = self.at;
            let whole = self.body_line(!awaited.quoted);
            let line = if awaited.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            if let Some(after) = line.strip_prefix(&awaited.delimiter) {
                let closes_substitution = self.in_substitution && after.contains(')');
                self.progress.bash_only |= closes_substitution || matches!(whole, Cow::Owned(_));
                if closes_substitution {
                    self.at = self.source.floor_char_boundary(self.at - after.len());
                }
                if closes_substitution || matches!(after, "" | "\n") {
                    break;
                }
            }
            match &mut body {
                Cow::Borrowed(text) if line.len() == self.at - line_start => {
                    *text = &self.source[start..self.at]
                }
                _ => body.to_mut().push_str(line),
            }
        }
        body
    }

    fn body_line(&mut self, joins_continuations: bool) -> Cow<'s, str> {
        let mut line = Cow::Borrowed("");
        loop {
            let piece = self.rest().split_inclusive('\n').next().unwrap_or("");
            self.at += piece.len();
            let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
            if !(joins_continuations && piece.ends_with('\n') && backslashes % 2 == 1) {
                return line + piece;
            }
            line.to_mut().push_str(&piece[..piece.len() - 2]);
        }
    }
}
