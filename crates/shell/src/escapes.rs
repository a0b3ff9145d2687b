//! Backslash escapes, as in `$'…'` and in `printf`'s format.

pub fn decode_escapes(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        bytes.extend(before.as_bytes());
        rest = decode_one(escape, &mut bytes).unwrap_or_else(|| {
            bytes.push(b'\\');
            escape
        });
    }
    bytes.extend(rest.as_bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Decodes the escape that `text` starts with, after its backslash, and returns the text that is left.
fn decode_one<'t>(text: &'t str, bytes: &mut Vec<u8>) -> Option<&'t str> {
    let first = *text.as_bytes().first()?;
    let (byte, rest) = match first {
        b'0'..=b'7' => number(text, 8, 3).map(|(value, rest)| (value as u8, rest))?,
        b'x' => number(&text[1..], 16, 2).map(|(value, rest)| (value as u8, rest))?,
        b'u' | b'U' => {
            let (value, rest) = number(&text[1..], 16, if first == b'u' { 4 } else { 8 })?;
            let character = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            return Some(rest);
        }
        b'c' => (text.as_bytes().get(1)? & 0x1f, text.get(2..)?),
        b'\\' | b'\'' | b'"' | b'?' => (first, &text[1..]),
        _ => (
            b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b"[b"abeEfnrtv".iter().position(|&name| name == first)?],
            &text[1..],
        ),
    };
    bytes.push(byte);
    Some(rest)
}

fn number(text: &str, radix: u32, most_digits: usize) -> Option<(u32, &str)> {
    let length = text.chars().take(most_digits).take_while(|digit| digit.is_digit(radix)).count();
    Some((u32::from_str_radix(&text[..length], radix).ok()?, &text[length..]))
}
