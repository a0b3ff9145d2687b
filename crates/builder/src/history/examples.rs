//! Calls as they are shown: a few for each kind, short, and without secrets.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use sayso_policy::{Places, secrets};

use super::{Entry, PastCall};

const MAX_EXAMPLES: usize = 3;
const MAX_CHARACTERS: usize = 240;

/// Counts calls, and keeps the commonest of them.
#[derive(Default)]
pub struct Examples<'a> {
    pub calls: u64,
    best: Vec<(u64, &'a PastCall)>,
}

impl<'a> Examples<'a> {
    pub fn add(&mut self, entry: &'a Entry) {
        self.add_some(&entry.call, entry.total());
    }

    pub fn add_some(&mut self, call: &'a PastCall, count: u64) {
        self.calls += count;
        self.best.push((count, call));
        self.best.sort_by_key(|&(count, call)| (Reverse(count), call.input.len()));
        self.best.truncate(MAX_EXAMPLES);
    }

    pub fn show(&self, shown: &Shown) -> Vec<String> {
        let mut texts: Vec<String> = self.best.iter().map(|(_, call)| shown.call(call)).collect();
        let mut seen = HashSet::new();
        texts.retain(|text| seen.insert(text.clone()));
        texts
    }
}

pub struct Shown<'a> {
    places: &'a Places,
    home: String,
}

impl<'a> Shown<'a> {
    pub fn new(places: &'a Places) -> Self {
        Self { places, home: places.home.join("").to_string_lossy().into_owned() }
    }

    pub fn call(&self, past: &PastCall) -> String {
        let call = past.to_call();
        let text = match (call.command(), call.content()) {
            (Some(command), _) => command.to_owned(),
            (_, Some(content)) => format!("{}({})", call.tool, self.places.shorten(Path::new(content))),
            _ => call.tool,
        };
        let text = self.text(&text);
        if self.home.len() > 1 { text.replace(&self.home, "~/") } else { text }
    }

    /// Masked before it is cut, since half a secret is not recognised.
    pub fn text(&self, text: &str) -> String {
        let masked = secrets::mask(text.trim());
        let mut shown = masked.lines().map(str::trim).collect::<Vec<_>>().join(" ⏎ ");
        if let Some((end, _)) = shown.char_indices().nth(MAX_CHARACTERS) {
            shown.truncate(end);
            shown.push('…');
        }
        shown
    }

    pub fn folder(&self, folder: &Path) -> String {
        self.places.shorten(folder)
    }
}
