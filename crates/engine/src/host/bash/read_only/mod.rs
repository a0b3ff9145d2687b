//! The commands that the host runs without a rule. This records what it does, not what is true.

mod git;
mod options;
mod programs;

use self::options::{NONE, Options};
use super::words::Argument;
use super::{hazards, is_number, sed};

/// `arguments` start with the program's name.
pub fn contains(arguments: &[Argument]) -> bool {
    let Some((program, rest)) = arguments.split_first() else { return false };
    let program = &*program.text;
    // With a wildcard among the arguments, the host does not look at the others.
    if rest.iter().any(|argument| argument.glob) {
        return takes_wildcards(program);
    }
    let words = || rest.iter().map(|argument| &*argument.text);
    let is = |forms: &[&str]| matches!(rest, [only] if forms.contains(&&*only.text));
    match program {
        "basename" | "cal" | "cat" | "cmp" | "column" | "comm" | "cut" | "df" | "diff" | "dirname" | "du"
        | "echo" | "expand" | "expr" | "false" | "find" | "fmt" | "fold" | "free" | "groups" | "head"
        | "hexdump" | "id" | "locale" | "ls" | "nl" | "nproc" | "numfmt" | "od" | "paste" | "pr"
        | "readlink" | "realpath" | "rev" | "seq" | "sleep" | "stat" | "strings" | "tac" | "tail" | "tr"
        | "true" | "tsort" | "type" | "uname" | "unexpand" | "uptime" | "wc" => true,
        "pwd" | "whoami" => rest.is_empty(),
        "cd" => rest.len() <= 1 && words().all(|word| word == "-" || !word.starts_with('-')),
        "history" => rest.len() <= 1 && words().all(is_number),
        "ifconfig" => rest.len() <= 1 && words().all(|word| word.starts_with(char::is_alphabetic)),
        "arch" => rest.is_empty() || is(&["-h", "--help"]),
        "claude" => is(&["-h", "--help"]),
        "ip" => is(&["addr"]),
        "node" => is(&["-v", "--version"]),
        "python" | "python3" => is(&["--version"]),
        "which" => WHICH.operands(program, rest).is_some(),
        "test" => is_plain_test(rest),
        "printf" => is_plain_printf(rest),
        "uniq" => is_uniq_without_files(rest),
        "jq" => {
            let is_risky =
                |word: &str| word.contains('`') || word.contains("$ENV") || hazards::has_word(word, "env");
            let mut from_filter =
                words().skip_while(|word| word.starts_with('-') && *word != "--").peekable();
            let has_values = words().any(|word| matches!(word, "--arg" | "--argjson" | "--indent"));
            from_filter.peek().is_some()
                && (has_values || !from_filter.any(|word| word.starts_with('-')))
                && !words().any(is_risky)
        }
        "docker" if matches!(words().next(), Some("ps" | "images")) => !words().any(selects_daemon),
        _ if words().any(may_expand) => false,
        "sed" => sed::is_read_only(rest),
        "git" => git::is_read_only(rest),
        _ => programs::is_read_only(program, rest),
    }
}

const WHICH: Options =
    Options { switches: &["-a", "-p", "-s", "-v", "-w", "-V", "--all", "--help", "--version"], ..NONE };

#[rustfmt::skip]
fn takes_wildcards(program: &str) -> bool {
    matches!(program,
        "basename" | "cat" | "cd" | "cmp" | "column" | "cut" | "df" | "diff" | "dirname" | "du" | "echo" | "egrep"
        | "fgrep" | "grep" | "head" | "hexdump" | "ls" | "md5sum" | "nl" | "od" | "readlink" | "realpath" | "rev"
        | "sha1sum" | "sha256sum" | "stat" | "strings" | "tac" | "tail" | "tr" | "wc")
}

/// The host looks at the text after its quotes are gone, so a quoted `$` counts too.
fn may_expand(word: &str) -> bool {
    word.contains(['$', '`']) || (word.contains('{') && (word.contains(',') || word.contains("..")))
}

fn selects_daemon(word: &str) -> bool {
    let is_cluster = word.starts_with('-') && !word.starts_with("--");
    (is_cluster && word.contains(['H', 'c', 'r']))
        || ["--host", "--context", "--config", "--url", "--connection"].iter().any(|it| word.starts_with(it))
}

fn is_plain_test(arguments: &[Argument]) -> bool {
    let is_operator =
        |it: &Argument| !matches!(&*it.text, "-v" | "-R" | "-a" | "-o") && !it.text.starts_with("--");
    let (first, last) = (arguments.first(), arguments.last());
    arguments.iter().all(|it| is_operator(it) && !it.text.contains('['))
        && !last.is_some_and(Argument::is_option)
        && first.is_none_or(|first| !first.is_option() || arguments.len() == 2)
}

fn is_plain_printf(arguments: &[Argument]) -> bool {
    let (format, values) = match arguments {
        [end, format, values @ ..] if end.text == "--" => (format, values),
        [format, values @ ..] if !format.is_option() => (format, values),
        _ => return arguments.is_empty(),
    };
    let text = format.text.replace("%%", "");
    let mut conversions =
        text.split('%').skip(1).filter_map(|rest| rest.chars().find(|c| !"-+ #0123456789.".contains(*c)));
    let all_numbers = || values.iter().all(|value| value.text.parse::<f64>().is_ok());
    !text.contains('$')
        && !text.contains("\\u")
        && conversions.all(|conversion| match conversion {
            'n' => false,
            's' | 'b' | 'q' | 'c' => true,
            _ => conversion != '*' && all_numbers(),
        })
}

fn is_uniq_without_files(arguments: &[Argument]) -> bool {
    let mut words = arguments.iter().map(|argument| &*argument.text).peekable();
    while let Some(word) = words.next() {
        if matches!(word, "-f" | "-s" | "-w") {
            words.next_if(|value| is_number(value));
        } else if !word.starts_with("--")
            && !word
                .strip_prefix('-')
                .is_some_and(|it| !it.is_empty() && it.bytes().all(|c| c.is_ascii_alphabetic()))
        {
            return false;
        }
    }
    true
}
