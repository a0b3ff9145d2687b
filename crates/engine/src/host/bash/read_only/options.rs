//! Holds a command's arguments against the options that the host takes for harmless.

use crate::host::bash::is_number;
use crate::host::bash::words::Argument;

#[derive(Clone, Copy)]
pub struct Options {
    pub switches: &'static [&'static str],
    /// Options that take a number.
    pub numbers: &'static [&'static str],
    /// Options that take any text.
    pub texts: &'static [&'static str],
}

pub const NONE: Options = Options { switches: &[], numbers: &[], texts: &[] };

impl Options {
    /// The operands, if every option is known and spelled as the host expects: a value stands apart or
    /// after `=`, and only switches are run together.
    pub fn operands<'w>(&self, program: &str, arguments: &'w [Argument]) -> Option<Vec<&'w str>> {
        let mut operands = Vec::new();
        let mut words = arguments.iter().map(|argument| &*argument.text);
        while let Some(word) = words.next() {
            if word == "--" {
                break;
            } else if !word.starts_with('-') || word == "-" {
                operands.push(word);
                // The rest belongs to the command that it runs.
                if program == "xargs" {
                    break;
                }
            } else if !self.accepts(program, word, &mut words) {
                return None;
            }
        }
        operands.extend(words);
        Some(operands)
    }

    fn accepts<'w>(&self, program: &str, word: &'w str, rest: &mut impl Iterator<Item = &'w str>) -> bool {
        let (option, attached) =
            word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        if self.switches.contains(&option) {
            return attached.is_none();
        }
        if self.numbers.contains(&option) {
            return attached.or_else(|| rest.next()).is_some_and(is_number);
        }
        if self.texts.contains(&option) {
            let is_reverse_order = program == "git" && option == "--sort" && attached.is_some();
            return attached.or_else(|| rest.next()).is_some_and(|value| {
                (is_reverse_order || !value.starts_with('-'))
                    && (program != "git" || is_safe_for_git(option, value))
            });
        }
        let is_switch = |letter: u8| self.switches.iter().any(|switch| switch.as_bytes() == [b'-', letter]);
        match (program, word.split_at_checked(2)) {
            ("git", _) if is_number(&word[1..]) => true,
            ("grep" | "rg", Some((option, value))) if is_number(value) => {
                self.numbers.contains(&option) || self.texts.contains(&option)
            }
            _ => word[1..].bytes().all(is_switch),
        }
    }
}

/// A format must not be one that the configuration names, nor check a signature.
fn is_safe_for_git(option: &str, value: &str) -> bool {
    if matches!(option, "--format" | "--sort") && value.contains("signature") {
        return false;
    }
    if !matches!(option, "--format" | "--pretty") {
        return true;
    }
    let is_built_in =
        matches!(value, "" | "oneline" | "short" | "medium" | "full" | "fuller" | "email" | "raw");
    let is_spelled_out = value.contains('%') || value.starts_with("format:") || value.starts_with("tformat:");
    (is_built_in || is_spelled_out)
        && !value.split('%').skip(1).any(|rest| rest.trim_start_matches(['+', '-', ' ']).starts_with('G'))
}
