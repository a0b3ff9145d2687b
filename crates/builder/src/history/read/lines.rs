//! Splits a stream into lines through buffers that are used again and again.

use std::io::{self, ErrorKind, Read};

/// The longest line that is read. Longer ones hold images or whole files.
pub const MAX_LINE: usize = 4 << 20;
const CHUNK: usize = 256 << 10;

pub enum Line<'a> {
    Text(&'a [u8]),
    TooLong,
}

pub struct Splitter {
    chunk: Vec<u8>,
    /// The start of a line that the last chunk did not finish.
    carried: Vec<u8>,
}

impl Splitter {
    pub fn new() -> Self {
        Self { chunk: vec![0; CHUNK], carried: Vec::new() }
    }

    pub fn split(
        &mut self,
        mut source: impl Read,
        on_bytes: impl Fn(u64),
        mut on_line: impl FnMut(Line),
    ) -> io::Result<()> {
        let Self { chunk, carried } = self;
        carried.clear();
        let mut length = 0;
        loop {
            let filled = match source.read(chunk) {
                Ok(0) => break,
                Ok(count) => &chunk[..count],
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', filled) {
                if length == 0 {
                    on_line(Line::Text(&filled[start..end]));
                } else {
                    carry(carried, &mut length, &filled[start..end]);
                    on_line(joined(carried, length));
                    carried.clear();
                    length = 0;
                }
                start = end + 1;
            }
            carry(carried, &mut length, &filled[start..]);
            on_bytes(filled.len() as u64);
        }
        if length > 0 {
            on_line(joined(carried, length));
        }
        Ok(())
    }
}

fn carry(carried: &mut Vec<u8>, length: &mut usize, piece: &[u8]) {
    *length = length.saturating_add(piece.len());
    if *length <= MAX_LINE {
        carried.extend_from_slice(piece);
    }
}

fn joined(carried: &[u8], length: usize) -> Line<'_> {
    if length > MAX_LINE { Line::TooLong } else { Line::Text(carried) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(splitter: &mut Splitter, source: impl Read) -> Vec<Option<usize>> {
        let mut lengths = Vec::new();
        let on_line = |line: Line| {
            lengths.push(match line {
                Line::Text(text) => Some(text.len()),
                Line::TooLong => None,
            });
        };
        splitter.split(source, |_| {}, on_line).unwrap();
        lengths
    }

    #[test]
    fn joins_lines_across_chunks() {
        let text = format!("ab\n{}\n\ncde", "x".repeat(3 * CHUNK));
        let found = lengths(&mut Splitter::new(), text.as_bytes());
        assert_eq!(found, [Some(2), Some(3 * CHUNK), Some(0), Some(3)]);
    }

    #[test]
    fn skips_a_huge_line_without_holding_it() {
        let mut splitter = Splitter::new();
        let source = io::repeat(b'x').take(5 * MAX_LINE as u64).chain(&b"\nnext\n"[..]);
        assert_eq!(lengths(&mut splitter, source), [None, Some(4)]);
        assert!(splitter.carried.capacity() <= 2 * MAX_LINE);
    }
}
