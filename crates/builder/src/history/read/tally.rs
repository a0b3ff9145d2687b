//! Folds calls into one entry for each distinct call.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::history::{Entry, Fate, Occasion, PastCall};

/// How many calls are remembered in order to know them again in a resumed session's copy.
const MAX_REMEMBERED: usize = 1_500_000;

pub struct Occurrence {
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
}

impl Tally {
    pub fn new(zone: TimeZone) -> Self {
        let (entries, seen, hasher) = Default::default();
        Self { entries, seen, hasher, zone }
    }

    pub fn add(&mut self, Occurrence { id, time, call, fate }: Occurrence) {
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
        let occasions = self.entries.entry(call).or_insert_with(|| Vec::with_capacity(1));
        let day = time.map(|time| self.zone.to_datetime(time).date());
        match occasions.binary_search_by_key(&(day, fate), |occasion| (occasion.day, occasion.fate)) {
            Ok(at) => occasions[at].count += 1,
            Err(at) => occasions.insert(at, Occasion { day, fate, count: 1 }),
        }
    }

    pub fn into_entries(self) -> Vec<Entry> {
        let mut entries: Vec<Entry> =
            self.entries.into_iter().map(|(call, occasions)| Entry { call, occasions }).collect();
        entries.sort_unstable_by(|a, b| a.call.cmp(&b.call));
        entries
    }
}
