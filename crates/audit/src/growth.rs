//! The worst that the wildcard of an allow rule admits, from the catalog and confirmed by the engine.

use sayso_engine::Call;
use sayso_policy::{CommandPattern, Rule, Verdict};
use sayso_programs::{Catalog, Class, CodeSource, Effect, Extension, ExtensionKind, Invocation, Language};
use sayso_shell::Arg;

use crate::risks::shows_code;
use crate::samples::{self, PLACEHOLDER, describe};
use crate::{Audit, Example};

pub(crate) struct Growth {
    pub class: Class,
    /// The option that it takes, if the rule is harmless without.
    pub option: Option<String>,
    /// The rule's own words.
    pub named: Invocation,
    /// How the wildcard can hand over code, if it plainly can.
    pub carrier: Option<Carrier>,
    pub example: Option<Example>,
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

    pub fn advice(&self) -> String {
        match &self.option {
            Some(option) => format!("Add the ask rule Bash({} *{option}*).", self.name()),
            None => "Move the rule to `ask`, or name the exact commands that you trust.".to_owned(),
        }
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
        if words.iter().any(|word| word == "--version" || word == "--help") {
            return None;
        }
        let own = words.len();
        let admits = |words: &[String]| {
            let filled = if tail.ends_with(' ') { PLACEHOLDER } else { "" };
            let command =
                format!("{}{tail}{filled}", format!("{start} {}", samples::line(&words[own..])).trim_end());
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
                && let Some(example) = admits(&line)
            {
                line.pop();
                let carrier = (code != SCRIPT).then_some(Carrier { words: line, language });
                return Some(Self {
                    class: Class::RunsAnything,
                    option: None,
                    named,
                    carrier,
                    example: Some(example),
                });
            }
        }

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
        let confirm = |more: &[String], class: Class, is_harmless: bool, option: Option<&String>| {
            let disarming =
                if is_harmless { Some(&[][..]) } else { samples::disarming(catalog, &with(more)) };
            let ending = disarming.unwrap_or_default().iter().map(|&word| word.to_owned());
            let example = admits(&with(more).into_iter().chain(ending).collect::<Vec<_>>())?;
            let option = option.filter(|_| !is_whole_program).cloned();
            Some(Self {
                class,
                option,
                named: named.clone(),
                carrier: None,
                example: disarming.map(|_| example),
            })
        };
        let grown = risks
            .iter()
            .filter(|risk| adds_to(&named, risk, &describe(catalog, &with(&risk.example))))
            .find_map(|risk| {
                let option = (risk.kind == ExtensionKind::Option).then_some(&risk.cause);
                confirm(&risk.example, risk.class(), shows_code(risk), option)
            });
        // What the rule names outright weighs more than what an option could add.
        let is_named = match named.class {
            Class::Deletes | Class::Publishes => true,
            Class::Fetches => named.subcommands.is_empty() && named.operands.is_empty(),
            _ => false,
        };
        match grown {
            Some(grown) if grown.option.is_none() => Some(grown),
            // The star of `find . -name *.md` was never meant as a wildcard for options.
            _ if !tail.is_empty() => None,
            _ if is_named && !named.runs_more() => confirm(&[], named.class, false, None).or(grown),
            _ => grown,
        }
    }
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
    does_more && grown.subcommands == risk.invocation.subcommands && grown.class >= risk.invocation.class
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
