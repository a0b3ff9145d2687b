//! The shells' own commands, from `cmdlets.toml`, and how arguments are bound to their parameters.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// Those of every cmdlet.
const COMMON: &str = "vb|Verbose db|Debug wi|WhatIf cf|Confirm ea|ErrorAction= wa|WarningAction= \
    infa|InformationAction= proga|ProgressAction= ev|ErrorVariable= wv|WarningVariable= \
    iv|InformationVariable= ov|OutVariable= ob|OutBuffer= pv|PipelineVariable=";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tables {
    cmdlet: BTreeMap<String, Cmdlet>,
    method: BTreeMap<String, Cmdlet>,
    cmd: BTreeMap<String, Cmdlet>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mut tables: Tables = toml::from_str(include_str!("../cmdlets.toml")).expect("the tests read it");
    for (name, entry) in tables.cmdlet.iter_mut().chain(&mut tables.method).chain(&mut tables.cmd) {
        entry.name.clone_from(name);
    }
    tables.cmdlet.values_mut().for_each(|entry| entry.common = COMMON);
    tables
});

/// A cmdlet, a .NET method or a command of cmd. `cmdlets.toml` explains the fields.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cmdlet {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    common: &'static str,
    aliases: String,
    programs: String,
    parameters: String,
    positions: String,
    pub piped: Option<String>,
    pub piped_files: Option<String>,
    like: Vec<String>,
    pub job: Option<Job>,
}

/// What a command does that no program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Job {
    /// Gives its first parameter's values.
    Passes,
    /// Gives some of its input.
    Filters,
    /// Gives its input as other text.
    Formats,
    /// Gives what its blocks give.
    Maps,
    /// Gives the paths in `Path`.
    Locates,
    JoinsPaths,
    /// Runs the text in `Command`.
    Evaluates,
    /// Gives a block with the text in `Command`.
    Compiles,
    /// Runs `FilePath` with `ArgumentList`.
    Starts,
    /// Makes an object of `TypeName`.
    Constructs,
    Aliases,
    SetsVariables,
    /// Changes what later commands mean, or runs code in another language.
    Obscures,
}

/// An argument, once its value is known.
#[derive(Clone, Debug)]
pub enum Given<V> {
    Parameter(String, Option<V>),
    Value(V),
}

#[derive(Debug)]
pub struct Binding<V> {
    /// Under their full names, in the order given. A switch that is given no value has none.
    pub parameters: Vec<(String, Option<V>)>,
    /// Each argument has exactly one parameter, so the shell would accept the command.
    pub is_exact: bool,
}

/// A word of a program's command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'c> {
    Word(&'c str),
    /// Each value of the parameter, between two texts.
    Values {
        before: &'c str,
        parameter: &'c str,
        after: &'c str,
        is_path: bool,
    },
}

fn lists(list: &str, name: &str) -> bool {
    list.split([' ', '|']).any(|known| !known.is_empty() && known.eq_ignore_ascii_case(name))
}

fn find_in(table: &'static BTreeMap<String, Cmdlet>, name: &str) -> Option<&'static Cmdlet> {
    table.values().find(|it| [&it.name, &it.aliases, &it.programs].iter().any(|list| lists(list, name)))
}

impl Cmdlet {
    /// By its name or an alias, in any letter case, with or without its module.
    pub fn find(name: &str) -> Option<&'static Self> {
        let module =
            name.split_once('\\').filter(|(it, _)| it.to_lowercase().starts_with("microsoft.powershell."));
        find_in(&TABLES.cmdlet, module.map_or(name, |(_, name)| name))
    }

    /// By `Type::Name` if it is static, else by `.Name`.
    pub fn find_method(name: &str) -> Option<&'static Self> {
        find_in(&TABLES.method, name)
    }

    pub fn find_in_cmd(name: &str) -> Option<&'static Self> {
        find_in(&TABLES.cmd, name)
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        TABLES.cmdlet.values()
    }

    /// Its other names on every system.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.split_whitespace()
    }

    /// Whether this alias is a program's name on Linux and macOS.
    pub fn is_also_program(&self, name: &str) -> bool {
        lists(&self.programs, name)
    }

    /// Each parameter's names, with the full one last, and whether it takes a value.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, bool)> {
        let all = self.parameters.split_whitespace().chain(self.common.split_whitespace());
        all.map(|names| names.strip_suffix('=').map_or((names, false), |names| (names, true)))
    }

    /// The parameters that take plain arguments, in order.
    pub fn positions(&self) -> impl Iterator<Item = &str> {
        self.positions.split_whitespace()
    }

    /// The full names that `typed` may be short for. The cmdlet's own win over those of every cmdlet.
    fn candidates(&self, typed: &str) -> Vec<(&str, bool)> {
        let starts = |names: &str| {
            names
                .split('|')
                .any(|name| name.get(..typed.len()).is_some_and(|it| it.eq_ignore_ascii_case(typed)))
        };
        let own = self.parameters.split_whitespace().count();
        let mut found: Vec<_> = self.parameters().filter(|(names, _)| lists(names, typed)).collect();
        if found.is_empty() {
            found.extend(self.parameters().take(own).filter(|(names, _)| starts(names)));
        }
        if found.is_empty() {
            found.extend(self.parameters().skip(own).filter(|(names, _)| starts(names)));
        }
        found
            .into_iter()
            .map(|(names, takes_value)| (names.rsplit('|').next().unwrap_or(names), takes_value))
            .collect()
    }

    /// Where PowerShell would refuse the arguments, a name counts as a switch, and a value goes to the last position.
    pub fn bind<V>(&self, arguments: Vec<Given<V>>) -> Binding<V> {
        let mut binding = Binding { parameters: Vec::new(), is_exact: true };
        let (mut arguments, mut plain) = (arguments.into_iter().peekable(), Vec::new());
        while let Some(argument) = arguments.next() {
            let (typed, mut value) = match argument {
                Given::Parameter(typed, value) => (typed, value),
                Given::Value(value) => {
                    plain.push(value);
                    continue;
                }
            };
            let candidates = self.candidates(&typed);
            binding.is_exact &= candidates.len() == 1;
            let (name, takes_value) = candidates.into_iter().min_by_key(|it| it.1).unwrap_or((&typed, false));
            if takes_value
                && value.is_none()
                && let Some(Given::Value(next)) = arguments.next_if(|next| matches!(next, Given::Value(_)))
            {
                value = Some(next);
            }
            binding.parameters.push((name.into(), value));
        }
        let open: Vec<&str> = self.positions().filter(|name| !binding.has(name)).collect();
        binding.is_exact &= plain.len() <= open.len();
        for (index, value) in plain.into_iter().enumerate() {
            let name = open.get(index).copied().or(self.positions().last()).unwrap_or_default();
            binding.parameters.push((name.into(), Some(value)));
        }
        binding
    }

    /// The command line of a POSIX program that does the same: the first whose conditions hold.
    /// `holds` is asked about `Name` and `Name=value`.
    pub fn like(&self, holds: impl Fn(&str) -> bool) -> Option<Vec<Piece<'_>>> {
        let holds =
            |condition: &str| condition.strip_prefix('!').map_or_else(|| holds(condition), |it| !holds(it));
        let line = self.like.iter().find_map(|line| match line.split_once(": ") {
            Some((conditions, rest)) => conditions.split(' ').all(holds).then_some(rest),
            None => Some(line),
        })?;
        let words = line.split(' ').filter_map(|word| match word.split_once('?') {
            Some((condition, word)) => holds(condition).then_some(word),
            None => Some(word),
        });
        Some(words.map(piece).collect())
    }
}

fn piece(word: &str) -> Piece<'_> {
    let values = word.split_once(['{', '<']).and_then(|(before, rest)| {
        let (parameter, after) = rest.split_once(['}', '>'])?;
        Some(Piece::Values { before, parameter, after, is_path: word.contains('<') })
    });
    values.unwrap_or(Piece::Word(word))
}

impl<V> Binding<V> {
    fn named(&self, name: &str) -> impl Iterator<Item = &Option<V>> {
        let is_named =
            move |it: &str| it == name || (it == "LiteralPath" && matches!(name, "Path" | "FilePath"));
        self.parameters.iter().filter(move |(it, _)| is_named(it)).map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// `LiteralPath` stands in for `Path`.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &V> {
        self.named(name).flatten()
    }
}
