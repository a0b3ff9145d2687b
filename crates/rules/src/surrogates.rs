//! Half of a surrogate pair, such as `"\ud83d"`: JavaScript writes one when it cuts a text within an emoji,
//! and reads it back. No Rust string can hold it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::text::BOM;

const ESCAPE_LENGTH: usize = r"\ufffd".len();

/// Reads JSON that the host writes or reads.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    serde_json::from_str(text).or_else(|error| serde_json::from_str(&mended(text).ok_or(error)?))
}

/// The text with `\ufffd` for each lone half, so that nothing moves. `None` if it has none.
pub fn mended(text: &str) -> Option<String> {
    let unit_at = |at: usize| {
        let digits = text.get(at..at + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (mut mended, mut escape_end) = (Cow::Borrowed(text), 0);
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match (unit_at(at), unit_at(at + ESCAPE_LENGTH)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => escape_end = at + 2 * ESCAPE_LENGTH,
            (Some(0xd800..0xe000), _) => mended.to_mut().replace_range(at..at + ESCAPE_LENGTH, r"\ufffd"),
            _ => {}
        }
    }
    matches!(mended, Cow::Owned(_)).then(|| mended.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_halves_are_replaced() {
        let text = r#""\ud83d \ud83d\ud83d\ude00\uDE00 \\ud83d é\ud83d""#;
        assert_eq!(parse_json::<String>(text).unwrap(), "\u{fffd} \u{fffd}😀\u{fffd} \\ud83d é\u{fffd}");
        assert_eq!(mended(r#""\ud83d\ude00\u00e9\uééé\"#), None);
    }
}
