//! The redirects of a command, as the host reads them.

use std::borrow::Cow;

use sayso_shell::{Command, Descriptor, Redirect, RedirectKind, Text};

use super::line::{Reader, Simple, WORDS_AFTER_REDIRECT};
use super::words::Place;

const UNQUOTED_MARKER: &str = "a here-document with an unquoted end marker";
const TEXT_AFTER_MARKER: &str = "text after the start of a here-document";
pub const DOCUMENTS: [&str; 2] = [UNQUOTED_MARKER, TEXT_AFTER_MARKER];

impl<'a> Reader<'a, '_> {
    pub fn redirect(&mut self, redirect: &Redirect<'a>, simple: &mut Simple<'a>) {
        use RedirectKind::*;
        if matches!(redirect.descriptor, Some(Descriptor::Variable(_))) || redirect.kind == ReadWrite {
            self.give_up("an unusual redirect");
        }
        if let HereDocument { quoted } = redirect.kind {
            self.line.has_document = true;
            if !quoted {
                self.give_up(UNQUOTED_MARKER);
            } else if !self
                .text_after(&redirect.text)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('\n'))
            {
                self.give_up(TEXT_AFTER_MARKER);
            }
            return redirect.here_document().into_iter().for_each(|body| self.visit(body));
        }
        let target = self
            .word(&redirect.target, if redirect.kind == HereString { Place::Test } else { Place::Target });
        let is_descriptor = target.text.bytes().all(|byte| byte.is_ascii_digit());
        match redirect.kind {
            DuplicateInput | DuplicateOutput if target.text == "-" => self.give_up("a closed descriptor"),
            DuplicateOutput if is_descriptor => {}
            HereString | DuplicateInput => {}
            Read => simple.reads.push(target),
            _ => simple.writes.push(target),
        }
    }

    pub fn without_redirects(&mut self, command: &Command<'a>) -> Text<'a> {
        let mut text: &str = &command.text;
        for redirect in command.redirects.iter().rev() {
            match text.strip_suffix(&*redirect.text) {
                _ if redirect.kind == RedirectKind::HereString => break,
                Some(rest) => text = rest.trim_end().trim_end_matches("\\").trim_end(),
                None if text.starts_with(&*redirect.text) => break,
                None => self.object(WORDS_AFTER_REDIRECT),
            }
        }
        match &command.text {
            Cow::Borrowed(whole) => whole[..text.len()].into(),
            Cow::Owned(_) => text.to_owned().into(),
        }
    }
}
