//! Finds the few rules that a question can be about.

use std::hash::{BuildHasher, BuildHasherDefault, Hash};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use crate::sieve::{LONG_SHELF, LazySieve};
use crate::{Rule, Segment, Specifier, Verdict, tools};

#[derive(Clone, Copy, Hash)]
pub(crate) enum Shelf<'a> {
    /// Every rule with this name.
    Tool(&'a str),
    /// Those without a specifier.
    WholeTool(&'a str),
    /// Those without a specifier whose name stands for several tools.
    SeveralTools,
    /// `Bash` rules by the first word of the commands that they match, if that is fixed.
    Command(Option<&'a str>),
    /// By tool and by the hash of the parameter's name: see [`Shelf::parameter`].
    Parameter(&'a str, u64),
}

impl<'a> Shelf<'a> {
    pub fn parameter(tool: &'a str, name: &str) -> Self {
        Self::Parameter(tool, name.bytes().fold(0, |sum, byte| hash((sum, byte.to_ascii_lowercase()))))
    }
}

/// Keys are hashes, so a shelf can hold strangers: whoever looks still checks each rule.
#[derive(Clone, Debug)]
pub struct Index {
    entries: Vec<Entry>,
    shelves: FxHashMap<u64, Range<usize>>,
    /// For the long shelves.
    sieves: FxHashMap<u64, Arc<LazySieve>>,
}

/// The entries of a shelf, or those of them that a sieve has let through.
#[derive(Clone)]
pub(crate) struct Entries<'i> {
    shelf: &'i [Entry],
    sifted: Option<Arc<[u32]>>,
    left: Range<usize>,
}

impl<'i> Iterator for Entries<'i> {
    type Item = &'i Entry;

    fn next(&mut self) -> Option<&'i Entry> {
        let at = self.left.next()?;
        self.shelf.get(self.sifted.as_ref().map_or(at, |sifted| sifted[at] as usize))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl ExactSizeIterator for Entries<'_> {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    key: u64,
    pub list: u32,
    pub rule: u32,
    /// What a path or a command must hold for the rule to match.
    pub needs: Words,
}

/// A set of words as a Bloom filter, to pass over most of a long shelf without reading its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Words(u64);

impl Words {
    pub const ALL: Self = Self(u64::MAX);

    pub fn of<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        let bits = |hash: u64| 1 << (hash >> 58) | 1 << (hash >> 52 & 63);
        Self(words.into_iter().fold(0, |set, word| set | bits(hash(word))))
    }

    /// A command's first few words. More would only fill the set.
    pub fn of_command(text: &str) -> Self {
        Self::of(text.split([' ', '\t']).filter(|word| !word.is_empty()).take(5).skip(1))
    }

    pub fn may_be_among(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    fn needed_by(rule: &Rule) -> Self {
        match &rule.pattern.specifier {
            Specifier::Command(command) => Self::of_command(command.whole_words()),
            Specifier::Path(path) => Self::of(path.segments.iter().filter_map(|segment| match segment {
                Segment::Name(name) if name.is_ascii() && !name.contains(['*', '?', '[', '\\']) => {
                    Some(name.as_str())
                }
                _ => None,
            })),
            _ => Self(0),
        }
    }
}

impl Index {
    pub fn new<'r>(lists: impl IntoIterator<Item = &'r [Rule]>) -> Self {
        let mut entries = Vec::new();
        for (list, rules) in (0..).zip(lists) {
            entries.reserve(2 * rules.len());
            for (rule, written) in (0..).zip(rules) {
                let needs = Words::needed_by(written);
                entries.extend(shelves(written).map(|shelf| Entry {
                    key: hash((written.verdict, shelf)),
                    needs,
                    list,
                    rule,
                }));
            }
        }
        entries.sort_unstable();
        let mut shelves = FxHashMap::<u64, Range<usize>>::default();
        for (at, entry) in entries.iter().enumerate() {
            shelves.entry(entry.key).or_insert(at..at).end += 1;
        }
        let long = shelves.iter().filter(|(_, range)| range.len() >= LONG_SHELF);
        Self { sieves: long.map(|(&key, _)| (key, Arc::default())).collect(), entries, shelves }
    }

    /// In the order of the lists and of the rules in them. Rules that can't match `text` may be left out.
    pub(crate) fn get<'r>(
        &self,
        verdict: Verdict,
        shelf: Shelf,
        text: Option<&str>,
        rule_at: impl Fn(&Entry) -> Option<&'r Rule>,
    ) -> Entries<'_> {
        let key = hash((verdict, shelf));
        let shelf = self.shelves.get(&key).map_or(&[][..], |range| &self.entries[range.clone()]);
        let sifted = text.and_then(|text| self.sieves.get(&key)?.sift(text, shelf.iter().map(rule_at)));
        Entries { shelf, left: 0..sifted.as_ref().map_or(shelf.len(), |sifted| sifted.len()), sifted }
    }
}

fn shelves(rule: &Rule) -> impl Iterator<Item = Shelf<'_>> {
    let tool = rule.pattern.tool.as_str();
    let is_several = || tool.contains('*') || matches!(tools::mcp_parts(tool), Some((_, None)));
    let narrow = match &rule.pattern.specifier {
        Specifier::Any if is_several() => Some(Shelf::SeveralTools),
        Specifier::Any => Some(Shelf::WholeTool(tool)),
        Specifier::Command(command) if tool == "Bash" => Some(Shelf::Command(command.first_word())),
        _ => None,
    };
    let parameter =
        rule.verdict.restricts().then(|| Some(Shelf::parameter(tool, rule.pattern.parameter()?.0))).flatten();
    [Some(Shelf::Tool(tool)), narrow, parameter].into_iter().flatten()
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<FxHasher>::default().hash_one(value)
}
