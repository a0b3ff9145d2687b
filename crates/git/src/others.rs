//! Untracked and ignored files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use gix_glob::pattern::Case;
use gix_ignore::Search;
use gix_object::bstr::ByteSlice;

use crate::checkout::user_file;
use crate::{Checkout, OrUnreadable, Other, OtherKind, Repository, Result, Unreadable};

const MAX_ENTRIES: usize = 500_000;
const MAX_IGNORE_BYTES: u64 = 1 << 20;

/// The patterns of each ignore file that has been read.
#[derive(Default)]
pub struct Ignores(RefCell<HashMap<PathBuf, Search>>);

pub fn under(checkout: &Checkout, path: &Path) -> Result<Vec<Other>> {
    let Ok(file) = fs::symlink_metadata(path) else { return Ok(Vec::new()) };
    let above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(checkout.root()));
    let mut in_ignored = false;
    for folder in above.filter(|folder| *folder != checkout.root()) {
        in_ignored |= is_ignored(checkout, folder, true)?;
    }
    let mut found = Vec::new();
    let mut pending = vec![(path.to_owned(), file.is_dir(), in_ignored)];
    let mut budget = MAX_ENTRIES;
    while let Some((path, is_folder, in_ignored)) = pending.pop() {
        budget = budget.checked_sub(1).ok_or(Unreadable)?;
        let is_top = path == checkout.root();
        let has_tracked = !checkout.entries(&checkout.name_of(&path)?)?.is_empty();
        if has_tracked && !is_folder {
            continue;
        }
        let is_ignored = !is_top && (in_ignored || is_ignored(checkout, &path, is_folder)?);
        let kind = if !is_folder {
            OtherKind::File
        } else if !is_top && path.join(".git").exists() {
            OtherKind::Repository
        } else if is_ignored && !has_tracked {
            OtherKind::Folder
        } else {
            for entry in fs::read_dir(&path).into_iter().flatten() {
                let entry = entry.or_unreadable()?;
                if entry.file_name() != ".git" {
                    pending.push((entry.path(), entry.file_type().or_unreadable()?.is_dir(), is_ignored));
                }
            }
            continue;
        };
        found.push(Other { path, kind, is_ignored });
    }
    found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// Whether a pattern names the path itself. The nearest file with a match decides.
fn is_ignored(checkout: &Checkout, path: &Path, is_folder: bool) -> Result<bool> {
    let mut known = checkout.ignores.0.borrow_mut();
    let mut verdict = |file: PathBuf, name: &[u8]| {
        let patterns = known.entry(file).or_insert_with_key(|file| read_patterns(file));
        let found = patterns.pattern_matching_relative_path(name.as_bstr(), Some(is_folder), Case::Sensitive);
        found.map(|found| !found.pattern.is_negative())
    };
    let name = checkout.name_of(path)?;
    let starts = name.rfind_iter("/").map(|slash| slash + 1).chain([0]);
    let nearest = (path.ancestors().skip(1).zip(starts))
        .find_map(|(folder, start)| verdict(folder.join(".gitignore"), &name[start..]));
    let found = nearest
        .or_else(|| verdict(checkout.store().join("info/exclude"), &name))
        .or_else(|| verdict(users_ignores(checkout)?, &name));
    Ok(found == Some(true))
}

fn users_ignores(checkout: &Checkout) -> Option<PathBuf> {
    let Some(path) = checkout.setting("core.excludesFile") else { return user_file("ignore") };
    path.strip_prefix("~/")
        .map_or(Some(checkout.root().join(&path)), |rest| Some(env::home_dir()?.join(rest)))
}

fn read_patterns(file: &Path) -> Search {
    let mut patterns = Search::default();
    let is_plain = fs::metadata(file).is_ok_and(|file| file.is_file() && file.len() <= MAX_IGNORE_BYTES);
    if is_plain && let Ok(bytes) = fs::read(file) {
        // Without its patterns more files count as untracked, which is the safe side.
        let _ = patterns.add_patterns_buffer(&bytes, file, None, Default::default());
    }
    patterns
}
