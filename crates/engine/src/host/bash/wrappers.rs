//! The programs that the host looks through, to the command that they run.
//!
//! It has three lists: a short one for allow rules, one with `env` for the checks on syntax and paths, and
//! a long one for deny and ask rules.

use super::words::Argument;

type Arguments<'w, 'a> = &'w [Argument<'a>];

/// For allow rules: the command inside wrappers in the few spellings that the host takes.
pub fn innermost_for_allow<'w, 'a>(arguments: Arguments<'w, 'a>) -> Arguments<'w, 'a> {
    std::iter::successors(Some(arguments), |outer| inside_for_allow(outer)).last().unwrap_or(arguments)
}

fn inside_for_allow<'w, 'a>(arguments: Arguments<'w, 'a>) -> Option<Arguments<'w, 'a>> {
    let (wrapper, rest) = arguments.split_first()?;
    let raw = |at: usize| rest.get(at).map_or("", |argument| &argument.raw);
    let skipped = match &*wrapper.text {
        "time" | "nohup" | "builtin" | "noglob" => 0,
        "command" => rest.iter().take_while(|it| it.raw == "-p" || it.raw == "--").count(),
        "nice" if raw(0) == "-n" && is_integer(raw(1)) => 2,
        "nice" => usize::from(raw(0).starts_with('-') && is_integer(raw(0))),
        "stdbuf" => {
            let is_buffering =
                |it: &&Argument| matches!(it.raw.as_bytes(), [b'-', b'i' | b'o' | b'e', _, ..]);
            Some(rest.iter().take_while(is_buffering).count()).filter(|&count| count > 0)?
        }
        "timeout" => timeout_length(rest).filter(|&length| is_duration(raw(length - 1)))?,
        _ => return None,
    };
    rest.get(skipped..).filter(|inner| inner.first().is_some_and(|name| !name.is_option()))
}

/// For the read-only set: fewer still.
pub fn inside_for_read_only<'w, 'a>(mut arguments: Arguments<'w, 'a>) -> Arguments<'w, 'a> {
    while arguments.first().is_some_and(|name| matches!(&*name.text, "command" | "builtin" | "noglob"))
        && let Some(inner) = inside_for_allow(arguments)
    {
        arguments = inner;
    }
    while let [wrapper, duration, inner @ ..] = arguments
        && wrapper.text == "timeout"
        && is_duration(&duration.raw)
        && inner.first().is_some_and(|name| name.text != "cd")
    {
        arguments = inner;
    }
    arguments
}

/// For the checks on syntax and paths: the innermost command, or what hides it.
pub fn innermost<'w, 'a>(mut arguments: Arguments<'w, 'a>) -> Result<Arguments<'w, 'a>, &'static str> {
    loop {
        let Some((wrapper, rest)) = arguments.split_first() else { return Ok(arguments) };
        let inner = match &*wrapper.text {
            "timeout" => {
                &rest[timeout_length(rest)
                    .ok_or("an option or a duration of `timeout` that it does not know")?..]
            }
            "env" => {
                let inner = skip_options(rest, &["-u"], true);
                let mut options = rest[..rest.len() - inner.len()].iter().filter(|it| it.is_option());
                if options.any(|option| !matches!(&*option.text, "-i" | "-u" | "-0" | "-v")) {
                    return Err("an option of `env` that it does not know");
                }
                inner
            }
            "stdbuf" => skip_options(rest, &["-i", "-o", "-e"], false),
            "command"
                if rest
                    .iter()
                    .take_while(|it| it.is_option())
                    .any(|it| it.text.starts_with("--") && it.text != "--") =>
            {
                rest
            }
            "nice" | "nohup" | "time" => inside_for_allow(arguments).unwrap_or(rest),
            _ => inside_for_allow(arguments).unwrap_or_default(),
        };
        match inner.first() {
            None => return Ok(arguments),
            Some(name) if name.is_option() => return Err("an option of a wrapper that it does not know"),
            Some(_) => arguments = inner,
        }
    }
}

/// For deny and ask rules: the command inside one wrapper, however the wrapper is spelled.
pub fn inside_for_deny<'w, 'a>(arguments: Arguments<'w, 'a>) -> Option<Arguments<'w, 'a>> {
    let (wrapper, rest) = arguments.split_first()?;
    let (valued, operands): (&[&str], usize) = match base_name(&wrapper.text) {
        "time" if wrapper.text != "time" && rest.first().is_some_and(Argument::is_option) => return None,
        "time" | "nohup" | "builtin" | "noglob" | "nocorrect" | "setsid" | "unshare" => (&[], 0),
        "command" | "nice" => return inside_for_allow(arguments),
        "sudo" | "doas" => (&["-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "--user", "--group"], 0),
        "env" => (&["-u", "-C", "--unset", "--chdir"], 0),
        "exec" => (&["-a"], 0),
        "stdbuf" if rest.first()?.is_option() => (&["-i", "-o", "-e"], 0),
        "xargs" => (&["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"], 0),
        "watch" => (&["-n", "--interval"], 0),
        "ionice" => (&["-c", "-n"], 0),
        "strace" | "ltrace" => (&["-e", "-o", "-p", "-s"], 0),
        "nsenter" => (&["-t"], 0),
        "timeout" => (&["-k", "-s", "--kill-after", "--signal"], 1),
        "flock" => (&["-w", "-E"], 1),
        "taskset" | "chrt" => {
            (&[], usize::from(skip_options(rest, &[], false).first()?.text.starts_with(char::is_numeric)))
        }
        _ => return None,
    };
    let inner = skip_options(skip_options(rest, valued, true).get(operands..)?, &[], false);
    (!inner.is_empty()).then_some(inner)
}

/// A program's name without its folder and without `.exe`.
pub fn base_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    name.strip_suffix(".exe").unwrap_or(name)
}

fn skip_options<'w, 'a>(
    mut rest: Arguments<'w, 'a>,
    valued: &[&str],
    assignments: bool,
) -> Arguments<'w, 'a> {
    while let Some(first) = rest.first()
        && (first.is_option() || (assignments && first.text.contains('=')))
    {
        rest = rest.get(1 + usize::from(valued.contains(&&*first.text))..).unwrap_or_default();
    }
    rest
}

/// How many arguments are `timeout`'s own.
fn timeout_length(rest: Arguments) -> Option<usize> {
    let mut at = 0;
    loop {
        at += match &*rest.get(at)?.text {
            "-v" | "--verbose" | "--foreground" | "--preserve-status" => 1,
            "-k" | "-s" | "--kill-after" | "--signal" => 2,
            option if ["-k", "-s", "--kill-after=", "--signal="].iter().any(|it| option.starts_with(it)) => 1,
            duration => return is_duration(duration).then_some(at + 1),
        };
    }
}

fn is_duration(text: &str) -> bool {
    let number = text.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(text);
    number.splitn(2, '.').all(super::is_number)
}

fn is_integer(text: &str) -> bool {
    super::is_number(text.strip_prefix('-').unwrap_or(text))
}
