//! The two ends of a stream of any length, in bounded memory.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

pub struct Capture {
    limit: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: u64,
}

impl Capture {
    /// Keeps at most `limit` bytes: half from the start and half from the end.
    pub fn new(limit: usize) -> Self {
        Self { limit, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    /// Reads to the end of the stream. What was read is kept if the future is dropped early.
    pub async fn drain(&mut self, mut stream: impl AsyncRead + Unpin) {
        let mut buffer = Vec::with_capacity(64 * 1024);
        while let Ok(1..) = stream.read_buf(&mut buffer).await {
            self.push(&buffer);
            buffer.clear();
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        let head_size = self.limit / 2;
        let (head, rest) = bytes.split_at(bytes.len().min(head_size - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.limit - head_size);
        self.tail.drain(..excess);
        self.left_out += excess as u64;
    }

    pub fn is_truncated(&self) -> bool {
        self.left_out > 0
    }

    pub fn into_text(mut self) -> String {
        if self.is_truncated() {
            self.head.extend(format!("\n[… {} bytes left out …]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Capture;

    fn captured(limit: usize, text: &str, chunk: usize) -> String {
        let mut capture = Capture::new(limit);
        text.as_bytes().chunks(chunk).for_each(|bytes| capture.push(bytes));
        capture.into_text()
    }

    #[test]
    fn both_ends_are_kept_however_the_bytes_arrive() {
        for chunk in 1..12 {
            assert_eq!(captured(5, "0123456789", chunk), "01\n[… 5 bytes left out …]\n789");
        }
    }

    #[test]
    fn text_that_fits_is_whole_even_where_a_character_spans_the_halves() {
        assert_eq!(captured(6, "ab€c", 1), "ab€c");
    }
}
