//! Weighs what the user refused against what they let run. Most refusals are feedback on one call.

use super::examples::{Examples, Shown};
use super::{Entry, Fate};

/// A call that was refused this often, and never let run, is not wanted.
const FIRM_REFUSALS: u64 = 3;

/// The refused calls that a rule or a folder would let through.
#[derive(Default)]
pub struct Refusals<'a> {
    calls: Examples<'a>,
    is_firm: bool,
}

impl<'a> Refusals<'a> {
    pub fn add(&mut self, entry: &'a Entry) {
        let refused = entry.count(|fate| fate == Fate::Refused);
        if refused > 0 {
            self.calls.add_some(&entry.call, refused);
            self.is_firm |= refused >= FIRM_REFUSALS && entry.count(Fate::ran) == 0;
        }
    }

    pub fn count(&self) -> u64 {
        self.calls.calls
    }

    /// Whether they count for more than `ran` calls do, if it takes `each` of those to make up for one.
    pub fn outweigh(&self, ran: u64, each: u64) -> bool {
        self.is_firm || self.count() * each > ran
    }

    pub fn show(&self, shown: &Shown) -> Vec<String> {
        self.calls.show(shown)
    }
}
