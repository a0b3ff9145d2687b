//! Workspace trust: whether the host honours what a repository grants itself.

use std::path::Path;
use std::{fmt, fs};

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::{Places, read_bytes, read_text};

const STATE_LIMIT: u64 = 256 << 20;
const SMALL_STATE: u64 = 128 << 10;
const REMEMBERED_WORKSPACES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Trusted,
    Untrusted,
    /// As `~/.claude.json` says, which is read only when it comes to matter.
    AsRecorded,
}

/// Whether the user has accepted the trust dialog for this very workspace. A parent's does not count.
pub fn is_recorded_as_trusted(places: &Places) -> bool {
    let stamp =
        fs::metadata(&places.claude_json).ok().filter(|file| file.len() > SMALL_STATE).and_then(|file| {
            Some(format!(
                "{} {:?} {:?}\n",
                file.len(),
                file.modified().ok()?,
                (&places.claude_json, places.workspace())
            ))
        });
    let Some(stamp) = stamp else { return read_trust(places) };
    // Reading megabytes would take longer than all else that the hook does, so a yes is remembered
    // for as long as the file stays as it is.
    let memo = places.state_dir.join("trusted");
    let known = read_text(&memo, SMALL_STATE).unwrap_or_default();
    if known.split_inclusive('\n').any(|line| line == stamp) {
        return true;
    }
    let is_trusted = read_trust(places);
    if is_trusted {
        let recent: String = known.split_inclusive('\n').take(REMEMBERED_WORKSPACES).collect();
        // A memo that is lost or torn matches no stamp, and only costs another reading.
        let _ = fs::create_dir_all(&places.state_dir).and_then(|()| fs::write(memo, stamp + &recent));
    }
    is_trusted
}

fn read_trust(places: &Places) -> bool {
    let Ok(bytes) = read_bytes(&places.claude_json, STATE_LIMIT) else { return false };
    let workspace = places.workspace().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut reader =
        serde_json::Deserializer::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
    let flag = FlagAt(&["projects", &workspace, "hasTrustDialogAccepted"]).deserialize(&mut reader);
    flag.is_ok_and(|accepted| accepted && reader.end().is_ok())
}

/// Whether a local settings file may have come with the repository, and so waits for trust too.
pub(crate) fn came_with_repository(local_file: &Path) -> bool {
    let Some(folder) = local_file.parent() else { return false };
    if folder.is_symlink() {
        return true;
    }
    let Some(git) = folder.ancestors().map(|folder| folder.join(".git")).find(|git| git.exists()) else {
        return false;
    };
    match read_bytes(&git.join("index"), STATE_LIMIT) {
        // Later versions abbreviate names, and a split index keeps them elsewhere.
        Ok(index) => {
            let holds = |text: &str| memchr::memmem::find(&index, text.as_bytes()).is_some();
            index.get(7).is_none_or(|&version| version > 3)
                || holds("link\0\0")
                || holds("settings.local.json\0")
        }
        Err(error) => !(error.is_missing() && git.is_dir()),
    }
}

/// Reads the boolean at a path of keys, skipping everything else without building it.
struct FlagAt<'k>(&'k [&'k str]);

impl<'de> DeserializeSeed<'de> for FlagAt<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<bool, D::Error> {
        if self.0.is_empty() { serde::Deserialize::deserialize(reader) } else { reader.deserialize_map(self) }
    }
}

impl<'de> Visitor<'de> for FlagAt<'_> {
    type Value = bool;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<bool, M::Error> {
        let mut flag = false;
        while let Some(key) = map.next_key::<String>()? {
            if key == self.0[0] {
                flag = map.next_value_seed(FlagAt(&self.0[1..]))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(flag)
    }
}
