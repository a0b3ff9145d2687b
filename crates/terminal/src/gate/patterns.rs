//! The configuration's patterns, as something to match with.

use regress::Regex;
use sayso_policy::Pattern;

use crate::config::CommandPattern;

/// The regular expressions of a list. They match at the start of a text.
pub struct Expressions(Vec<(Regex, CommandPattern)>);

impl Expressions {
    pub fn of(list: &[CommandPattern], key: &str) -> Result<Self, String> {
        if list.iter().any(|entry| entry.pattern.trim().is_empty()) {
            return Err(format!("{key}: a pattern is empty"));
        }
        let compile = |entry: &CommandPattern| {
            let (flags, source) =
                entry.pattern.strip_prefix("(?i)").map_or(("", &*entry.pattern), |rest| ("i", rest));
            // JavaScript would take Python's anchors for letters, and the pattern would never match.
            let source = source.split(r"\\").map(|part| part.replace(r"\A", "^").replace(r"\Z", "$"));
            match Regex::with_flags(&format!("^(?:{})", source.collect::<Vec<_>>().join(r"\\")), flags) {
                Ok(regex) => Ok((regex, entry.clone())),
                Err(cause) => Err(format!("{key}: `{}` is not a regular expression: {cause}", entry.pattern)),
            }
        };
        list.iter().filter(|entry| entry.is_regex).map(compile).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first entry that matches, with the text that it takes in.
    pub fn find<'t>(&self, text: &'t str) -> Option<(&CommandPattern, &'t str)> {
        self.0.iter().find_map(|(regex, entry)| Some((entry, &text[regex.find(text)?.range])))
    }
}

pub fn plain(list: &[CommandPattern]) -> impl Iterator<Item = &CommandPattern> {
    list.iter().filter(|entry| !entry.is_regex)
}

/// The rule for these words and any after them.
pub fn prefix_rule(words: &str) -> String {
    Pattern::spell("Bash", &format!("{} *", words.trim()))
}
