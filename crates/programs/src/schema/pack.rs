//! Catalog files as one text and a sorted index into it. It holds no pointer, so the loader has
//! nothing to relocate, and only the pages of the commands that are looked up are read.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::entry::{Entry, Sets};
use super::{LedgerLine, Record, fingerprint};

const MAX_NAMES_PER_KEY: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Pack {
    pub text: Cow<'static, str>,
    /// Start and end of the key, then of the record, in the order of the keys.
    pub index: Cow<'static, [[u32; 4]]>,
}

impl Pack {
    /// Every key from this one on, with its packed record.
    fn from(&self, key: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let slice = |start: u32, end: u32| &self.text[start as usize..end as usize];
        // Keys differ early, where a loop is quicker than a call of `memcmp`.
        let bytes = self.text.as_bytes();
        let is_before = |row: &[u32; 4]| bytes[row[0] as usize..row[1] as usize].iter().lt(key.as_bytes());
        let first = self.index.partition_point(is_before);
        self.index[first..].iter().map(move |row| (slice(row[0], row[1]), slice(row[2], row[3])))
    }

    pub fn get(&self, key: &str) -> Option<Record<'_>> {
        self.from(key).next().filter(|(found, _)| *found == key).map(|(_, record)| Record::decode(record))
    }

    /// What follows `prefix` in each key that starts with it.
    pub fn keys_after<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a str> {
        self.from(prefix).map_while(move |(key, _)| key.strip_prefix(prefix))
    }
}

/// Why a catalog file can't be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryError {
    pub line: usize,
    pub message: String,
}

impl fmt::Display for EntryError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for EntryError {}

#[derive(Default)]
pub struct Packer {
    records: BTreeMap<String, String>,
}

impl Packer {
    pub fn add_file(&mut self, text: &str) -> Result<(), EntryError> {
        self.add_table(text, None)
    }

    /// Adds the entries of a file, or those under one of its tables.
    pub fn add_table(&mut self, text: &str, under: Option<&str>) -> Result<(), EntryError> {
        let fail = |offset: usize, message: String| EntryError {
            line: text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1,
            message,
        };
        let malformed = |error: toml::de::Error| {
            fail(error.span().map_or(0, |span| span.start), error.message().to_owned())
        };

        let mut table = DeTable::parse(text).map_err(malformed)?.into_inner();
        if let Some(name) = under {
            table = match table.remove(name).map(|value| (value.span(), value.into_inner())) {
                Some((_, DeValue::Table(inner))) => inner,
                Some((span, _)) => return Err(fail(span.start, format!("`{name}` must be a table"))),
                None => return Ok(()),
            };
        }
        table.remove("examples");
        let sets: Sets = table.remove("sets").map(read).transpose().map_err(malformed)?.unwrap_or_default();
        for (key, value) in table {
            let entry: Entry = read(value).map_err(malformed)?;
            self.add_entry(key.get_ref(), &entry, &sets)
                .map_err(|message| fail(key.span().start, format!("{}: {message}", key.get_ref())))?;
        }
        Ok(())
    }

    fn add_entry(&mut self, key: &str, entry: &Entry, sets: &Sets) -> Result<(), String> {
        let record = entry.encode(sets)?;
        for key in spell_out(key)? {
            for alias in entry.aliases.split_ascii_whitespace() {
                self.add_alias(&key, alias)?;
            }
            for (class, names) in &entry.subcommands {
                let record = Entry::of_class(class).encode(sets)?;
                for names in names.split_ascii_whitespace() {
                    let mut names = names.rsplit('|');
                    let child = format!("{key} {}", names.next().unwrap_or_default());
                    names.try_for_each(|alias| self.add_alias(&child, alias))?;
                    self.insert(child, record.clone())?;
                }
            }
            self.insert(key, record.clone())?;
        }
        Ok(())
    }

    /// An alias stands beside its entry or, when it starts with `/`, on that path from the program.
    fn add_alias(&mut self, key: &str, alias: &str) -> Result<(), String> {
        let name = match (key.split_once(' '), key.rsplit_once(' ')) {
            (Some((program, _)), _) if alias.starts_with('/') => {
                format!("{program}{}", alias.replace('/', " "))
            }
            (_, Some((parent, _))) => format!("{parent} {alias}"),
            _ => alias.to_owned(),
        };
        self.insert(name, Record { means: key, ..Record::default() }.encode())
    }

    fn insert(&mut self, key: String, record: String) -> Result<(), String> {
        if self.records.contains_key(&key) {
            return Err(format!("`{key}` is described twice"));
        }
        self.records.insert(key, record);
        Ok(())
    }

    /// Marks what the ledger lists as verified, unless its entry has changed since.
    #[allow(dead_code, reason = "only the build script has a ledger")]
    pub fn add_ledger(&mut self, text: &str) {
        for LedgerLine { command, fingerprint: checked, spellings } in LedgerLine::all(text) {
            let record = |key: &str| self.records.get(key).map(|text| Record::decode(text));
            let marked = Record { verified: spellings, ..record(command).unwrap_or_default() }.encode();
            if fingerprint(command, record) == checked && self.records.contains_key(command) {
                self.records.insert(command.to_owned(), marked);
            }
        }
    }

    /// Marks every entry as verified, on its author's word.
    pub fn trust_all(&mut self) {
        for text in self.records.values_mut() {
            *text = Record { verified: "*", ..Record::decode(text) }.encode();
        }
    }

    pub fn finish(self) -> Pack {
        // The keys lie together, so that a search touches few pages.
        let mut text: String = self.records.keys().map(String::as_str).collect();
        let mut placed = HashMap::new();
        let mut key_start = 0;
        let mut index = Vec::new();
        for (key, record) in &self.records {
            let start = *placed.entry(record).or_insert_with(|| {
                text += record;
                text.len() - record.len()
            });
            index.push([key_start, key_start + key.len(), start, start + record.len()].map(|at| at as u32));
            key_start += key.len();
        }
        Pack { text: text.into(), index: index.into() }
    }
}

fn read<'a, T: Deserialize<'a>>(value: Spanned<DeValue<'a>>) -> Result<T, toml::de::Error> {
    T::deserialize(ValueDeserializer::from(value))
}

/// `a b|c` is `a b` and `a c`.
fn spell_out(key: &str) -> Result<Vec<String>, String> {
    let mut keys = vec![String::new()];
    for word in key.split_ascii_whitespace() {
        keys = keys
            .iter()
            .flat_map(|key| word.split('|').map(move |name| format!("{key} {name}").trim_start().to_owned()))
            .collect();
        if keys.len() > MAX_NAMES_PER_KEY {
            return Err(format!("it names more than {MAX_NAMES_PER_KEY} commands"));
        }
    }
    Ok(keys)
}
