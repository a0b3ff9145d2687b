//! The spellings of one command that the host holds against `Bash` rules.

use std::borrow::Cow;
use std::cell::LazyCell;

use sayso_policy::{CommandPattern, Rule, Verdict};

use super::line::{Line, Simple};
use super::words::Argument;
use super::{text, variables, wrappers};
use crate::host::Judge;

/// How many wrappers inside each other deny and ask rules look through.
const MAX_WRAPPERS: usize = 32;

impl<'a> Simple<'a> {
    /// The text that rules meet: as written, unless it has a variable or a line break. Then the host puts it
    /// together again from the values of its words.
    pub fn spelling(&self) -> Cow<'a, str> {
        if self.is_respelled() {
            self.spell(0, &self.arguments).into_owned().into()
        } else {
            self.text.clone()
        }
    }

    fn is_respelled(&self) -> bool {
        let names_variable = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        memchr::memchr2(b'\n', b'$', self.text.as_bytes()).is_some()
            && (self.text.contains('\n') || self.text.split('$').skip(1).any(names_variable))
    }

    /// The command without its first `skipped` assignments, and from the start of `arguments` on.
    pub(super) fn spell<'w>(&'w self, skipped: usize, arguments: &'w [Argument<'a>]) -> Cow<'w, str> {
        let assignments = &self.assignments[skipped..];
        if self.is_respelled() {
            let words = arguments.iter().map(|argument| quote(&argument.text));
            return join(assignments.iter().cloned().chain(words)).into();
        }
        let first = assignments.first().or(arguments.first().map(|argument| &argument.raw));
        match first.and_then(|first| text::offset_in(&self.text, first)) {
            Some(start) => self.text[start..].into(),
            None => join(assignments.iter().chain(arguments.iter().map(|argument| &argument.raw))).into(),
        }
    }
}

fn join<T: AsRef<str>>(words: impl Iterator<Item = T>) -> String {
    let mut text = String::with_capacity(64);
    for word in words {
        text.push_str(word.as_ref());
        text.push(' ');
    }
    text.pop();
    text
}

fn quote(word: &str) -> Cow<'_, str> {
    let is_bare = |c: char| !c.is_whitespace() && !"\"'\\$`;|&<>(){}*?[]~#".contains(c);
    if matches!(word, "[" | "]" | "[[" | "]]") || (!word.is_empty() && word.chars().all(is_bare)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

/// `text`, which starts with `program` as written, with that word unquoted.
fn with_bare_name<'t>(text: Cow<'t, str>, program: &Argument) -> Cow<'t, str> {
    match text.strip_prefix(&*program.raw) {
        Some(rest) if program.raw != program.text => format!("{}{rest}", program.text).into(),
        _ => text,
    }
}

fn is_exact(rule: &Rule) -> bool {
    matches!(rule.pattern.command(), Some(CommandPattern::Exact(_)))
}

impl<'a> Judge<'a, '_> {
    pub(super) fn exact_allow(&self, text: &str) -> Option<&'a Rule> {
        self.allowing(|rules| rules.command(Verdict::Allow, text).find(|rule| is_exact(rule)))
    }

    fn allow_for_text(&self, text: &str, accept: fn(&Rule) -> bool) -> Option<&'a Rule> {
        self.allowing(|rules| {
            rules.command(Verdict::Allow, text).find(|rule| accept(rule) && self.keeps(rule))
        })
    }

    pub(super) fn allow_for(&self, command: &Simple) -> Option<&'a Rule> {
        // A wildcard in a program's path does not take in `..`.
        let climbs = command.arguments.first().is_some_and(|program| program.text.contains("/../"));
        let names_program = |rule: &Rule| {
            rule.pattern
                .command()
                .is_some_and(|pattern| pattern.first_word().is_some() || pattern.literal_start().is_empty())
        };
        let find = |text: &str| self.allow_for_text(text, if climbs { names_program } else { |_| true });
        let as_written = command.spelling();
        if command.timed
            && let Some(rule) = find(&format!("time {as_written}"))
        {
            return Some(rule);
        }
        if let Some(rule) = find(&as_written) {
            return Some(rule);
        }
        let skipped = command.assignments.iter().take_while(|it| variables::is_harmless(it)).count();
        if skipped < command.assignments.len() {
            return (skipped > 0).then(|| find(&command.spell(skipped, &command.arguments)))?;
        }
        let arguments = wrappers::innermost_for_allow(&command.arguments);
        let program = arguments.first()?;
        let is_new = skipped > 0 || arguments.len() < command.arguments.len() || program.raw != program.text;
        if is_new && let Some(rule) = find(&with_bare_name(command.spell(skipped, arguments), program)) {
            return Some(rule);
        }
        // A rule that ends in a wildcard takes in whatever `xargs` adds.
        let ends_open = |rule: &Rule| rule.text.ends_with("*)");
        (program.text == "xargs" && arguments.len() > 1 && !self.hides_paths(arguments))
            .then(|| self.allow_for_text(&command.spell(skipped, &arguments[1..]), ends_open))?
    }

    /// The deny or ask rule for the command, or for any that it wraps.
    pub(super) fn restriction_for(&self, verdict: Verdict, command: &Simple) -> Option<&'a Rule> {
        let find = |text: &str| self.rules.command(verdict, text).next();
        let may_match = |word: &str| self.rules.command_candidates(verdict, word).next().is_some();
        if !command.assignments.is_empty()
            && let Some(rule) = find(&command.text)
        {
            return Some(rule);
        }
        let layers = std::iter::successors(Some(&command.arguments[..]), |it| wrappers::inside_for_deny(it));
        layers.take(MAX_WRAPPERS).find_map(|arguments| {
            let (program, rest) = arguments.split_first()?;
            let values = |name: &str| join(std::iter::once(name).chain(rest.iter().map(|it| &*it.text)));
            let written = || join(arguments.iter().map(|it| &it.raw));
            let first_word = program.text.split(' ').next().unwrap_or_default();
            let base_name = wrappers::base_name(&program.text);
            if may_match(first_word) || (program.raw != program.text && may_match(&program.raw)) {
                let respelled = || find(&command.spell(command.assignments.len(), arguments));
                if let Some(rule) =
                    find(&values(&program.text)).or_else(|| find(&written())).or_else(respelled)
                {
                    return Some(rule);
                }
            }
            (base_name != program.text && may_match(base_name)).then(|| find(&values(base_name)))?
        })
    }

    /// The deny or ask rule for the line as a whole. A wildcard spans several commands only in a line that
    /// is one pipeline, or that the host can't take apart.
    pub(super) fn restriction_for_line(&self, verdict: Verdict, text: &str, line: &Line) -> Option<&'a Rule> {
        let whole = self.rules.command(verdict, text).find(|rule| line.opaque || is_exact(rule));
        if whole.is_some() || !line.is_one_pipeline || !line.piped {
            return whole;
        }
        let mut candidates = self.rules.for_tool(verdict, "Bash").filter(|rule| rule.text.contains('|'));
        let pipelines = LazyCell::new(|| {
            [false, true].map(|unwrap| {
                let segments = line.commands.iter().map(|command| {
                    let mut arguments = &command.arguments[..];
                    while unwrap && let Some(inner) = wrappers::inside_for_deny(arguments) {
                        arguments = inner;
                    }
                    command.spell(if unwrap { command.assignments.len() } else { 0 }, arguments)
                });
                segments.collect::<Vec<_>>().join(" | ")
            })
        });
        candidates.find(|rule| {
            rule.pattern.command().is_some_and(|pattern| pipelines.iter().any(|text| pattern.matches(text)))
        })
    }
}
