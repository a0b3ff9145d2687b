//! The two forms of `sed` that the host trusts: printing lines by number, and one plain substitution.

use super::is_number;
use super::words::Argument;

const EXTENDED: &[&str] = &["-E", "-r", "--regexp-extended", "--posix"];
const PRINTING: &[&str] = &["-n", "--quiet", "--silent", "-z", "--zero-terminated"];
const IN_PLACE: &[&str] = &["-i", "--in-place"];

pub fn is_read_only(arguments: &[Argument]) -> bool {
    !arguments.iter().any(|argument| argument.glob) && is_trusted(arguments, false)
}

/// With `edits`, as in `acceptEdits` mode, a substitution may name files and change them.
pub fn is_trusted(arguments: &[Argument], edits: bool) -> bool {
    let mut operands = arguments.iter().filter(|argument| !argument.is_option());
    let Some(script) = operands.next().map(|script| script.text.trim()) else { return false };
    let options = || {
        arguments
            .iter()
            .filter(|argument| argument.is_option() && argument.text != "--")
            .map(|option| &*option.text)
    };
    let takes = |extra: &[&str]| {
        let is_known = |option: &str| EXTENDED.contains(&option) || extra.contains(&option);
        options().all(|option| {
            is_known(option)
                || (!option.starts_with("--")
                    && option[1..].chars().all(|letter| is_known(&format!("-{letter}"))))
        })
    };
    if script.split(';').all(prints_lines) {
        let is_quiet = |option: &str| {
            PRINTING[..3].contains(&option) || (!option.starts_with("--") && option.contains('n'))
        };
        return takes(PRINTING) && options().any(is_quiet);
    }
    is_plain_substitution(script)
        && if edits { takes(IN_PLACE) } else { takes(&[]) && operands.next().is_none() }
}

fn prints_lines(command: &str) -> bool {
    command
        .trim()
        .strip_suffix('p')
        .is_some_and(|lines| lines.is_empty() || lines.splitn(2, ',').all(is_number))
}

fn is_plain_substitution(script: &str) -> bool {
    let ["s", _, _, flags] = script.split('/').collect::<Vec<_>>()[..] else { return false };
    flags.bytes().all(|flag| b"gpiImM123456789".contains(&flag))
        && flags.bytes().filter(u8::is_ascii_digit).count() <= 1
        && script.is_ascii()
        && !script.contains([';', '{', '}', '#', '\n'])
        && !["/!", "s\\", "\\|", "\\%", "\\@"].iter().any(|text| script.contains(text))
        && !script.replace(r"\\", "").contains("\\/")
        && !resembles_other_command(script)
}

/// The host also refuses what would be an address, or the command `w`, `e` or `y`, in another place.
fn resembles_other_command(script: &str) -> bool {
    let runs_or_writes = ['w', 'W', 'e', 'E'];
    let after = |mark: char| script.match_indices(mark).map(|(at, _)| (&script[..at], &script[at + 1..]));
    after(' ').any(|(_, rest)| rest.starts_with(runs_or_writes))
        || after(',').any(|(_, rest)| rest.trim_start().starts_with(['+', '-']))
        || after('~').any(|(before, rest)| {
            before.trim_end().ends_with(|c: char| c.is_ascii_digit() || c == '$')
                && rest.trim_start().starts_with(|c: char| c.is_ascii_digit())
        })
        || (after('y').any(|(_, rest)| !rest.is_empty() && !rest.starts_with('\\'))
            && script.contains(runs_or_writes))
}
