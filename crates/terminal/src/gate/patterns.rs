//! The configuration's patterns, as something to match with.

use sayso_policy::regex::{Match, Regex};
use sayso_policy::{DefectKind, Pattern, Verdict, defect, tools};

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
            let regex = Regex::new(&format!("^(?:{})", source.collect::<Vec<_>>().join(r"\\")), flags);
            match regex.error() {
                Some(cause) => {
                    Err(format!("{key}: `{}` is not a regular expression: {cause}", entry.pattern))
                }
                None => Ok((regex, entry.clone())),
            }
        };
        list.iter().filter(|entry| entry.is_regex).map(compile).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text that the first entry to match takes in.
    pub fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.0.iter().find_map(|(regex, _)| Some(&text[..regex.end_of_match(text).ok()??]))
    }

    /// The first entry that matches, or takes too long to tell.
    pub fn may_match(&self, text: &str) -> Option<&CommandPattern> {
        self.0.iter().find(|(regex, _)| regex.test(text) != Match::No).map(|(_, entry)| entry)
    }
}

pub fn plain(list: &[CommandPattern]) -> impl Iterator<Item = &CommandPattern> {
    list.iter().filter(|entry| !entry.is_regex)
}

/// The rule for these words and any after them.
pub fn prefix_rule(words: &str) -> String {
    Pattern::spell("Bash", &format!("{} *", words.trim()))
}

/// Refuses a plain entry of `blocked_commands` that no command starts with.
pub fn ensure_blocks(pattern: &str) -> Result<(), String> {
    let pattern = pattern.trim();
    let why = if pattern.split_once('(').is_some_and(|(tool, _)| tools::KNOWN.contains(&tool)) {
        "it is a rule for Claude Code's settings; write only the command's first words".to_owned()
    } else if pattern.ends_with(":*") {
        "write it without `:*`; any words may follow as it is".to_owned()
    } else if pattern.starts_with(['-', '|', '&', ';']) {
        "it is matched from a command's start; put the program's name first".to_owned()
    } else if pattern.starts_with(".*") || pattern.ends_with('$') || pattern.contains(r"\b") {
        "it is a regular expression; add `is_regex: true`".to_owned()
    } else {
        match defect(&prefix_rule(pattern), Verdict::Deny)
            .filter(|defect| defect.kind != DefectKind::Fragment)
        {
            Some(defect) => defect.why,
            None => return Ok(()),
        }
    };
    Err(format!("blocked_commands: `{pattern}` would block nothing: {why}"))
}

#[cfg(test)]
mod tests {
    use super::ensure_blocks;

    #[test]
    fn an_entry_that_blocks_nothing_is_refused() {
        for idle in
            ["Bash(git push *)", "git push:*", "--force", "| sh", r"^rm\s+-rf", ".*secret", "git (push|pull)"]
        {
            assert!(ensure_blocks(idle).is_err(), "{idle}");
        }
        for working in [
            "git push --force",
            "rm -rf /*",
            ":(){",
            "mkfs.*",
            "> /dev/sda",
            "npm run db:reset",
            "while true",
        ] {
            assert_eq!(ensure_blocks(working), Ok(()));
        }
    }
}
