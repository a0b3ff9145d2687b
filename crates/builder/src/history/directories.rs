//! Finds the folders whose absence from the working directories is the whole cause of prompts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sayso_engine::{FileKind, Session};
use sayso_policy::{Policy, Scope, SettingsFile, Source, secrets};

use super::replay::{Replay, Replayed};
use crate::trial::under;

const SYSTEM_FOLDERS: [&str; 13] = [
    "/bin", "/boot", "/dev", "/etc", "/Library", "/private", "/tmp", "/proc", "/run", "/sbin", "/sys",
    "/usr", "/var",
];

/// For each of `calls`, the folders that end its prompt when added to `policy`.
pub fn needed(replay: &Replay, policy: &Policy, calls: &[&Replayed]) -> Vec<BTreeSet<PathBuf>> {
    let folders_of = |call: &&Replayed| -> BTreeSet<PathBuf> {
        call.outside.iter().filter_map(|path| folder_for(path, replay.session)).collect()
    };
    let mut needed: Vec<_> = calls.par_iter().map(folders_of).collect();
    let all: BTreeSet<PathBuf> = needed.iter().flatten().cloned().collect();
    let names: Vec<_> = all.iter().map(|folder| folder.to_string_lossy()).collect();
    let text = serde_json::json!({"permissions": {"additionalDirectories": names}}).to_string();
    let policy = policy.with_file(SettingsFile::from_source(Source { scope: Scope::Flag, path: None }, text));
    let session = under(replay.session, &policy);
    needed.par_iter_mut().zip(calls).filter(|(folders, _)| !folders.is_empty()).for_each(
        |(folders, call)| {
            if replay.allowed_by(&session, &call.entry.call).is_none() {
                folders.clear();
            }
        },
    );
    needed
}

/// What to call the place of a path that is outside.
pub fn place_of(path: &Path, session: &Session) -> String {
    let is_top =
        |folder: &&Path| folder.parent().is_some_and(|parent| session.places.home.starts_with(parent));
    let beside = path.parent().filter(|_| path.extension().is_some()).unwrap_or(path);
    let top = || beside.ancestors().find(|folder| is_top(folder) || *folder == session.places.home);
    let top = || top().unwrap_or(beside).to_owned();
    session.places.shorten(&folder_for(path, session).unwrap_or_else(top))
}

/// The repository around a path or, failing that, the folder beside the project's line of ancestors.
fn folder_for(path: &Path, session: &Session) -> Option<PathBuf> {
    let places = session.places;
    let is_apart = |folder: &&Path| !places.project.starts_with(folder) && !places.home.starts_with(folder);
    let is_folder = session.disk.kind(path) == Some(FileKind::Directory) || path.extension().is_none();
    let around: Vec<&Path> = path.ancestors().skip(usize::from(!is_folder)).take_while(is_apart).collect();
    let repository = around.iter().find(|folder| session.disk.kind(&folder.join(".git")).is_some());
    let beside = || match around[..] {
        [.., top] if top.parent() == places.project.parent() && top.parent() != Some(&places.home) => {
            Some(top)
        }
        [.., below_top, _] => Some(below_top),
        _ => None,
    };
    let folder = repository.copied().or_else(beside)?;
    let below_home = folder.strip_prefix(&places.home).ok();
    let is_private = match below_home {
        Some(inside) => inside.starts_with("Library") || inside.to_string_lossy().starts_with('.'),
        None => SYSTEM_FOLDERS.iter().any(|system| folder.starts_with(system)),
    };
    (!is_private && !secrets::contains(&folder.to_string_lossy())).then(|| folder.to_owned())
}
