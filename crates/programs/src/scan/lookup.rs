//! Finds the entry's word for an option, however it is written.

use super::Scan;
use crate::schema::{OptionSpec, Style};

const GNU_OPTIONS: &str = "--help:info --version:info";

impl<'a> Scan<'a> {
    /// The options that may stand here. The first of a name wins.
    pub fn specs(&self) -> impl Iterator<Item = OptionSpec<'a>> {
        self.option_lists().flat_map(OptionSpec::all)
    }

    fn option_lists(&self) -> impl Iterator<Item = &'a str> {
        let global = self.chain.iter().rev().map(|record| record.global);
        let standard = self.has_style(Style::Gnu).then_some(GNU_OPTIONS);
        let bsd = self.as_bsd.then_some(self.record().bsd);
        bsd.into_iter().chain([self.record().options]).chain(global).chain(standard)
    }

    /// Those of [`Scan::specs`] whose word holds `text`. A search is much faster than splitting each list.
    fn specs_holding(&self, text: &str) -> impl Iterator<Item = OptionSpec<'a>> {
        // An empty text would also be found between the words.
        let lists = self.option_lists().filter(move |list| !list.is_empty() && !text.is_empty());
        lists.flat_map(move |list| {
            let (bytes, is_space) = (list.as_bytes(), u8::is_ascii_whitespace);
            memchr::memmem::find_iter(bytes, text).map(move |at| {
                let start = bytes[..at].iter().rposition(is_space).map_or(0, |space| space + 1);
                let end = bytes[at..].iter().position(is_space).map_or(list.len(), |length| at + length);
                OptionSpec::new(&list[start..end])
            })
        })
    }

    pub fn spec_named(&self, name: &str) -> Option<OptionSpec<'a>> {
        self.specs_holding(name).find(|spec| spec.is_named(name))
    }

    /// As [`Scan::spec_named`], or with the other number of dashes, or abbreviated.
    pub(super) fn long_spec(&self, name: &str) -> Option<OptionSpec<'a>> {
        let other_dashes = || match name.strip_prefix("--") {
            Some(_) => self.spec_named(&name[1..]),
            None => self.spec_named(&format!("-{name}")),
        };
        self.spec_named(name)
            .or_else(|| self.has_style(Style::SingleDash).then(other_dashes)?)
            .or_else(|| self.abbreviated_spec(name))
    }

    pub(super) fn glob_spec(&self, word: &str) -> Option<OptionSpec<'a>> {
        self.specs_holding("*")
            .find(|spec| spec.names().any(|name| name.contains('*') && sayso_shell::stars_match(name, word)))
    }

    fn abbreviated_spec(&self, start: &str) -> Option<OptionSpec<'a>> {
        let abbreviates = self.has_style(Style::Abbreviations) || self.has_style(Style::Gnu);
        if !abbreviates || start.len() < 3 {
            return None;
        }
        let mut specs =
            self.specs_holding(start).filter(|spec| spec.names().any(|name| name.starts_with(start)));
        let first = specs.next()?;
        specs.all(|other| other.canonical() == first.canonical()).then_some(first)
    }
}
