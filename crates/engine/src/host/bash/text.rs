//! What the host concludes from a line's characters alone, whatever they mean to the shell.

/// Longer lines are not parsed at all.
const MAX_CHARACTERS: usize = 10_000;

/// What makes the host give up on the line before it parses it.
pub fn obstacle(line: &str) -> Option<&'static str> {
    let bytes = line.as_bytes();
    if bytes.len() > MAX_CHARACTERS && line.encode_utf16().count() > MAX_CHARACTERS {
        return Some("more than 10,000 characters");
    }
    if !line.is_ascii() && line.chars().any(is_unusual_space) {
        return Some("an unusual or invisible space");
    }
    for (at, &byte) in bytes.iter().enumerate() {
        let after = || &bytes[at + 1..];
        match byte {
            0..=8 | 11..=31 | 127 => return Some("a control character"),
            b'\\' if escapes_blank(&bytes[..at], after()) => {
                return Some("a backslash before a space or line break");
            }
            b'~' if after().starts_with(b"[") => return Some("zsh's `~[`"),
            b'=' if after().first().is_some_and(|next| next.is_ascii_alphabetic() || *next == b'_')
                && bytes[..at].last().is_none_or(|last| b" \t\n;&|".contains(last)) =>
            {
                return Some("zsh's `=command`");
            }
            b'<' if is_number_range(after()) => return Some("zsh's `<1-9>`"),
            _ => {}
        }
    }
    (line.contains('{') && quotes_within_braces(bytes)).then_some("a quote after an opening brace")
}

fn is_unusual_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}'))
}

/// A line may be continued only after a blank.
fn escapes_blank(before: &[u8], after: &[u8]) -> bool {
    match after.first() {
        Some(b' ' | b'\t') => true,
        Some(b'\n') => {
            let backslashes = before.iter().rev().take_while(|&&byte| byte == b'\\').count();
            backslashes % 2 == 0 && !matches!(before[..before.len() - backslashes].last(), Some(b' ' | b'\t'))
        }
        _ => false,
    }
}

fn is_number_range(text: &[u8]) -> bool {
    let mut rest = text.iter().filter(|byte| !byte.is_ascii_digit());
    rest.next() == Some(&b'-') && rest.next() == Some(&b'>')
}

/// Comments and here-documents count as code here.
fn quotes_within_braces(line: &[u8]) -> bool {
    let (mut quote, mut open) = (None, false);
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\'' | b'"', _) if open => return true,
            (b'\\', None) if open => {}
            (b'\\', None | Some(b'"')) => drop(bytes.next()),
            (b'\'' | b'"', None) => quote = Some(byte),
            (_, Some(closing)) if byte == closing => quote = None,
            (b'{', None) => open = true,
            (b'}', _) => open = false,
            _ => {}
        }
    }
    false
}

/// The first thing that keeps the line from being plain. Only in a plain line does a command pass without
/// a rule: as read-only, or as a file command in `acceptEdits` mode.
pub fn ornament(line: &str) -> Option<&'static str> {
    let bytes = line.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        let starts_word = || before.last().is_none_or(|last| b" \t;&|<>".contains(last));
        at += 1;
        match byte {
            b'\'' => at += after.iter().position(|&byte| byte == b'\'')? + 1,
            b'"' => match double_quoted_length(after) {
                Some(length) => at += length,
                None => return Some("an expansion"),
            },
            b'\\' if !after.starts_with(b"\n") => at += 1,
            b'\\' | b'\n' => return Some("a line break"),
            b'$' | b'`' => return Some("an expansion"),
            b'#' if starts_word() => return Some("a comment"),
            b'~' if starts_word() || matches!(before.last(), Some(b'=' | b':')) => return Some("`~`"),
            b'=' if after.starts_with(b"=") => return Some("an unquoted `==`"),
            b';' if after.trim_ascii().is_empty() => return Some("a `;` at its end"),
            b'&' if after.starts_with(b"&") => at += 1,
            b'&' => return Some("`&`, `&>` or `|&`"),
            b'<' | b'>' => match plain_redirect_length(before, &bytes[at - 1..]) {
                Some(length) => at += length - 1,
                None => return Some("a here-document or an unusual redirect"),
            },
            b'!' | b'(' | b')' | b'[' | b']' | b'{' | b'}' => return Some("an unquoted bracket or `!`"),
            128.. => return Some("an unquoted character beyond ASCII"),
            _ => {}
        }
    }
    None
}

/// With the closing quote; `None` if something is expanded before it.
fn double_quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        match *text.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 1,
            b'`' => return None,
            b'$' if text
                .get(at + 1)
                .is_some_and(|c| c.is_ascii_alphanumeric() || b"_{([?$!#@*-".contains(c)) =>
            {
                return None;
            }
            _ => {}
        }
        at += 1;
    }
}

fn plain_redirect_length(before: &[u8], text: &[u8]) -> Option<usize> {
    let apart = matches!(before, [.., b' ' | b'\t']);
    let numbered = matches!(before, [.., b' ' | b'\t', b'1' | b'2']);
    match text {
        [b'<', b'<' | b'&' | b'>' | b'(', ..] => None,
        [b'<', ..] => apart.then_some(1),
        _ if !apart && !numbered => None,
        [b'>', b'&', b'1' | b'2', ..] => Some(3),
        [b'>', b'&' | b'|' | b'(', ..] => None,
        [b'>', b'>', ..] => Some(2),
        _ => Some(1),
    }
}

/// Where `part` starts in `whole`, if it is a slice of it.
pub fn offset_in(whole: &str, part: &str) -> Option<usize> {
    let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    (offset + part.len() <= whole.len()).then_some(offset)
}
