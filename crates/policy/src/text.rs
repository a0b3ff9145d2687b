//! The one reader of text files: bounded, and safe from FIFOs and devices.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

pub use sayso_rules::text::{BOM, ensure_shallow, line_at};

use crate::platform;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ReadError {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl ReadError {
    /// There is no such file, as opposed to one that can't be read.
    pub fn is_missing(&self) -> bool {
        matches!(self.cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
    }
}

/// Reads a regular UTF-8 file of at most `limit` bytes, without its byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, ReadError> {
    let mut text = read_exact_text(path, limit)?;
    if text.starts_with(BOM) {
        text.remove(0);
    }
    Ok(text)
}

/// As [`read_text`], but every byte is kept.
pub fn read_exact_text(path: &Path, limit: u64) -> Result<String, ReadError> {
    String::from_utf8(read_bytes(path, limit)?).map_err(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        let cause = io::Error::new(
            ErrorKind::InvalidData,
            format!("line {line} is not UTF-8; save the file as UTF-8"),
        );
        ReadError { path: path.to_owned(), cause }
    })
}

/// Reads a regular file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let too_large =
        || io::Error::new(ErrorKind::FileTooLarge, format!("larger than the limit of {limit} bytes"));
    let read = || {
        let file = platform::open_without_blocking(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"));
        }
        if metadata.len() > limit {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    };
    read().map_err(|cause| ReadError { path: path.to_owned(), cause })
}

/// Line numbers for offsets near each other, without counting from the top each time.
pub(crate) struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn at(&mut self, offset: usize) -> usize {
        let breaks = |span: std::ops::Range<usize>| memchr::memchr_iter(b'\n', &self.text[span]).count();
        self.line = if offset < self.offset {
            self.line - breaks(offset..self.offset)
        } else {
            self.line + breaks(self.offset..offset)
        };
        self.offset = offset;
        self.line
    }
}
