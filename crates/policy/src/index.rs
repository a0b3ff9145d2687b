//! Finds the few rules that a question can be about.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Rule, SettingsFile, Specifier, Verdict, tools};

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
    Parameter(&'a str),
}

/// Keys are hashes, so a shelf can hold strangers: whoever looks still checks each rule.
#[derive(Clone, Debug)]
pub(crate) struct Index(Vec<Entry>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    key: u64,
    pub file: u32,
    pub rule: u32,
}

impl Index {
    pub fn new(files: &[SettingsFile]) -> Self {
        let mut entries = Vec::with_capacity(files.iter().map(|file| 2 * file.rules.len()).sum());
        for (file, settings) in (0..).zip(files) {
            for (rule, written) in (0..).zip(&settings.rules) {
                entries.extend(shelves(written).map(|shelf| Entry {
                    key: key(written.verdict, shelf),
                    file,
                    rule,
                }));
            }
        }
        entries.sort_unstable();
        Self(entries)
    }

    /// In the order of the files and of the rules in them.
    pub fn get(&self, verdict: Verdict, shelf: Shelf) -> &[Entry] {
        let key = key(verdict, shelf);
        let from = &self.0[self.0.partition_point(|entry| entry.key < key)..];
        &from[..from.partition_point(|entry| entry.key == key)]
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
        (rule.verdict.restricts() && rule.pattern.parameter().is_some()).then_some(Shelf::Parameter(tool));
    [Some(Shelf::Tool(tool)), narrow, parameter].into_iter().flatten()
}

fn key(verdict: Verdict, shelf: Shelf) -> u64 {
    let mut hasher = DefaultHasher::new();
    (verdict, shelf).hash(&mut hasher);
    hasher.finish()
}
