//! What `cargo xtask verify` has to try for one entry.

use std::collections::BTreeSet;

use crate::Catalog;
use crate::extensions::sample;
use crate::scan;
use crate::schema::{Arity, OptionSpec, Style, Trait, fingerprint};

#[derive(Clone, Debug)]
pub struct Checklist {
    pub fingerprint: u64,
    /// It only stands for other words, and has no options of its own.
    pub is_alias: bool,
    pub spellings: Vec<Spelling>,
}

/// One way to write an option. `-NUM` stands for `-5`, and `~x` for a letter in a first word without a dash.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub name: String,
    pub canonical: String,
    pub arity: Arity,
    /// Alone, it only prints, as `--version` does.
    pub informs: bool,
    /// A word that suits the role of each value.
    pub samples: Vec<&'static str>,
}

impl Catalog {
    /// `None` if the command, such as `git log`, has no entry.
    pub fn checklist(&self, command: &str) -> Option<Checklist> {
        let is_alias = !self.record(command)?.means.is_empty();
        let fingerprint = fingerprint(command, |key| self.record(key));
        let mut words = command.split(' ');
        let scan = scan::scan(self, words.next()?, &words.map(Into::into).collect::<Vec<_>>(), false);

        let specs: Vec<OptionSpec> = scan.specs().filter(|_| !is_alias).collect();
        let mut spellings = Vec::new();
        let mut add = |name: String, spec: OptionSpec| {
            let count = if let Arity::Values(count) = spec.arity() { count } else { 1 };
            let samples = (0..count).map(|place| sample(spec.role(place))).collect();
            spellings.push(Spelling {
                name,
                canonical: spec.canonical().to_owned(),
                arity: spec.arity(),
                informs: spec.traits().any(|fact| fact == Trait::Info),
                samples,
            });
        };
        let names = || specs.iter().flat_map(|&spec| spec.names().map(move |name| (name, spec)));
        names().for_each(|(name, spec)| add(name.to_owned(), spec));
        for (name, spec) in names() {
            match name.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
                Some(letter) if scan.has_style(Style::Bundled) && letter.len() == 1 => {
                    add(format!("~{letter}"), spec);
                }
                Some(word) if scan.has_style(Style::SingleDash) && word.len() > 1 => {
                    add(format!("--{word}"), spec);
                }
                _ => {}
            }
        }
        // The first of a name wins. A pattern stands for options that nobody has listed.
        let mut seen: BTreeSet<String> =
            OptionSpec::all(scan.record().bsd).flat_map(OptionSpec::names).map(str::to_owned).collect();
        spellings.retain(|spelling| !spelling.name.contains('*') && seen.insert(spelling.name.clone()));
        Some(Checklist { fingerprint, is_alias, spellings })
    }
}
