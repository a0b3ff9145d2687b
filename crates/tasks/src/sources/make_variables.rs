//! Expands make's variables and functions as far as that takes no running.

use std::cell::Cell;
use std::collections::HashMap;

use makefile_lossless::{FunctionCall, MakefileVariant, TextPart, split_references};

use super::MAX_NESTING;
use crate::task::UNKNOWN;

/// How many bytes one Makefile may expand to. Past it, every value is unknown.
const MAX_EXPANDED_BYTES: usize = 16 << 20;
const MAX_VALUES: usize = 8;

const BUILT_IN: &[(&str, &str)] = &[
    ("MAKE", "make"),
    ("CC", "cc"),
    ("CXX", "c++"),
    ("AR", "ar"),
    ("RM", "rm -f"),
    ("CURDIR", "."),
    ("PWD", "."),
];

/// Conditions are not evaluated, so a variable has every value that it is given anywhere.
#[derive(Default)]
pub struct Variables {
    values: HashMap<String, Vec<String>>,
    spent: Cell<usize>,
}

/// Variables that hold for one recipe, call or loop, innermost last.
pub type Locals<'a> = &'a [(&'a str, &'a str)];

impl Variables {
    pub fn assign(&mut self, name: &str, operator: &str, value: &str) {
        let values = self.values.entry(name.to_owned()).or_default();
        let value = match operator {
            "!=" => format!("$(shell {value})"),
            _ => value.replace(
                &format!("$({name})"),
                values.last().filter(|last| last.len() < 1000).map_or("", String::as_str),
            ),
        };
        if operator == "+=" && !values.is_empty() {
            values.iter_mut().for_each(|earlier| earlier.extend([" ", &value]));
        } else if !values.contains(&value) {
            values.truncate(MAX_VALUES);
            values.push(if values.len() < MAX_VALUES { value } else { "$(unknown)".to_owned() });
        }
    }

    /// A value from the command line, which beats those in the file.
    pub fn force(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), vec![value.replace('$', "$$")]);
    }

    /// The text's expansions: enough of them that every value of every variable appears in one.
    pub fn expand(&self, text: &str, locals: Locals) -> Vec<String> {
        let mut expansion = Expansion { variables: self, choice: 0, choices: 1 };
        let mut texts = Vec::new();
        while expansion.choice < expansion.choices {
            texts.push(expansion.text(text, locals, 0));
            expansion.choice += 1;
        }
        texts.dedup();
        texts
    }
}

struct Expansion<'a> {
    variables: &'a Variables,
    choice: usize,
    choices: usize,
}

impl Expansion<'_> {
    fn text(&mut self, text: &str, locals: Locals, depth: usize) -> String {
        let spent = &self.variables.spent;
        spent.set(spent.get() + text.len() + 1);
        if depth > MAX_NESTING || spent.get() > MAX_EXPANDED_BYTES {
            return UNKNOWN.to_owned();
        }
        let part = |part: TextPart| match part {
            TextPart::Literal(range) => text[range].to_owned(),
            TextPart::EscapedDollar(_) => "$".to_owned(),
            _ => self.reference(&text[part.range()], locals, depth + 1).unwrap_or_else(|| UNKNOWN.to_owned()),
        };
        let expanded: String =
            split_references(text, MakefileVariant::GNUMake).into_iter().map(part).collect();
        spent.set(spent.get() + expanded.len());
        expanded
    }

    fn reference(&mut self, text: &str, locals: Locals, depth: usize) -> Option<String> {
        if let Some((call, _)) = FunctionCall::parse_prefix(text).ok()? {
            let arguments: Vec<&str> = call.arguments.into_iter().map(|range| &text[range]).collect();
            return self.function(&call.name, &arguments, locals, depth);
        }
        let inside = text.get(2..text.len() - 1).or(text.get(1..))?;
        let name = self.text(inside, locals, depth);
        let Some((name, (from, to))) =
            name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)))
        else {
            return self.variable(&name, locals, depth);
        };
        let stem = if from.contains('%') { "" } else { "%" };
        Some(substitute(
            &format!("{stem}{from}"),
            &format!("{stem}{to}"),
            &self.variable(name, locals, depth)?,
        ))
    }

    fn variable(&mut self, name: &str, locals: Locals, depth: usize) -> Option<String> {
        let find =
            |list: Locals| list.iter().rfind(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
        let Some(values) = self.variables.values.get(name).filter(|_| find(locals).is_none()) else {
            return find(locals).or_else(|| find(BUILT_IN));
        };
        let value = self.choose(values)?;
        Some(self.text(value, locals, depth))
    }

    fn choose<'v, T>(&mut self, values: &'v [T]) -> Option<&'v T> {
        self.choices = self.choices.max(values.len());
        values.get(self.choice).or(values.last())
    }

    fn function(&mut self, name: &str, raw: &[&str], locals: Locals, depth: usize) -> Option<String> {
        if let ("foreach", [variable, list, body]) = (name, raw) {
            let list = self.text(list, locals, depth);
            return Some(each(&list, |word| {
                self.text(body, &[locals, &[(variable.trim(), word)]].concat(), depth)
            }));
        }
        let expanded: Vec<String> = raw.iter().map(|argument| self.text(argument, locals, depth)).collect();
        let arguments: Vec<&str> = expanded.iter().map(String::as_str).collect();
        // What follows could multiply the text's size.
        if arguments.iter().map(|argument| argument.len() + 1).fold(1, usize::saturating_mul)
            > MAX_EXPANDED_BYTES * 16
        {
            return None;
        }
        Some(match (name, &arguments[..]) {
            ("shell", [command]) => format!("$( {command} )"),
            // A pattern stands for the files that it matches, and a filter for all that it is given.
            (
                "wildcard" | "strip" | "sort" | "abspath" | "realpath" | "filter" | "filter-out",
                [.., words],
            ) => words.trim().to_owned(),
            ("info" | "warning" | "error", _) => String::new(),
            ("firstword", [words]) => words.split_whitespace().next().unwrap_or("").to_owned(),
            ("if", [_, branches @ ..]) | ("or", branches) => (*self.choose(branches)?).to_owned(),
            ("subst", [from, to, text]) if !from.is_empty() => text.replace(from, to),
            ("patsubst", [from, to, words]) => substitute(from.trim(), to.trim(), words),
            ("addprefix", [prefix, words]) => each(words, |word| format!("{prefix}{word}")),
            ("addsuffix", [suffix, words]) => each(words, |word| format!("{word}{suffix}")),
            ("notdir", [words]) => each(words, |word| word.rsplit('/').next().unwrap_or(word).to_owned()),
            ("call", [function, values @ ..]) => {
                let numbered =
                    ["1", "2", "3", "4", "5", "6", "7", "8", "9"].into_iter().zip(values.iter().copied());
                self.variable(
                    function.trim(),
                    &locals.iter().copied().chain(numbered).collect::<Vec<_>>(),
                    depth,
                )?
            }
            _ => return None,
        })
    }
}

fn each(words: &str, change: impl FnMut(&str) -> String) -> String {
    words.split_whitespace().map(change).collect::<Vec<_>>().join(" ")
}

fn substitute(from: &str, to: &str, words: &str) -> String {
    each(words, |word| stem(from, word).map_or(word.to_owned(), |stem| to.replacen('%', stem, 1)))
}

/// The part of `name` that the `%` of `pattern` matches.
pub fn stem<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    let (start, end) = pattern.split_once('%')?;
    name.strip_prefix(start)?.strip_suffix(end)
}
