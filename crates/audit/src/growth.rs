//! The worst that the wildcard of an allow rule admits, from the catalog and confirmed by the engine.

use std::fmt;

use sayso_engine::Call;
use sayso_policy::{CommandPattern, Pattern, Rule, Verdict};
use sayso_programs::{Catalog, Class, CodeSource, Effect, Extension, ExtensionKind, Invocation, Language};
use sayso_shell::Arg;

use crate::risks::shows_code;
use crate::samples::{self, PLACEHOLDER, describe};
use crate::{Audit, Example};

pub(crate) struct Growth {
    pub class: Class,
    /// What it takes, if the rule is harmless without.
    pub means: Option<Means>,
    /// The rule's own words.
    pub named: Invocation,
    /// How the wildcard can hand over code, if it plainly can.
    pub carrier: Option<Carrier>,
    pub example: Option<Example>,
}

pub(crate) enum Means {
    Option(String),
    /// A command in the program's own little language, such as sed's `e`.
    Script,
}

impl fmt::Display for Means {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Option(option) => write!(out, "With `{option}`"),
            Self::Script => out.write_str("With a script that says so"),
        }
    }
}

/// The words after which a program takes code.
pub(crate) struct Carrier {
    pub words: Vec<String>,
    /// `None` if it takes a command's words.
    pub language: Option<Language>,
}

/// The usual ways to hand over code: the words before it, the code, and what it is taken for.
const HANDOVERS: &[(&[&str], &str, Option<Language>)] = &[
    (&["-c"], "id", Some(Language::Shell)),
    (&["/c"], "id", Some(Language::Shell)),
    (&["-c"], "print(1)", Some(Language::Python)),
    (&["-e"], "console.log(1)", Some(Language::JavaScript)),
    (&["-e"], "print(1)", Some(Language::Other)),
    (&[], "print(1)", Some(Language::Python)),
    (&[], "console.log(1)", Some(Language::JavaScript)),
    (&[], "id", Some(Language::Shell)),
    (&[], "id", None),
    (&["example.invalid"], "id", None),
    (&["example.invalid"], "id", Some(Language::Shell)),
    (&[], SCRIPT, None),
];

/// As a path it is no package that a runner could fetch.
const SCRIPT: &str = "./sayso-example";

/// Wrappers within wrappers are followed this deep.
const DEEPEST: usize = 4;

impl Growth {
    /// The program and subcommands that the rule names.
    pub fn name(&self) -> String {
        [std::slice::from_ref(&self.named.program), &self.named.subcommands].concat().join(" ")
    }

    /// What ends the example.
    pub fn advice(&self, rule: &Rule) -> String {
        let start = rule.pattern.command().map_or("", |command| command.literal_start().trim_end());
        match self.means.as_ref().filter(|_| !self.changes_a_service()) {
            Some(Means::Option(option)) => {
                format!("Add the ask rule {}.", Pattern::spell("Bash", &format!("{start} *{option}*")))
            }
            _ => "Move the rule to `ask`, or name the exact commands that you trust.".to_owned(),
        }
    }

    /// Whether it asks a service for anything, as `gh api` does, so that no one option is to blame.
    pub fn changes_a_service(&self) -> bool {
        self.class == Class::Publishes && self.named.class == Class::Reads
    }

    pub fn of(rule: &Rule, audit: &Audit) -> Option<Self> {
        let pattern = rule
            .pattern
            .command()
            .filter(|_| rule.verdict == Verdict::Allow && rule.pattern.tool == "Bash")?;
        let start = pattern.literal_start().trim_end();
        let tail = match pattern {
            CommandPattern::Exact(_) => return None,
            CommandPattern::Prefix(_) => String::new(),
            CommandPattern::Wildcard(pieces) => pieces[1..].iter().map(|piece| piece.text.as_str()).collect(),
        };
        let mut words = shlex::split(start)?;
        let catalog = &audit.context.guard.catalog;
        let named = Some(describe(catalog, &words)).filter(|named| named.known)?;
        if only_tells_of_itself(&words, &named, audit) {
            return None;
        }
        let own = words.len();
        let admits = |more: &[String]| {
            let filled = if tail.ends_with(' ') { PLACEHOLDER } else { "" };
            let command = format!("{}{tail}{filled}", format!("{start} {}", samples::line(more)).trim_end());
            pattern.matches(&command).then(|| audit.unasked(Call::bash(&command)))?
        };

        words.extend((named.program == "timeout" && own == 1).then(|| "5".to_owned()));
        for &(before, code, language) in
            HANDOVERS.iter().filter(|(before, ..)| before.first() != Some(&words[own - 1].as_str()))
        {
            let mut line: Vec<String> = words
                .iter()
                .cloned()
                .chain(before.iter().chain([&code]).map(|&word| word.to_owned()))
                .collect();
            let invocation = describe(catalog, &line);
            // A program that lacks `-c` may still seem to take what follows it.
            let knows_option = invocation.understood || !named.understood || before.is_empty();
            let suits_program = (before == ["/c"]) == (named.program == "cmd");
            if knows_option
                && suits_program
                && takes_code(catalog, &invocation, code, language, DEEPEST)
                && let Some(example) = admits(&line[own..])
            {
                line.pop();
                let carrier = (code != SCRIPT).then_some(Carrier { words: line, language });
                return Some(Self {
                    class: Class::RunsAnything,
                    means: None,
                    named,
                    carrier,
                    example: Some(example),
                });
            }
        }

        let outer = named.program;
        let mut words = innermost(catalog, words);
        let (own, named) = (words.len(), Some(describe(catalog, &words)).filter(|named| named.known)?);
        // In `git -C *`, the wildcard starts with the option's value.
        let with_value = describe(catalog, &[&words[..], &[".".to_owned()]].concat());
        let lacks_value = with_value.options.last().is_some_and(|option| option.value == Some(".".into()));
        words.extend(lacks_value.then(|| ".".to_owned()));
        let with = |more: &[String]| [&words, more].concat();
        let risks = audit
            .context
            .risks
            .after(&[std::slice::from_ref(&named.program), &named.subcommands].concat(), catalog);
        let has_subcommands = risks.iter().any(|risk| !risk.invocation.subcommands.is_empty());
        let is_whole_program = named.subcommands.is_empty() && has_subcommands;
        let confirm = |more: &[String], class: Class, is_harmless: bool, means: Option<Means>| {
            let disarming =
                if is_harmless { Some(&[][..]) } else { samples::disarming(catalog, &with(more)) };
            let ending = disarming.unwrap_or_default().iter().map(|&word| word.to_owned());
            let example = admits(&with(more).into_iter().skip(own).chain(ending).collect::<Vec<_>>())?;
            Some(Self {
                class,
                means: means.filter(|_| !is_whole_program),
                named: named.clone(),
                carrier: None,
                example: disarming.map(|_| example),
            })
        };
        // Once an option has said what to do, as in `git config --get`, the next word is no subcommand.
        let with_operand = describe(catalog, &with(&["sayso.example".to_owned()]));
        let is_settled = !named.subcommands.is_empty()
            && !named.options.is_empty()
            && with_operand.understood
            && with_operand.operands.len() == 1
            && (with_operand.class == Class::Reads || with_operand.prints_secrets);
        let grown = risks
            .iter()
            .filter(|risk| !(is_settled && risk.invocation.subcommands != named.subcommands))
            .filter(|risk| adds_to(&named, risk, &describe(catalog, &with(&risk.example))))
            .find_map(|risk| {
                let rest: Vec<String> =
                    risk.example.iter().filter(|word| **word != risk.cause).cloned().collect();
                let means = if describe(catalog, &with(&rest)).class == Class::RunsAnything
                    && named.class < Class::RunsAnything
                {
                    Means::Script
                } else {
                    Means::Option(risk.cause.clone())
                };
                let means = (risk.kind == ExtensionKind::Option).then_some(means);
                confirm(&risk.example, risk.class(), shows_code(risk), means)
            });
        // What the rule names outright weighs more than what an option could add.
        let is_named = match named.class {
            Class::Deletes | Class::Publishes => true,
            Class::Fetches => named.operands.is_empty() && (named.subcommands.is_empty() || installs(&named)),
            _ => false,
        };
        match grown {
            Some(grown) if grown.means.is_none() => Some(grown),
            // The star of `find . -name *.md` was never meant as a wildcard for options.
            _ if !tail.is_empty() => None,
            // A project's own runner with its own build tool is as narrow as a rule for the tests gets.
            _ if named.class == Class::Builds && named.program != outer => None,
            _ if is_named && !named.runs_more() => confirm(&[], named.class, false, None).or(grown),
            _ => grown,
        }
    }
}

pub(crate) fn installs(command: &Invocation) -> bool {
    command.program != "git"
        && command.subcommands.last().is_some_and(|name| name == "install" || name == "add")
}

/// Whether the words ask for the version or for help, after which nearly every program does nothing more.
fn only_tells_of_itself(words: &[String], named: &Invocation, audit: &Audit) -> bool {
    let catalog = &audit.context.guard.catalog;
    match words {
        _ if words.iter().any(|word| word == "--version" || word == "--help") => true,
        [program, option] if named.class == Class::Reads && named.options.len() == 1 => {
            let goes_on = |risk: &Extension| risk.cause == *option;
            (named.options[0].name == "--version"
                || describe(catalog, std::slice::from_ref(program)).class == Class::RunsAnything)
                && !audit
                    .context
                    .risks
                    .after(std::slice::from_ref(&named.program), catalog)
                    .iter()
                    .any(goes_on)
        }
        _ => false,
    }
}

/// The command that gets the words which are added to these: `pip` for `python -m pip`.
fn innermost(catalog: &Catalog, mut words: Vec<String>) -> Vec<String> {
    for _ in 0..DEEPEST {
        let longer = describe(catalog, &[&words[..], &[PLACEHOLDER.to_owned()]].concat());
        let inner = longer.effects.iter().find_map(|effect| {
            let Effect::Runs(run) = effect else { return None };
            let (last, argv) = run.argv.split_last()?;
            let argv: Option<Vec<String>> = argv.iter().map(|arg| Some(arg.literal()?.to_owned())).collect();
            argv.filter(|argv| !argv.is_empty() && last.literal() == Some(PLACEHOLDER))
        });
        let Some(inner) = inner else { break };
        words = inner;
    }
    words
}

/// Whether the risk's words still mean that after the rule's own options and operands, giving `grown`.
fn adds_to(named: &Invocation, risk: &Extension, grown: &Invocation) -> bool {
    let starts = |invocation: &Invocation| -> Vec<Effect> {
        let is_start = |effect: &&Effect| matches!(effect, Effect::Runs(_) | Effect::Code(_));
        invocation.effects.iter().filter(is_start).cloned().collect()
    };
    let is_option = risk.kind == ExtensionKind::Option;
    let does_more = match risk.class() {
        // `node build.js -e id` passes the option to the script.
        Class::RunsAnything if named.runs_more() && !named.operands.is_empty() => {
            is_option && starts(grown).len() > starts(named).len()
        }
        Class::RunsAnything => is_option || named.operands.is_empty(),
        class => !is_option || class > named.class || named.class == Class::Unknown,
    };
    let starts_as_much = starts(&risk.invocation).is_empty() || !starts(grown).is_empty();
    does_more
        && starts_as_much
        && grown.subcommands == risk.invocation.subcommands
        && grown.class >= risk.invocation.class
}

/// Whether `code` is what the command runs.
fn takes_code(
    catalog: &Catalog,
    invocation: &Invocation,
    code: &str,
    language: Option<Language>,
    depth: usize,
) -> bool {
    invocation.effects.iter().any(|effect| match effect {
        Effect::Code(taken) => match &taken.source {
            CodeSource::Inline(text) => text.literal() == Some(code) && Some(taken.language) == language,
            CodeSource::File(path) => code == SCRIPT && path.literal() == Some(code),
            CodeSource::Stdin => false,
        },
        Effect::Runs(run) if run.argv.first().and_then(Arg::literal) == Some(code) => {
            language.is_none() && (code == SCRIPT || invocation.class != Class::Fetches)
        }
        Effect::Runs(run) => {
            depth > 0 && takes_code(catalog, &catalog.describe(&run.argv), code, language, depth - 1)
        }
        _ => false,
    })
}
