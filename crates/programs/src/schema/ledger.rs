//! `catalog/verified.txt`, in which `cargo xtask verify` notes what it has checked.

use std::fmt;

use super::Record;

/// `git log: 0123456789abcdef entry -p --patch`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LedgerLine<'a> {
    pub command: &'a str,
    /// Of the entry as it was checked. The line counts only while the entry still has it.
    pub fingerprint: u64,
    /// With a blank between them.
    pub spellings: &'a str,
}

impl<'a> LedgerLine<'a> {
    /// Comments are passed over, like any other line of another form.
    pub fn all(text: &'a str) -> impl Iterator<Item = Self> {
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
            let (command, rest) = line.split_once(": ")?;
            let (fingerprint, spellings) = rest.split_once(' ')?;
            Some(Self { command, fingerprint: u64::from_str_radix(fingerprint, 16).ok()?, spellings })
        })
    }
}

impl fmt::Display for LedgerLine<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {:016x} {}", self.command, self.fingerprint, self.spellings)
    }
}

/// A hash (FNV-1a) of all that the command's entry and those above it say about its behaviour.
pub fn fingerprint<'a>(command: &str, record: impl Fn(&str) -> Option<Record<'a>>) -> u64 {
    let ends = command.match_indices(' ').map(|(at, _)| at).chain([command.len()]);
    let records = ends.filter_map(|end| record(&command[..end]));
    let text: String =
        records.map(|record| Record { exclude: "", risks: "", verified: "", ..record }.encode()).collect();
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
