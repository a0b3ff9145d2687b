//! What a command does that can't be undone, from the patterns in `catalog/acts`.

use std::collections::HashMap;
use std::rc::Rc;

use sayso_shell::Arg;

use crate::{CodeSource, Effect, Invocation, generic};
use sayso_shell::stars_match;

/// It is searched as it is written, so that nothing is decoded for a program that it does not name.
static PATTERNS: &str = concat!(
    include_str!("../catalog/acts/code.txt"),
    include_str!("../catalog/acts/data.txt"),
    include_str!("../catalog/acts/files.txt"),
    include_str!("../catalog/acts/infrastructure.txt"),
    include_str!("../catalog/acts/publishing.txt"),
    include_str!("../catalog/acts/secrets.txt"),
    include_str!("../catalog/acts/system.txt"),
);

/// With one of these, a program only says what it would do.
const REHEARSALS: &str = "--help|-help|--version|--dry-run|-dry-run|--dryrun|--dryRun|--what-if|--pretend|--simulate|--generate-cli-skeleton";
/// No pattern looks further.
const MAX_WORDS: usize = 64;

/// See `catalog/acts/README.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActKind {
    Data,
    Infrastructure,
    Publishing,
    RemoteCode,
    System,
    Discards,
    Secret,
    Environment,
    Conceals,
    Shows,
    Sends,
    Downloads,
    Queries,
    Overwrites,
    Copies,
    Permissions,
    Harmless,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Act {
    pub kind: ActKind,
    /// Such as "drops or empties a database".
    pub does: &'static str,
}

/// Remembers each program's lines, for a script of many commands.
#[derive(Default)]
pub struct Acts {
    lines: HashMap<String, Rc<[(Act, &'static str)]>>,
}

impl Acts {
    /// What the command does itself, and what the script that it hands to an interpreter does.
    pub fn of(&mut self, argv: &[Arg], invocation: &Invocation) -> Vec<Act> {
        let mut acts = self.of_program(argv.get(1..).unwrap_or_default(), invocation);
        for effect in &invocation.effects {
            if let Effect::Code(code) = effect
                && let CodeSource::File(Arg::Literal(file)) = &code.source
            {
                let name = file.rsplit('/').next().unwrap_or_default();
                acts.extend(self.of_program(&code.args, &generic::describe(name, &code.args)));
            }
        }
        acts
    }

    fn of_program(&mut self, args: &[Arg], invocation: &Invocation) -> Vec<Act> {
        let name = invocation.program.to_ascii_lowercase();
        let family = name.split_once('.').map(|(start, _)| format!("{start}.*"));
        let own: Vec<_> = [name]
            .into_iter()
            .filter(|name| !name.is_empty())
            .chain(family)
            .map(|name| self.lines_of(name))
            .collect();
        if invocation.known && own.iter().all(|lines| lines.is_empty()) {
            return Vec::new();
        }
        let command = Command::new(args, invocation);
        let mut acts: Vec<Act> = own.iter().flat_map(|lines| command.acts_among(lines)).collect();
        if acts.is_empty() && !invocation.known && !command.words.is_empty() {
            acts.extend(command.acts_among(&self.lines_of("?".into())));
        }
        if !acts.is_empty()
            && (command.only_rehearses() || acts.iter().any(|act| act.kind == ActKind::Harmless))
        {
            acts = vec![Act { kind: ActKind::Harmless, does: "" }];
        }
        acts
    }

    fn lines_of(&mut self, name: String) -> Rc<[(Act, &'static str)]> {
        self.lines.entry(name).or_insert_with_key(|name| lines_naming(name).collect()).clone()
    }
}

/// The lines that have this program in their first word, without that word.
fn lines_naming(name: &str) -> impl Iterator<Item = (Act, &'static str)> {
    let bytes = PATTERNS.as_bytes();
    let is_whole = move |&at: &usize| {
        let is_among = |place: Option<&u8>, marks: &[u8]| place.is_some_and(|byte| marks.contains(byte));
        is_among(bytes[..at].last(), b"\n|") && is_among(bytes.get(at + name.len()), b"\n| ")
    };
    memchr::memmem::find_iter(bytes, name).filter(is_whole).filter_map(|at| {
        let start = PATTERNS[..at].rfind('\n')? + 1;
        if PATTERNS[start..at].contains(' ') {
            return None;
        }
        let line = PATTERNS[start..].lines().next()?;
        let heading = PATTERNS[memchr::memmem::rfind(&bytes[..at], b"\n[")? + 1..].lines().next()?;
        Some((act_of(heading)?, line.split_once(' ').map_or("", |(_, rest)| rest)))
    })
}

fn act_of(heading: &'static str) -> Option<Act> {
    let (kind, does) = heading.strip_prefix('[')?.split_once(']')?;
    let kind = match kind {
        "data" => ActKind::Data,
        "infrastructure" => ActKind::Infrastructure,
        "publishing" => ActKind::Publishing,
        "remote-code" => ActKind::RemoteCode,
        "system" => ActKind::System,
        "discards" => ActKind::Discards,
        "secret" => ActKind::Secret,
        "environment" => ActKind::Environment,
        "conceals" => ActKind::Conceals,
        "shows" => ActKind::Shows,
        "sends" => ActKind::Sends,
        "downloads" => ActKind::Downloads,
        "queries" => ActKind::Queries,
        "overwrites" => ActKind::Overwrites,
        "copies" => ActKind::Copies,
        "permissions" => ActKind::Permissions,
        "harmless" => ActKind::Harmless,
        _ => return None,
    };
    Some(Act { kind, does: does.trim() })
}

struct Command<'c> {
    invocation: &'c Invocation,
    /// As typed.
    args: Vec<String>,
    /// The subcommands and operands in lower case, each with whether it may be the value of an unknown option.
    words: Vec<(String, bool)>,
}

impl<'c> Command<'c> {
    fn new(args: &[Arg], invocation: &'c Invocation) -> Self {
        let args: Vec<String> = args.iter().map(Arg::to_string).collect();
        let is_bare_option = |arg: &str| arg.starts_with('-') && arg != "--" && !arg.contains('=');
        let may_be_value = |word: &str| {
            !invocation.understood && args.windows(2).any(|pair| pair[1] == word && is_bare_option(&pair[0]))
        };
        let words =
            invocation.subcommands.iter().cloned().chain(invocation.operands.iter().map(Arg::to_string));
        let words = words.take(MAX_WORDS).map(|word| (word.to_lowercase(), may_be_value(&word))).collect();
        Self { invocation, args, words }
    }

    fn acts_among(&self, lines: &[(Act, &str)]) -> impl Iterator<Item = Act> {
        lines.iter().filter(|(_, line)| self.fits(line)).map(|(act, _)| *act)
    }

    fn only_rehearses(&self) -> bool {
        let is_switched_off = |name| self.has(name, Some("none")) || self.has(name, Some("false"));
        let asks_for_help = self.args.last().is_some_and(|last| last == "-h" && !self.words.is_empty())
            || self.words.first().is_some_and(|(word, _)| word == "help")
            || self.invocation.program == "aws" && self.args.last().is_some_and(|last| last == "help");
        // `helm install --version 2` installs.
        let counts = |name: &&str| *name != "--version" || self.args.len() == 1;
        asks_for_help
            || REHEARSALS.split('|').filter(counts).any(|name| self.has(name, None) && !is_switched_off(name))
    }

    fn fits(&self, line: &str) -> bool {
        let (conditions, words): (Vec<&str>, Vec<&str>) =
            line.split_ascii_whitespace().partition(|item| item.starts_with(['-', '~', '#', '!']));
        starts_with(&self.words, &words) && conditions.iter().all(|condition| self.meets(condition))
    }

    fn meets(&self, condition: &str) -> bool {
        match condition.split_at(1) {
            ("!", opposite) => !self.meets(opposite),
            ("~", globs) => self.args.iter().any(|arg| is_any_of(globs, &arg.to_lowercase())),
            ("#", count) => count.parse().is_ok_and(|count: usize| self.words.len() >= count),
            _ => condition.split('|').any(|option| match option.split_once('=') {
                Some((name, value)) => self.has(name, Some(value)),
                None => self.has(option, None),
            }),
        }
    }

    /// By the catalog's name for the option, or as it is typed.
    fn has(&self, name: &str, glob: Option<&str>) -> bool {
        let fits = |value: Option<&str>| {
            glob.is_none_or(|glob| value.is_some_and(|value| stars_match(glob, &value.to_lowercase())))
        };
        let mut options = self.invocation.options.iter().filter(|option| option.name == name);
        let is_value = |arg: &str| {
            self.invocation
                .options
                .iter()
                .any(|option| option.value.as_ref().and_then(Arg::literal) == Some(arg))
        };
        let is_typed = |(place, arg): (usize, &String)| match arg.strip_prefix(name) {
            Some("") => !is_value(arg) && fits(self.args.get(place + 1).map(String::as_str)),
            Some(rest) => rest.starts_with('=') && fits(Some(&rest[1..])),
            None => false,
        };
        options.any(|option| fits(option.value.as_ref().map(Arg::prefix)))
            || self.args.iter().take_while(|arg| *arg != "--").enumerate().any(is_typed)
    }
}

fn is_any_of(globs: &str, word: &str) -> bool {
    globs.split('|').any(|glob| stars_match(glob, word))
}

fn starts_with(words: &[(String, bool)], pattern: &[&str]) -> bool {
    match (pattern, words) {
        ([], _) | (["$"], []) => true,
        (["..", rest @ ..], _) => (0..words.len()).any(|skipped| starts_with(&words[skipped..], rest)),
        (_, []) => false,
        ([globs, rest @ ..], [(word, may_be_value), later @ ..]) => {
            is_any_of(globs, word) && starts_with(later, rest) || *may_be_value && starts_with(later, pattern)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Catalog;

    fn patterns() -> impl Iterator<Item = &'static str> {
        PATTERNS.lines().filter(|line| !line.is_empty() && !line.starts_with(['#', '[']))
    }

    #[test]
    fn every_heading_has_a_kind() {
        for heading in PATTERNS.lines().filter(|line| line.starts_with('[')) {
            assert!(act_of(heading).is_some(), "{heading}");
        }
    }

    #[test]
    fn words_are_in_lower_case() {
        for line in patterns() {
            let mut globs = line.split(' ').filter(|item| !item.trim_start_matches('!').starts_with('-'));
            assert!(globs.all(|item| item == item.to_lowercase()), "{line}");
        }
    }

    #[test]
    fn each_line_names_some_program_as_the_catalog_does() {
        let catalog = Catalog::builtin();
        for line in patterns() {
            let mut names = line.split(' ').next().unwrap().split('|');
            assert!(names.any(|name| catalog.program_of(name) == name), "{line}");
        }
    }
}
