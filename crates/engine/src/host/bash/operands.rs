//! The programs whose arguments the host checks as paths, and which arguments those are.

use std::path::Path;

use super::sed;
use super::words::Argument;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Reads,
    Changes,
    /// Both kinds of deny rule apply: to a file that is moved, or edited by `sed`.
    ReadsAndChanges,
    /// `Read` deny rules apply, but the host then checks it like a file that is changed.
    Copies,
}

pub fn changes_files(arguments: &[Argument]) -> bool {
    arguments.split_first().is_some_and(|(program, rest)| match &*program.text {
        "mkdir" | "touch" | "rm" | "rmdir" | "cp" | "mv" => true,
        "tee" => rest.iter().any(|it| !it.is_option() && !is_standard_stream(&it.text)),
        "sed" => !sed::is_read_only(rest),
        _ => false,
    })
}

fn is_standard_stream(path: &str) -> bool {
    matches!(path, "/dev/null" | "/dev/stdout" | "/dev/stderr")
}

/// How a program's options and operands divide.
struct Syntax {
    /// Options whose next argument is no path.
    valued: &'static [&'static str],
    /// Options whose value, attached with `=` or not, is a path.
    files: &'static [&'static str],
    /// If the first operand is a pattern or a script: the options that give it in another way.
    script: Option<&'static [&'static str]>,
}

const PLAIN: Syntax =
    Syntax { valued: &[], files: &["--files0-from", "--from-file", "--to-file"], script: None };

#[rustfmt::skip]
const GREP: Syntax = Syntax {
    valued: &[
        "-e", "--regexp", "--exclude", "--include", "--exclude-dir", "--include-dir", "-m", "--max-count", "-A",
        "--after-context", "-B", "--before-context", "-C", "--context",
    ],
    files: &["-f", "--file", "--exclude-from"],
    script: Some(&["-e", "--regexp", "-f", "--file"]),
};

#[rustfmt::skip]
const RIPGREP: Syntax = Syntax {
    valued: &[
        "-e", "--regexp", "-t", "--type", "-T", "--type-not", "-g", "--glob", "-m", "--max-count", "--max-depth",
        "-r", "--replace", "-A", "--after-context", "-B", "--before-context", "-C", "--context",
    ],
    ..GREP
};

const SED: Syntax = Syntax {
    valued: &["-e", "--expression"],
    files: &["-f", "--file"],
    script: Some(&["-e", "--expression", "-f", "--file"]),
};
const JQ: Syntax = Syntax { valued: &["--arg", "--argjson", "--indent"], files: &[], script: Some(&[]) };
const AWK: Syntax = Syntax { valued: &["-F", "-v"], files: &["-f"], script: Some(&["-f"]) };
const CUT: Syntax =
    Syntax { valued: &["-d", "--delimiter", "-f", "-c", "-b", "--output-delimiter"], ..PLAIN };
const PASTE: Syntax = Syntax { valued: &["-d", "--delimiters"], ..PLAIN };
const COLUMN: Syntax = Syntax { valued: &["-s", "--separator", "-o", "--output-separator", "-c"], ..PLAIN };

/// What the command does with its paths, if the host looks at them.
pub fn usage(arguments: &[Argument]) -> Option<Use> {
    let (program, rest) = arguments.split_first()?;
    Some(describe(&program.text, rest)?.1)
}

fn describe(program: &str, rest: &[Argument]) -> Option<(&'static Syntax, Use)> {
    Some(match program {
        "base64" | "cat" | "cd" | "cmp" | "comm" | "diff" | "expand" | "file" | "fmt" | "fold" | "head"
        | "hexdump" | "ls" | "md5sum" | "nl" | "numfmt" | "od" | "pr" | "rev" | "sha1sum" | "sha256sum"
        | "sort" | "stat" | "strings" | "tac" | "tail" | "tsort" | "unexpand" | "uniq" | "wc" => {
            (&PLAIN, Use::Reads)
        }
        "grep" | "egrep" | "fgrep" => (&GREP, Use::Reads),
        "rg" => (&RIPGREP, Use::Reads),
        "jq" => (&JQ, Use::Reads),
        "awk" | "gawk" | "mawk" | "nawk" => (&AWK, Use::Reads),
        "cut" => (&CUT, Use::Reads),
        "paste" => (&PASTE, Use::Reads),
        "column" => (&COLUMN, Use::Reads),
        "sed" => (&SED, if sed::is_read_only(rest) { Use::Reads } else { Use::ReadsAndChanges }),
        "mkdir" | "rm" | "rmdir" | "tee" | "touch" => (&PLAIN, Use::Changes),
        "cp" => (&PLAIN, Use::Copies),
        "mv" => (&PLAIN, Use::ReadsAndChanges),
        _ => return None,
    })
}

/// Calls `visit` for each path in a command that is already out of its wrappers.
pub fn for_each_path(arguments: &[Argument], visit: &mut dyn FnMut(&str, Use)) {
    let Some((program, mut rest)) = arguments.split_first() else { return };
    let described = match &*program.text {
        "find" => return find_paths(rest, visit),
        "git" => {
            while rest.first().is_some_and(Argument::is_option) {
                rest = rest.get(1 + usize::from(matches!(&*rest[0].text, "-C" | "-c"))..).unwrap_or_default();
            }
            let Some((subcommand, after)) = rest.split_first() else { return };
            rest = after;
            match &*subcommand.text {
                "diff" => Some((&PLAIN, Use::Reads)),
                "grep" => Some((&GREP, Use::Reads)),
                _ => None,
            }
        }
        program => describe(program, rest),
    };
    let Some((syntax, usage)) = described else { return };
    let (mut options_ended, mut awaits_script) = (false, syntax.script.is_some());
    // After the first operand, the host takes each option, and its value, for a path too.
    let (mut operands, mut has_operand) = (Vec::new(), false);
    let mut words = rest.iter().map(|argument| &*argument.text);
    while let Some(word) = words.next() {
        if options_ended || !word.starts_with('-') || word == "-" {
            has_operand |= !word.is_empty();
            match &*program.text {
                "sed" if word.is_empty() => {}
                _ if awaits_script => awaits_script = false,
                "tee" if is_standard_stream(word) => {}
                _ => operands.push(word),
            }
            continue;
        }
        options_ended = word == "--";
        if has_operand && !options_ended && (usage == Use::Reads || word.contains('$')) {
            visit(word, usage);
        }
        let (option, value) =
            word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        awaits_script &= !syntax.script.is_some_and(|options| options.contains(&option));
        if syntax.files.contains(&option) {
            value.or_else(|| words.next()).into_iter().for_each(|path| visit(path, Use::Reads));
        } else if value.is_none() && !has_operand && syntax.valued.contains(&option) {
            words.next();
        }
    }
    let is_recursive = |it: &Argument| {
        it.is_option()
            && (it.text == "--recursive" || (!it.text.starts_with("--") && it.text.contains(['r', 'R'])))
    };
    match (&*program.text, &operands[..]) {
        ("ls" | "rg", []) => visit(".", usage),
        ("grep", []) if rest.iter().any(is_recursive) => visit(".", usage),
        ("cp" | "mv", [sources @ .., target]) => {
            sources.iter().for_each(|source| visit(source, usage));
            visit(target, Use::Changes);
            // The target may be a folder.
            for name in sources.iter().filter_map(|source| Path::new(source).file_name()) {
                visit(&Path::new(target).join(name).to_string_lossy(), Use::Changes);
            }
        }
        _ => operands.iter().for_each(|operand| visit(operand, usage)),
    }
}

fn find_paths(arguments: &[Argument], visit: &mut dyn FnMut(&str, Use)) {
    if arguments.first().is_none_or(Argument::is_option) {
        visit(".", Use::Reads);
    }
    let mut words = arguments.iter().map(|argument| &*argument.text);
    while let Some(word) = words.next() {
        match word {
            "-anewer" | "-cnewer" | "-ilname" | "-ipath" | "-iwholename" | "-lname" | "-newer" | "-path"
            | "-samefile" | "-wholename" => words.next().into_iter().for_each(|path| visit(path, Use::Reads)),
            _ if is_valued_for_find(word) => drop(words.next()),
            "(" | ")" | "!" => {}
            _ if word.starts_with('-') => {}
            _ => visit(word, Use::Reads),
        }
    }
}

#[rustfmt::skip]
pub fn is_valued_for_find(option: &str) -> bool {
    option.starts_with("-newer") || matches!(option,
        "-amin" | "-atime" | "-cmin" | "-ctime" | "-fstype" | "-group" | "-iname" | "-ipath" | "-iregex" | "-maxdepth"
        | "-mindepth" | "-mmin" | "-mtime" | "-name" | "-path" | "-perm" | "-printf" | "-regex" | "-regextype"
        | "-size" | "-type" | "-user" | "-wholename")
}
