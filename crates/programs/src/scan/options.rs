//! Reads one option word, with the values that belong to it.

use sayso_shell::Arg;

use super::{Given, Scan};
use crate::schema::{Arity, OptionSpec, Style, Trait};
use crate::words;

/// Each negation looks through the options before it.
const MAX_WITHDRAWABLE: usize = 1000;

impl<'a> Scan<'a> {
    /// Reads a first word such as tar's `czf`, whose letters are options without a dash.
    pub(super) fn read_bundle(&mut self) {
        let is_bundle = |word: &mut Arg| {
            word.literal()
                .is_some_and(|text| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic()))
        };
        if self.has_style(Style::Bundled)
            && let Some(bundle) = self.words.pop_front_if(is_bundle)
        {
            for letter in bundle.prefix().chars() {
                // A letter may mean something else without its dash, as in `ps e`.
                let (bare, name) = (format!("~{letter}"), format!("-{letter}"));
                match self.spec_named(&bare).or_else(|| self.spec_named(&name)) {
                    Some(spec) => self.give(&bare, Some(spec), None),
                    None => self.give(&name, None, None),
                }
            }
        }
    }

    /// Whether the word is an option.
    pub(super) fn read_option(&mut self, word: &Arg) -> bool {
        let text = word.prefix();
        if !text.starts_with('-') || word.literal() == Some("-") {
            return self.read_dashless(word);
        }
        let (name, value) = match words::split_once(word, '=') {
            Some((name, value)) => (name, Some(value)),
            None => (text, None),
        };
        let whole = value.is_some() || word.literal().is_some();
        if word.literal().is_some()
            && words::is_number(&text[1..])
            && let Some(spec) = self.spec_named("-NUM")
        {
            self.note_spelling("-NUM");
            self.push(text, spec, vec![word.after(1)]);
        } else if text.starts_with("--") || self.has_style(Style::SingleDash) {
            if whole {
                self.read_long(name, value);
            } else {
                self.give(&word.to_string(), None, None);
            }
        } else if let Some(spec) = self.spec_named(name).filter(|_| whole && name.len() > 2) {
            self.give(name, Some(spec), value);
        } else if let Some(spec) = self.glob_spec(name).filter(|_| whole) {
            self.give(name, Some(spec), value);
        } else {
            self.read_cluster(word);
        }
        true
    }

    /// `-` alone, `+x` and dd's `of=`.
    fn read_dashless(&mut self, word: &Arg) -> bool {
        let found = match word.literal() {
            Some(name) if name.starts_with(['-', '+']) => {
                self.spec_named(name).or_else(|| self.glob_spec(name)).map(|spec| (name, spec, None))
            }
            _ if self.has_style(Style::Keywords) => words::split_once(word, '=')
                .and_then(|(name, value)| Some((name, self.spec_named(name)?, Some(value)))),
            _ => None,
        };
        found.map(|(name, spec, value)| self.give(name, Some(spec), value)).is_some()
    }

    fn read_long(&mut self, name: &str, value: Option<Arg>) {
        let spec = self.long_spec(name);
        let is_boolean =
            self.has_style(Style::Booleans) && spec.is_some_and(|spec| spec.arity() == Arity::Flag);
        let negatable = self.has_style(Style::Negations) && value.is_none();
        let negated = name
            .strip_prefix("--no-")
            .filter(|_| negatable)
            .and_then(|name| self.long_spec(&format!("--{name}")));
        match (spec, value.as_ref().and_then(Arg::literal), negated) {
            (Some(_), Some("true" | "1"), _) if is_boolean => self.give(name, spec, None),
            (Some(spec), Some("false" | "0"), _) if is_boolean => self.negate(&format!("{name}=false"), spec),
            (None, _, Some(positive)) => self.negate(name, positive),
            (Some(_), _, Some(positive)) => {
                self.withdraw(positive);
                self.give(name, spec, None);
            }
            _ => self.give(name, spec.or_else(|| self.glob_spec(name)), value),
        }
    }

    fn negate(&mut self, written: &str, positive: OptionSpec<'a>) {
        self.note_spelling(written);
        self.withdraw(positive);
        let name = format!("--no-{}", positive.canonical().trim_start_matches('-'));
        let spec = self.spec_named(&name).unwrap_or(OptionSpec::new("--no-*"));
        self.push(&name, spec, Vec::new());
    }

    /// Takes back a flag, so that `--dry-run --no-dry-run` is no dry run.
    fn withdraw(&mut self, flag: OptionSpec) {
        if self.options.len() > MAX_WITHDRAWABLE {
            self.understood = false;
            return;
        }
        self.options.retain(|given| given.name != flag.canonical() || !given.values.is_empty());
    }

    fn read_cluster(&mut self, word: &Arg) {
        let text = word.prefix();
        let letters_from = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
        for (at, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            let spec = self.spec_named(&name);
            let end = at + letter.len_utf8();
            let takes_value = spec.is_some_and(|spec| spec.arity() != Arity::Flag);
            let equals = text[end..].starts_with('=');
            if takes_value && !self.has_style(Style::SeparateValues) {
                let drops_equals = self.has_style(Style::ShortEquals) || self.has_style(Style::Booleans);
                let value = word.after(end + usize::from(equals && drops_equals));
                let is_attached = equals || value.literal() != Some("");
                // An unknown value that turns out empty makes the option take the next word.
                self.understood &= !(value.prefix().is_empty() && words::is_free_text(&value));
                return self.give(&name, spec, is_attached.then_some(value));
            }
            if equals {
                return self.read_long(&name, Some(word.after(end + 1)));
            }
            if spec.is_none() && end < letters_from {
                return self.give(&name, None, Some(word.after(end)));
            }
            self.give(&name, spec, None);
        }
        if word.literal().is_none() {
            self.give(&word.to_string(), None, None);
        }
    }

    /// Records an option, with `attached` or else the next words as its values.
    fn give(&mut self, name: &str, spec: Option<OptionSpec<'a>>, attached: Option<Arg>) {
        self.note_spelling(name);
        let mut values = Vec::from_iter(attached);
        let Some(spec) = spec.filter(|spec| spec.arity() != Arity::Flag || values.is_empty()) else {
            self.understood = false;
            self.unknown_option = true;
            // A flag with a value keeps its name and traits: `--force=yes` may well force.
            let name = spec.map_or(name, OptionSpec::canonical).to_owned();
            return self.options.push(Given { name, spec, values });
        };
        match spec.arity() {
            Arity::Flag | Arity::Attached => {}
            Arity::Values(count) => {
                // Programs differ on whether one of their own options can be the value of another.
                let next = self.words.front().filter(|_| values.len() < count).map_or("", Arg::prefix);
                let next = next.split('=').next().filter(|name| name.starts_with("--"));
                self.understood &= next.is_none_or(|name| self.spec_named(name).is_none());
                values.extend(std::iter::from_fn(|| self.words.pop_front()).take(count - values.len()));
                self.understood &= values.len() == count;
            }
            Arity::Many => {
                let is_value = |word: &mut Arg| !word.prefix().starts_with('-') && !word.may_hide_option();
                values.extend(std::iter::from_fn(|| self.words.pop_front_if(is_value)));
            }
            Arity::Command => {
                values.extend(
                    std::iter::from_fn(|| self.words.pop_front())
                        .take_while(|word| word.literal() != Some(";")),
                );
                self.understood &= !values.iter().any(words::is_free_text);
            }
        }
        self.understood &= !values.iter().any(words::splits);
        self.push(name, spec, values);
    }

    fn push(&mut self, written: &str, spec: OptionSpec<'a>, values: Vec<Arg>) {
        self.options_ended |= spec.traits().any(|fact| fact == Trait::Last);
        let name = if spec.canonical().contains('*') { written } else { spec.canonical() };
        match spec.expansion() {
            Some(options) => options.for_each(|option| self.imply(option, &values)),
            None => self.options.push(Given { name: name.to_owned(), spec: Some(spec), values }),
        }
    }

    /// Adds `--name` or `--name=value` as if it were written. Without a value it takes `values`.
    pub fn imply(&mut self, option: &str, values: &[Arg]) {
        let (name, value) =
            option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let spec = self.spec_named(name);
        let values = match value {
            Some(value) => vec![value.into()],
            None if spec.is_some_and(|spec| spec.arity() != Arity::Flag) => values.to_vec(),
            None => Vec::new(),
        };
        self.options.push(Given { name: spec.map_or(name, OptionSpec::canonical).to_owned(), spec, values });
    }
}
