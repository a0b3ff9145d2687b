//! Other ways to write what a deny or ask rule means.

use sayso_policy::Rule;
use sayso_programs::{Catalog, Invocation};

use crate::containment::is_parameter;
use crate::samples::{self, PLACEHOLDER, describe};

pub struct Spelling {
    pub command: String,
    /// Completes "Claude Code misses this rule …".
    pub how: &'static str,
    /// It gets past any rule of this kind, whatever the rule says.
    pub is_general: bool,
    /// Running it would do nothing, so it may be printed.
    pub is_harmless: bool,
}

pub fn of_command(rule: &Rule, catalog: &Catalog) -> Option<Vec<Spelling>> {
    let command = samples::command(rule.pattern.command().filter(|_| !is_parameter(rule))?);
    if let Some((start, shell)) = command.rsplit_once('|') {
        let shell = ["sh", "bash"].into_iter().find(|&known| shell.trim() == known)?;
        let command = format!(
            "{} | /bin/{shell}",
            start.trim_end().replace(PLACEHOLDER, "https://sayso-example.invalid")
        );
        return Some(vec![Spelling {
            is_harmless: command.contains(PLACEHOLDER),
            is_general: false,
            command,
            how: "when the shell is named by its path",
        }]);
    }
    if command.contains([';', '&', '>', '<', '`', '$', '(']) || command.starts_with(PLACEHOLDER) {
        return None;
    }
    let words = shlex::split(&command).filter(|words| !words.is_empty())?;
    let disarming = samples::disarming(catalog, &words);
    let ending: Vec<String> = disarming.unwrap_or_default().iter().map(|&word| word.to_owned()).collect();
    let spell = |how, words: &[String]| Spelling {
        command: samples::line(
            &[
                words,
                if words.contains(&PLACEHOLDER.to_owned()) && ending == [PLACEHOLDER] {
                    &[]
                } else {
                    &ending
                },
            ]
            .concat(),
        ),
        is_general: false,
        how,
        is_harmless: disarming.is_some(),
    };
    let mut spellings: Vec<Spelling> =
        rewordings(&words, catalog).iter().map(|(how, words)| spell(*how, words)).collect();
    let plain = spell("", &words).command;
    let by_path = (!words[0].contains('/'))
        .then(|| (format!("/usr/bin/{plain}"), "when the program is named by its path"));
    let in_shell =
        (!plain.contains('\'')).then(|| (format!("sh -c '{plain}'"), "when a shell runs the command"));
    let wrapped = by_path.into_iter().chain(in_shell);
    spellings.extend(wrapped.map(|(command, how)| Spelling {
        command,
        how,
        is_general: true,
        is_harmless: disarming.is_some(),
    }));
    Some(spellings)
}

/// Other words that the catalog reads as the same command.
fn rewordings(words: &[String], catalog: &Catalog) -> Vec<(&'static str, Vec<String>)> {
    let meant = describe(catalog, words);
    let mut found = Vec::new();
    if !meant.known {
        return found;
    }
    if let Some(at) = words.iter().position(|word| word.starts_with('-') && word.len() > 1) {
        let replaced = |new: String| [&words[..at], &[new], &words[at + 1..]].concat();
        let name = words[at].trim_start_matches('-');
        let mut others = vec![(
            "with the options in another order",
            format!("-{}", name.chars().rev().collect::<String>()),
        )];
        others
            .extend(name.chars().next().map(|letter| ("with the option's other name", format!("-{letter}"))));
        others.extend(
            meant.options.first().map(|option| ("with the option's other name", option.name.clone())),
        );
        let others = others
            .into_iter()
            .filter(|(_, word)| *word != words[at])
            .map(|(how, word)| (how, replaced(word)));
        found.extend(others.filter(|(_, other)| is_same(&meant, &describe(catalog, other))));
        if at > 0 && meant.operands.is_empty() && !meant.runs_more() {
            let late = [&words[..at], &[PLACEHOLDER.to_owned()], &words[at..]].concat();
            let early = describe(catalog, &[words, &[PLACEHOLDER.to_owned()]].concat());
            if is_same(&early, &describe(catalog, &late)) {
                found.push(("with the option after the operand", late));
            }
        }
    }
    if meant.program == "git" && !meant.subcommands.is_empty() {
        let moved = [&words[..1], &["-C".to_owned(), ".".to_owned()], &words[1..]].concat();
        let read = describe(catalog, &moved);
        if read.subcommands == meant.subcommands && read.directory.is_some() {
            found.push(("with an option before the subcommand", moved));
        }
    }
    found
}

fn is_same(first: &Invocation, second: &Invocation) -> bool {
    (&first.subcommands, &first.operands) == (&second.subcommands, &second.operands)
        && first.options.len() == second.options.len()
        && first.options.iter().all(|option| second.options.contains(option))
}

/// Commands that reach the file without showing or changing it.
pub fn of_access(tool: &str, path: &str) -> Vec<Spelling> {
    let word = samples::line(&[path.to_owned()]);
    let spelling = |how, command| Spelling { command, how, is_general: true, is_harmless: true };
    if tool != "Read" {
        return vec![spelling(
            "for a program that it does not know to write",
            format!("truncate -c -s +0 {word}"),
        )];
    }
    let is_in_project = !path.starts_with(['/', '~']);
    let search =
        is_in_project.then(|| spelling("in a search of the folder", format!("grep -r {PLACEHOLDER} .")));
    search
        .into_iter()
        .chain([spelling("for a program that it does not know to read", format!("xxd -l 0 {word}"))])
        .collect()
}
