//! What the sandbox refused, as the results in transcripts tell it.
//!
//! Any command can print such lines, so only a folder for a cache is ever added without review.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use sayso_policy::sandbox::List;

use super::Proposal;
use crate::Origin;

const READ_ONLY: &str = "ead-only file system";
const VIOLATIONS: &str = "<sandbox_violations>";
const MOST: usize = 1000;
/// Under the home folder. Each folder in one of these belongs to one program.
const CACHES: [&str; 2] = [".cache", "Library/Caches"];
const SHARED: [&str; 4] = [".config", ".local/share", ".local/state", "Library/Application Support"];

/// Each with the number of results that tell of it.
#[derive(Debug, Default)]
pub struct Refusals(BTreeMap<Refused, usize>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Refused {
    Write(PathBuf),
    Host(String, u16),
}

impl Refusals {
    /// Takes the line of a transcript that holds a call's result.
    pub(crate) fn note(&mut self, line: &[u8]) {
        static SIGNS: LazyLock<[Finder; 2]> = LazyLock::new(|| [READ_ONLY, VIOLATIONS].map(Finder::new));
        if self.0.len() >= MOST || SIGNS.iter().all(|sign| sign.find(line).is_none()) {
            return;
        }
        let Ok(record) = serde_json::from_slice::<serde_json::Value>(line) else { return };
        let Some(result) = record["message"]["content"][0]["content"].as_str() else { return };
        let mut refused: Vec<Refused> = result.lines().filter_map(Refused::read).collect();
        refused.sort();
        refused.dedup();
        refused.into_iter().for_each(|it| *self.0.entry(it).or_default() += 1);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(it, count)| *self.0.entry(it).or_default() += count);
    }
}

impl Refused {
    fn read(line: &str) -> Option<Self> {
        // What the user declined, or put on the deny list, is meant.
        if let Some(rest) = line.strip_prefix("deny network-outbound ") {
            let (host, port) = rest.strip_suffix(" (host is not on the allow list)")?.rsplit_once(':')?;
            return Some(Self::Host(host.to_owned(), port.parse().ok()?));
        }
        let is_write = line.contains(READ_ONLY) || (line.contains("deny") && line.contains(" file-write"));
        let mut words = line.split(|it: char| it.is_whitespace() || "'\"`‘’:,()".contains(it));
        is_write.then(|| words.rfind(|word| word.starts_with('/')))?.map(|path| Self::Write(path.into()))
    }
}

impl Proposal<'_> {
    pub(super) fn add_refusals(&mut self, refusals: &Refusals) {
        let places = self.policy.places();
        let mut folders = BTreeMap::<PathBuf, usize>::new();
        for (refused, &calls) in &refusals.0 {
            match refused {
                Refused::Host(host, port) => {
                    let known = self.settings.len();
                    self.domain(host, *port, Origin::History { calls }, "the sandbox refused it");
                    self.settings[known..].iter_mut().for_each(|setting| setting.review = true);
                }
                Refused::Write(path) => {
                    let path = sayso_policy::normalize(path);
                    let is_closed = path.starts_with(&places.project) || path.starts_with(&places.claude_dir);
                    if let Some(folder) = own_folder(&path, &places.home).filter(|_| !is_closed) {
                        *folders.entry(folder).or_default() += calls;
                    }
                }
            }
        }
        for (folder, calls) in folders {
            let is_cache = CACHES.iter().any(|caches| folder.starts_with(places.home.join(caches)));
            let known = self.settings.len();
            if !self.hides(&folder.join("any"))
                && !sayso_policy::sandbox::has_wildcard(&folder.to_string_lossy())
            {
                self.entry(
                    List::AllowWrite,
                    &self.spell(&folder),
                    Origin::History { calls },
                    "the sandbox refused it",
                );
            }
            self.settings[known..].iter_mut().for_each(|setting| setting.review |= !is_cache);
        }
    }
}

/// The folder under the home folder that a program keeps for itself. A file right in the home folder has none.
fn own_folder(path: &Path, home: &Path) -> Option<PathBuf> {
    let shared = CACHES.iter().chain(&SHARED).map(|name| home.join(name)).find(|it| path.starts_with(it));
    let base = shared.as_deref().unwrap_or(home);
    let folder = base.join(path.strip_prefix(base).ok()?.components().next()?);
    (shared.is_some() || folder != path).then_some(folder)
}
