//! Commands that the host parses, but won't match to a wildcard rule because of what they may do.

use super::line::Simple;
use super::words::Argument;
use super::{is_number, variables, wrappers};

/// What in `command` makes the host ask about the whole line.
pub fn obstacle(command: &Simple) -> Option<&'static str> {
    let texts = command.words().filter(|it| !it.document).map(|it| &it.text);
    let has_comment = texts.chain(&command.assignments).any(|text| hides_comment(text));
    has_comment.then_some("a quoted line that starts with `#`").or_else(|| in_command(command))
}

/// Those obstacles that hold in the sandbox too.
pub fn in_command(command: &Simple) -> Option<&'static str> {
    if command.words().any(|argument| variables::names_environment_file(&argument.text)) {
        return Some("`/proc/*/environ`");
    }
    let (program, rest) = match wrappers::innermost(&command.arguments) {
        Ok(arguments) => arguments.split_first()?,
        Err(obstacle) => return Some(obstacle),
    };
    let any = |test: fn(&str) -> bool| rest.iter().any(|argument| test(&argument.text));
    let any_unknown = || rest.iter().any(|argument| argument.unknown);
    match &*program.text {
        _ if program.unknown || program.text.is_empty() => Some("a command without a known name"),
        "." | "alias" | "bind" | "complete" | "enable" | "eval" | "exec" | "hash" | "let" | "mapfile"
        | "nocorrect" | "readarray" | "source" | "trap" => Some("a builtin that can run other commands"),
        "autoload" | "emulate" | "repeat" | "setopt" | "shopt" | "sysopen" | "unsetopt" | "zmodload"
        | "zpty" | "ztcp" => Some("a builtin that changes how the shell works"),
        "chrt" | "flock" | "ionice" | "ltrace" | "nsenter" | "script" | "setsid" | "strace" | "taskset"
        | "unshare" | "watch"
            if !rest.is_empty() =>
        {
            Some("a program that starts another")
        }
        "xargs" => {
            let target = wrappers::inside_for_deny(wrappers::innermost(&command.arguments).ok()?)?;
            matches!(&*target[0].text, "find" | "jq").then_some("`xargs` before `find` or `jq`")
        }
        "find" => find(rest),
        "jq" if any(is_code_for_jq) => Some("a `jq` that may load code or files"),
        "awk" | "gawk" | "mawk" | "nawk"
            if any(is_code_for_awk) || rest.iter().any(|it| it.unknown || it.glob) =>
        {
            Some("an `awk` that may run commands")
        }
        "set" => set(rest),
        "unset" if any(variables::is_special) => Some("`unset` on one of the shell's own variables"),
        "printf" if any_unknown() => Some("an expansion after `printf`"),
        "test" | "[" | "[[" if compares_text_as_number(rest) => Some("a comparison of text as a number"),
        name if variables::declares(name) && any_unknown() => Some("an expansion in a declaration"),
        _ => None,
    }
}

fn hides_comment(text: &str) -> bool {
    text.contains('\n')
        && text.split('\n').skip(1).any(|line| line.trim_start_matches([' ', '\t']).starts_with('#'))
}

fn find(arguments: &[Argument]) -> Option<&'static str> {
    if arguments.iter().any(|argument| argument.glob) {
        return Some("an unquoted wildcard after `find`");
    }
    let mut words = arguments.iter().map(|argument| &*argument.text);
    while let Some(word) = words.next() {
        match word {
            "-delete" | "-exec" | "-execdir" | "-files0-from" | "-fls" | "-fprint" | "-fprint0"
            | "-fprintf" | "-ok" | "-okdir" => return Some("a `find` that can run commands or change files"),
            _ if super::operands::is_valued_for_find(word) => drop(words.next()),
            _ => {}
        }
    }
    None
}

fn is_code_for_jq(argument: &str) -> bool {
    let option = argument.split('=').next().unwrap_or(argument);
    let is_cluster = argument.starts_with('-') && !argument.starts_with("--");
    matches!(option, "--from-file" | "--rawfile" | "--slurpfile" | "--library-path" | "--run-tests")
        || (is_cluster && argument.contains(['f', 'L']))
        || calls(argument, "system")
        || has_word(argument, "include")
        || has_word(argument, "import")
}

fn is_code_for_awk(argument: &str) -> bool {
    let loads = ["-f", "-i", "-l", "-E", "--file", "--include", "--load", "--exec"];
    may_run_in_awk(argument) || loads.iter().any(|option| argument.starts_with(option))
}

/// Whether the text, as an `awk` program, seems to pipe to a command, to call one or to load code.
pub fn may_run_in_awk(text: &str) -> bool {
    let pipes = text.match_indices('|').any(|(at, _)| {
        let after = &text[at + 1..];
        let next_mark = after.chars().find(|c| "\"/|%;#{}".contains(*c));
        !text[..at].ends_with('|') && (next_mark == Some('"') || after.trim_start().starts_with("getline"))
    });
    let calls_indirectly = text.split('@').skip(1).any(|after| {
        let (name, rest) = after.split_at(after.find(|c| !is_word_character(c)).unwrap_or(after.len()));
        matches!(name, "load" | "include") || (!name.is_empty() && rest.trim_start().starts_with('('))
    });
    pipes || calls_indirectly || calls(text, "system") || calls(text, "extension")
}

fn calls(text: &str, function: &str) -> bool {
    text.match_indices(function).any(|(at, _)| {
        !text[..at].ends_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text[at + function.len()..].trim_start().starts_with('(')
    })
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub fn has_word(text: &str, word: &str) -> bool {
    text.split(|c| !is_word_character(c)).any(|it| it == word)
}

fn set(arguments: &[Argument]) -> Option<&'static str> {
    let harmless = |pair: (usize, &Argument)| match pair.1.text.strip_prefix(['-', '+']) {
        Some(letters) => letters.bytes().all(|letter| b"-efouvxCE".contains(&letter)),
        None if pair.0 > 0 && arguments[pair.0 - 1].text.ends_with('o') => {
            matches!(
                &*pair.1.text,
                "errexit" | "noclobber" | "noglob" | "nounset" | "pipefail" | "verbose" | "xtrace"
            )
        }
        None => true,
    };
    (!arguments.iter().enumerate().all(harmless)).then_some("a `set` that changes how the shell works")
}

fn compares_text_as_number(arguments: &[Argument]) -> bool {
    arguments.windows(3).any(|three| {
        matches!(&*three[1].text, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
            && [&three[0], &three[2]].iter().any(|side| !is_number(side.text.trim_start_matches('-')))
    })
}
