//! A reason why an action must not go ahead unasked.

use std::fmt;
use std::path::PathBuf;

use sayso_rules::{Access, Rule, Verdict};

#[derive(Clone, Debug)]
pub struct Stop<'a> {
    /// The part of the action that it is about: a command, a path, an address or the tool.
    pub part: String,
    /// Only what is proven is denied. The rest asks.
    pub denies: bool,
    pub rule: Option<&'a Rule>,
    pub cause: Cause,
    /// The file that it is about, if any, as an absolute path.
    pub file: Option<(Access, PathBuf)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The rule matches.
    Rule,
    /// The same, and this is the reason that its author gave.
    Noted(String),
    /// The rule may match.
    Unsure(Unsure),
    /// The rule names files in a folder that is read as a whole. `way_on` is the words that leave them out.
    InFolder {
        unsure: Option<Unsure>,
        way_on: String,
    },
    BrokenPattern(String),
    SlowPattern,
    /// Code runs that can't be read, while there are rules that it could break. The text says which code.
    HiddenCode(String),
    /// The action, or a file of rules, does not parse or passes a limit.
    Unreadable(String),
    /// The file holds the agent's settings or sayso's own.
    Settings,
    MaybeSettings,
    /// The command can loosen the rules or switch the guard off.
    Loosens,
    /// It does what can't be undone.
    Safeguard(Box<crate::Danger>),
}

/// Why a match is not proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsure {
    UnknownWord,
    UnknownPath,
    InScript,
    Elsewhere,
    Named,
    AmongFiles,
    Filter,
    WholeFolder,
    TooLarge,
}

impl<'a> Stop<'a> {
    pub fn ask(part: impl Into<String>, cause: Cause) -> Self {
        Self { part: part.into(), denies: false, rule: None, cause, file: None }
    }

    /// As strict as the rule, unless the match is not proven.
    pub fn by_rule(part: impl Into<String>, rule: &'a Rule, unsure: Option<Unsure>) -> Self {
        Self {
            denies: rule.verdict == Verdict::Deny && unsure.is_none(),
            rule: Some(rule),
            ..Self::ask(part, unsure.map_or(Cause::Rule, Cause::Unsure))
        }
    }

    pub fn on_file(self, access: Access, path: impl Into<PathBuf>) -> Self {
        Self { file: Some((access, path.into())), ..self }
    }

    pub fn verdict(&self) -> Verdict {
        if self.denies { Verdict::Deny } else { Verdict::Ask }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rule => out.write_str("a rule matches"),
            Self::Noted(reason) => out.write_str(reason),
            Self::Unsure(unsure) => unsure.fmt(out),
            Self::InFolder { unsure: Some(unsure), way_on } => {
                write!(out, "{unsure}; leave it out with {way_on}")
            }
            Self::InFolder { way_on, .. } => write!(out, "it is in the folder; leave it out with {way_on}"),
            Self::BrokenPattern(cause) => write!(out, "the rule's pattern is broken: {cause}"),
            Self::SlowPattern => out.write_str("the rule's pattern takes too long"),
            Self::HiddenCode(what) => write!(out, "{what}, so sayso can't check it against your rules"),
            Self::Unreadable(why) => write!(out, "sayso can't judge it: {why}"),
            Self::Settings => out.write_str("it holds the agent's settings or sayso's own"),
            Self::MaybeSettings => out.write_str("it changes a file that could be the agent's settings"),
            Self::Safeguard(danger) => danger.fmt(out),
            Self::Loosens => out.write_str("it can loosen the rules or switch the guard off"),
        }
    }
}

impl fmt::Display for Unsure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::UnknownWord => "a word that can't be read could make it match",
            Self::UnknownPath => "a path that can't be read could be one that a rule protects",
            Self::InScript => "a script or another program may do it",
            Self::Elsewhere => "it runs on another machine or in a container",
            Self::Named => "the command names it, and may use it",
            Self::AmongFiles => "it may be among the files that the command gets",
            Self::Filter => "the command has a filter that sayso does not follow",
            Self::WholeFolder => "the command may change any file in the folder",
            Self::TooLarge => "the folder is too large to search for the files that a rule protects",
        })
    }
}
