//! Folds calls into one entry for each distinct call, within a fixed amount of memory.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::history::{Entry, Fate, Occasion, PastCall};

/// What the entries may take. Transcripts are read newest first, so it is old calls that don't fit.
const MAX_BYTES: usize = 20 << 20;
const BYTES_AN_ENTRY: usize = 256;
/// How many calls are remembered in order to know them again in a resumed session's copy.
const MAX_REMEMBERED: usize = 400_000;

pub struct Event {
    pub id: String,
    pub time: Option<Timestamp>,
    pub call: PastCall,
    pub fate: Fate,
}

pub struct Tally {
    entries: HashMap<PastCall, Vec<Occasion>>,
    seen: HashSet<u64>,
    hasher: RandomState,
    zone: TimeZone,
    room: usize,
    pub left_out: u64,
}

impl Tally {
    pub fn new(zone: TimeZone) -> Self {
        let (entries, seen, hasher) = Default::default();
        Self { entries, seen, hasher, zone, room: MAX_BYTES, left_out: 0 }
    }

    pub fn add(&mut self, Event { id, time, call, fate }: Event) {
        // The fate is part of it: a copy that lacks the result must not hide a refusal.
        let identity = self.hasher.hash_one((id, time, fate));
        let is_new = if self.seen.len() < MAX_REMEMBERED {
            self.seen.insert(identity)
        } else {
            !self.seen.contains(&identity)
        };
        if !is_new {
            return;
        }
        let size = BYTES_AN_ENTRY + call.input.len() + call.cwd.as_os_str().len();
        // A refusal is kept whatever it costs, since it forbids rules.
        if size > self.room && fate != Fate::Refused && !self.entries.contains_key(&call) {
            self.left_out += 1;
            return;
        }
        let occasions = self.entries.entry(call).or_insert_with(|| {
            self.room = self.room.saturating_sub(size);
            Vec::with_capacity(1)
        });
        let day = time.map(|time| self.zone.to_datetime(time).date());
        match occasions.binary_search_by_key(&(day, fate), |occasion| (occasion.day, occasion.fate)) {
            Ok(at) => occasions[at].count += 1,
            Err(at) => {
                self.room = self.room.saturating_sub(size_of::<Occasion>());
                occasions.insert(at, Occasion { day, fate, count: 1 });
            }
        }
    }

    pub fn into_entries(self) -> Vec<Entry> {
        let mut entries: Vec<Entry> =
            self.entries.into_iter().map(|(call, occasions)| Entry { call, occasions }).collect();
        entries.sort_unstable_by(|a, b| a.call.cmp(&b.call));
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn once_full_it_counts_new_calls_but_keeps_known_and_refused_ones() {
        let mut tally = Tally { room: 400, ..Tally::new(TimeZone::UTC) };
        let calls = [("a", Fate::Ran), ("b", Fate::Ran), ("a", Fate::Ran), ("c", Fate::Refused)];
        for (id, (input, fate)) in calls.into_iter().enumerate() {
            let call = PastCall { tool: "Bash".into(), input: input.into(), cwd: "/p".into() };
            tally.add(Event { id: id.to_string(), time: None, call, fate });
        }
        assert_eq!(tally.left_out, 1);
        let entries = tally.into_entries();
        let kept: Vec<_> = entries.iter().map(|entry| (entry.call.input.as_str(), entry.total())).collect();
        assert_eq!(kept, [("a", 2), ("c", 1)]);
    }
}
