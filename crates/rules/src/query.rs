//! Which rules match a tool, a command, a path, a domain or a parameter.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::index::{Entries, Entry, Shelf, Words};
use crate::pattern::{Target, first_word, relative_names, squeeze};
use crate::regex::RegexRule;
use crate::{
    Anchor, Anchors, PathPattern, Rule, RuleBook, Scope, Segment, Selection, Specifier, Verdict, paths,
};

/// Up to so many rules are tried sooner than sifted.
const SHORT_SHELF: usize = 8;

/// The two kinds of path rule that the host consults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Read,
    Edit,
}

impl Access {
    pub fn tool(self) -> &'static str {
        match self {
            Self::Read => "Read",
            Self::Edit => "Edit",
        }
    }
}

/// What a question about a path is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Itself,
    Below,
}

fn spelled(path: &Path, composes: bool) -> Cow<'_, str> {
    let text = paths::rule_spelling(path);
    if composes && !text.is_ascii() { paths::composed(&text).into_owned().into() } else { text }
}

/// A selection of a book's rules.
///
/// Each question tests the match first and the rule's standing after, so trust is looked up late.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'p> {
    book: &'p dyn RuleBook,
    selection: Selection,
}

impl<'p> Rules<'p> {
    pub fn new(book: &'p dyn RuleBook, selection: Selection) -> Self {
        Self { book, selection }
    }

    pub fn anchors(self) -> &'p dyn Anchors {
        self.book.anchors()
    }

    pub fn counts(self, rule: &Rule) -> bool {
        self.book.counts(rule, self.selection)
    }

    pub fn iter(self) -> impl Iterator<Item = &'p Rule> {
        (0..).map_while(move |number| self.book.list(number)).flatten().filter(move |rule| self.counts(rule))
    }

    /// The deny rules among the regex rules, then the ask rules.
    pub fn restricting_regexes(self) -> impl Iterator<Item = &'p RegexRule> {
        [Verdict::Deny, Verdict::Ask].into_iter().flat_map(move |verdict| self.book.regex_list(verdict))
    }

    /// The first allow rule among the regex rules that counts and `matches`.
    pub fn allowing_regex(self, matches: impl Fn(&RegexRule) -> bool) -> Option<&'p RegexRule> {
        let mut rules = self.book.regex_list(Verdict::Allow).into_iter();
        rules.find(|rule| matches(rule) && self.book.may_grant(rule.source.scope))
    }

    /// The rules written for exactly this tool, with a specifier or without.
    pub fn for_tool(self, verdict: Verdict, tool: &str) -> impl Iterator<Item = &'p Rule> {
        self.select(verdict, Shelf::Tool(tool), None, move |rule| rule.pattern.tool == tool)
    }

    /// The rules for every use of a tool: its name, `Tool(*)`, its MCP server, or a name with stars.
    pub fn whole_tool(self, verdict: Verdict, tool: &str) -> impl Iterator<Item = &'p Rule> {
        [Shelf::WholeTool(tool), Shelf::SeveralTools].into_iter().flat_map(move |shelf| {
            self.select(verdict, shelf, Some(tool), move |rule| {
                rule.pattern.specifier == Specifier::Any && rule.pattern.names_tool(tool)
            })
        })
    }

    /// The `Bash(…)` rules that match the text of one command.
    pub fn command(self, verdict: Verdict, command: &str) -> impl Iterator<Item = &'p Rule> {
        let mut squeezed = None;
        self.commands_within(verdict, first_word(command), Some(command)).filter(move |rule| {
            let squeezed = squeezed.get_or_insert_with(|| squeeze(command));
            rule.pattern.command().is_some_and(|pattern| pattern.matches_squeezed(command, squeezed))
                && self.counts(rule)
        })
    }

    /// The `Bash(…)` rules that start with `word`, then those whose first word has a star.
    /// Check [`Self::counts`] on the one that matches.
    pub fn command_candidates(
        self,
        verdict: Verdict,
        word: &str,
    ) -> impl Iterator<Item = &'p Rule> + use<'p> {
        self.commands_within(verdict, word, None)
    }

    fn commands_within(
        self,
        verdict: Verdict,
        first: &str,
        command: Option<&str>,
    ) -> impl Iterator<Item = &'p Rule> + use<'p> {
        let [fixed, starred] =
            [Some(first), None].map(|word| self.shelf(verdict, Shelf::Command(word), command));
        let is_long = fixed.len() + starred.len() > SHORT_SHELF;
        let words = command.filter(|_| is_long).map_or(Words::ALL, Words::of_command);
        self.read(verdict, fixed.chain(starred), words).filter(|rule| rule.pattern.tool == "Bash")
    }

    /// The `WebFetch(domain:…)` rules that match a name from [`crate::host_of`].
    pub fn domain(self, verdict: Verdict, host: &str) -> impl Iterator<Item = &'p Rule> {
        self.select(verdict, Shelf::Tool("WebFetch"), Some(host), move |rule| {
            rule.pattern.domain().is_some_and(|domain| domain.matches(host))
        })
    }

    /// The deny or ask rules `Tool(name:value)` that match a tool's input.
    pub fn parameter(
        self,
        verdict: Verdict,
        tool: &str,
        input: &Map<String, Value>,
    ) -> impl Iterator<Item = &'p Rule> {
        input.keys().flat_map(move |name| {
            self.select(verdict, Shelf::parameter(tool, name), None, move |rule| {
                rule.pattern.tool == tool && rule.pattern.matches_parameter(input)
            })
        })
    }

    /// The first `Read(…)` or `Edit(…)` rule that takes in `path`, after negations.
    ///
    /// `path` is absolute and normalized; links are the caller's to follow. Relative patterns start at `cwd`.
    pub fn path(self, verdict: Verdict, access: Access, path: &Path, cwd: &Path) -> Option<&'p Rule> {
        let find = |path: &Path| {
            self.find_path(verdict, access, path, cwd, Extent::Itself, |pattern, names, negations| {
                let mut depths = pattern.depths(verdict, names);
                if !depths.is_empty() {
                    for taken_back in negations.map(|negation| negation.depths(verdict, names)) {
                        depths.retain(|depth| taken_back.binary_search(depth).is_err());
                    }
                }
                !depths.is_empty()
            })
        };
        find(path).or_else(|| self.aliases(verdict, path).find_map(|alias| find(&alias)))
    }

    /// The first such rule that could take in something under `folder`, whatever is on the disk.
    pub fn path_under(self, verdict: Verdict, access: Access, folder: &Path, cwd: &Path) -> Option<&'p Rule> {
        let find = |folder: &Path| {
            self.find_path(verdict, access, folder, cwd, Extent::Below, |pattern, names, _| {
                pattern.reaches_under(verdict, names)
            })
        };
        find(folder).or_else(|| self.aliases(verdict, folder).find_map(|alias| find(&alias))).or_else(|| {
            self.links(verdict)
                .iter()
                .filter(|(real, _)| real.starts_with(folder))
                .find_map(|(_, named)| find(named))
        })
    }

    /// Patterns in lower case. A deny or ask rule takes in a file only if one matches its name, or the rule takes in its whole folder.
    pub fn restricted_names(self, access: Access) -> Vec<String> {
        let rules = [Verdict::Deny, Verdict::Ask]
            .into_iter()
            .flat_map(|verdict| self.for_tool(verdict, access.tool()));
        let written = rules.filter_map(|rule| {
            match rule.pattern.path().filter(|pattern| !pattern.negated)?.segments.last()? {
                Segment::Name(name) => Some(name.clone()),
                Segment::AnyDepth => None,
            }
        });
        let linked = self.book.linked_paths().iter().filter_map(|(real, _)| real.file_name());
        written
            .chain(linked.map(|name| name.to_string_lossy().to_lowercase().replace(['[', '\\'], "?")))
            .collect()
    }

    /// The other names that deny and ask rules have for a path, through links.
    fn aliases(self, verdict: Verdict, path: &Path) -> impl Iterator<Item = PathBuf> {
        self.links(verdict)
            .iter()
            .filter_map(move |(real, named)| Some(named.join(path.strip_prefix(real).ok()?)))
    }

    fn links(self, verdict: Verdict) -> &'p [(PathBuf, PathBuf)] {
        if verdict.restricts() { self.book.linked_paths() } else { &[] }
    }

    /// `test` gets a pattern, the path's names below its anchor, and the negations that bear on it.
    fn find_path(
        self,
        verdict: Verdict,
        access: Access,
        path: &Path,
        cwd: &Path,
        extent: Extent,
        test: impl Fn(&PathPattern, &[&str], &mut dyn Iterator<Item = &'p PathPattern>) -> bool,
    ) -> Option<&'p Rule> {
        // Claude Code tells the two ways to write an accent apart, and the author of a rule does not.
        let composes = self.selection == Selection::AsMeant && verdict.restricts();
        let written = spelled(path, composes);
        let entries =
            self.shelf(verdict, Shelf::Tool(access.tool()), (extent == Extent::Itself).then_some(&written));
        if entries.len() == 0 {
            return None;
        }
        let lowered = written.to_lowercase();
        let target = Target::new(&written, &lowered);
        let below = |root: &Path| relative_names(&target, &spelled(root, composes));
        let (mut below_cwd, mut below_home) = (None, None);
        let words = if extent == Extent::Itself && entries.len() > SHORT_SHELF {
            Words::of(target.lowered.iter().copied())
        } else {
            Words::ALL
        };
        let mut rules = self.read(verdict, entries, words).filter(|rule| rule.pattern.tool == access.tool());
        while let Some(rule) = rules.next() {
            let Some(pattern) = rule.pattern.path().filter(|pattern| !pattern.negated) else { continue };
            let pattern = &*if composes { pattern.composed() } else { Cow::Borrowed(pattern) };
            let takes_in = |names: Option<&[&str]>| {
                let mut negations = (rules.clone())
                    .take_while(|later| pattern.anchor == Anchor::Current && later.source == rule.source)
                    .filter(|later| later.dormant == rule.dormant)
                    .filter_map(|later| later.pattern.path().filter(|later| later.negated));
                names.is_some_and(|names| test(pattern, names, &mut negations))
            };
            let matches = match (pattern.anchor, rule.folder_above()) {
                (Anchor::Root, _) => takes_in(Some(&target.lowered)),
                (Anchor::Home, _) => {
                    takes_in(*below_home.get_or_insert_with(|| below(self.anchors().home())))
                }
                (Anchor::Source, _) => self.roots(rule, path, cwd, extent).any(|root| {
                    let is_inside = extent == Extent::Below
                        && self.selection == Selection::AsMeant
                        && root.starts_with(path);
                    takes_in(below(&root).or(is_inside.then_some(&[])))
                }),
                (Anchor::Current, Some(folder)) => takes_in(below(folder)),
                (Anchor::Current, None) => takes_in(*below_cwd.get_or_insert_with(|| below(cwd))),
            };
            if matches && self.counts(rule) {
                return Some(rule);
            }
        }
        None
    }

    /// Where a `/path` rule starts. In a worktree Claude Code moves that there; a deny or ask rule is meant for all.
    fn roots(
        self,
        rule: &'p Rule,
        path: &Path,
        cwd: &Path,
        extent: Extent,
    ) -> impl Iterator<Item = Cow<'p, Path>> {
        let own = rule.root(self.anchors());
        let holds_everywhere = self.selection == Selection::AsMeant && rule.verdict.restricts();
        let can_move = !matches!(rule.source.scope, Scope::User | Scope::Flag)
            && (holds_everywhere || cwd != self.anchors().project());
        let checkouts = if can_move { self.book.checkouts() } else { &[] };
        let inside = paths::innermost(checkouts, own).and_then(|top| own.strip_prefix(top).ok());
        let moved = move |top: &Path| inside.map_or(Cow::Borrowed(own), |inside| top.join(inside).into());
        let entered = paths::innermost(checkouts, cwd).map_or(Cow::Borrowed(own), moved);
        let around = paths::innermost(checkouts, path);
        let others = checkouts.iter().filter(move |top| {
            holds_everywhere
                && (Some(top.as_path()) == around || extent == Extent::Below && top.starts_with(path))
        });
        std::iter::once(entered).chain(others.map(move |top| moved(top)))
    }

    fn select(
        self,
        verdict: Verdict,
        shelf: Shelf,
        text: Option<&str>,
        matches: impl Fn(&Rule) -> bool,
    ) -> impl Iterator<Item = &'p Rule> {
        let entries = self.shelf(verdict, shelf, text);
        self.read(verdict, entries, Words::ALL).filter(move |rule| matches(rule) && self.counts(rule))
    }

    fn shelf(self, verdict: Verdict, shelf: Shelf, text: Option<&str>) -> Entries<'p> {
        self.book.index().get(verdict, shelf, text, |entry| self.rule_at(entry))
    }

    fn rule_at(self, entry: &Entry) -> Option<&'p Rule> {
        self.book.list(entry.list as usize)?.get(entry.rule as usize)
    }

    fn read<E: Iterator<Item = &'p Entry> + Clone>(
        self,
        verdict: Verdict,
        entries: E,
        words: Words,
    ) -> impl Iterator<Item = &'p Rule> + Clone + use<'p, E> {
        entries
            .filter(move |entry| entry.needs.may_be_among(words))
            .filter_map(move |entry| self.rule_at(entry))
            .filter(move |rule| rule.verdict == verdict)
    }
}
