//! Texts as people and programs save them.

pub const BOM: char = '\u{feff}';
/// Far more than any parser takes, since those in comments and strings count too.
const MOST_OPEN_BRACKETS: usize = 1000;

/// Refuses YAML whose brackets nest far too deep: its parser would take quadratic time to say so.
pub fn ensure_shallow(text: &str) -> Result<(), String> {
    let mut depth = 0_usize;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'{' if depth == MOST_OPEN_BRACKETS => {
                let line = line_at(text, offset);
                return Err(format!("more than {MOST_OPEN_BRACKETS} brackets are open at line {line}"));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_ref()[..offset]).count()
}
