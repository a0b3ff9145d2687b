//! Finds the entry's word for an option, however it is written.

use super::Scan;
use crate::schema::{OptionSpec, Style};
use crate::words;

const GNU_OPTIONS: &str = "--help:info --version:info";

impl<'a> Scan<'a> {
    /// The options that may stand here. The first of a name wins.
    pub fn specs(&self) -> impl Iterator<Item = OptionSpec<'a>> {
        let global = self.chain.iter().rev().map(|record| record.global);
        let standard = self.has_style(Style::Gnu).then_some(GNU_OPTIONS);
        [self.record().options].into_iter().chain(global).chain(standard).flat_map(OptionSpec::all)
    }

    pub fn spec_named(&self, name: &str) -> Option<OptionSpec<'a>> {
        self.specs().find(|spec| spec.is_named(name))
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
        if !self.chain.iter().any(|record| record.options.contains('*') || record.global.contains('*')) {
            return None;
        }
        self.specs()
            .find(|spec| spec.names().any(|name| name.contains('*') && words::matches_glob(name, word)))
    }

    fn abbreviated_spec(&self, start: &str) -> Option<OptionSpec<'a>> {
        let abbreviates = self.has_style(Style::Abbreviations) || self.has_style(Style::Gnu);
        if !abbreviates || start.len() < 3 {
            return None;
        }
        let mut specs = self.specs().filter(|spec| spec.names().any(|name| name.starts_with(start)));
        let first = specs.next()?;
        specs.all(|other| other.canonical() == first.canonical()).then_some(first)
    }
}
