//! Tracked files that differ from the index, and entries that differ from the last commit.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use gix_hash::ObjectId;
use gix_index::entry::{Flags, Stat, stat};
use gix_index::extension::Tree;
use gix_index::{Entry, State};
use gix_object::FindExt;
use gix_object::bstr::ByteSlice;

use crate::{Checkout, OrUnreadable, Repository, Result, Unreadable, history};

/// A thread pays for itself from about this many files.
const FILES_PER_THREAD: usize = 2_000;
/// A larger file whose times have changed is taken to be modified.
const MAX_HASHED_BYTES: u64 = 32 << 20;
const MAX_TREE_DEPTH: usize = 200;

pub fn modified(checkout: &Checkout, path: &Path) -> Result<Vec<PathBuf>> {
    let (index, root) = (checkout.index()?, checkout.root());
    let entries = checkout.entries(&checkout.name_of(path)?)?;
    let among = |entries: &[Entry]| -> Vec<Entry> {
        entries.iter().filter(|entry| is_modified(root, index, entry)).cloned().collect()
    };
    if entries.len() <= FILES_PER_THREAD {
        return checkout.paths(&among(entries));
    }
    let share = entries.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let found = thread::scope(|scope| {
        let shares = entries.chunks(share.max(FILES_PER_THREAD));
        let threads: Vec<_> = shares.map(|entries| scope.spawn(|| among(entries))).collect();
        threads.into_iter().map(|thread| thread.join().or_unreadable()).collect::<Result<Vec<_>>>()
    })?;
    checkout.paths(found.iter().flatten())
}

fn is_modified(root: &Path, index: &State, entry: &Entry) -> bool {
    let path = root.join(entry.path(index).to_path_lossy());
    let Ok(file) = gix_index::fs::Metadata::from_path_no_follow(&path) else { return false };
    if file.is_dir() {
        return false;
    }
    let options = stat::Options { use_nsec: entry.stat.mtime.nsecs != 0, ..Default::default() };
    let is_untouched = Stat::from_fs(&file).is_ok_and(|now| entry.stat.matches(&now, options))
        && !entry.stat.is_racy(index.timestamp(), options)
        && !entry.flags.contains(Flags::INTENT_TO_ADD);
    if is_untouched {
        return false;
    }
    let content = if file.is_symlink() {
        fs::read_link(&path).ok().map(|target| target.into_os_string().into_encoded_bytes())
    } else {
        (file.is_file() && file.len() <= MAX_HASHED_BYTES).then(|| fs::read(&path).ok()).flatten()
    };
    let is_stored = |bytes: &[u8]| {
        gix_object::compute_hash(entry.id.kind(), gix_object::Kind::Blob, bytes)
            .is_ok_and(|id| id == entry.id)
    };
    // git may have changed the line ends on the way out.
    !content.is_some_and(|bytes| is_stored(&bytes) || is_stored(&bytes.replace("\r\n", "\n")))
}

pub fn staged(checkout: &Checkout, path: &Path) -> Result<Vec<PathBuf>> {
    let name = checkout.name_of(path)?;
    let mut search = Search { checkout, index: checkout.index()?, found: Vec::new() };
    let tree = history::last_tree(checkout)?;
    search.compare(checkout.entries(&name)?, 0, tree, search.index.tree(), 0)?;
    checkout.paths(search.found)
}

struct Search<'c> {
    checkout: &'c Checkout,
    index: &'c State,
    found: Vec<&'c Entry>,
}

impl<'c> Search<'c> {
    /// Compares entries of one folder, whose names start at byte `start`, with its committed tree.
    /// `cached` is the index's note of the tree that the folder would make.
    fn compare(
        &mut self,
        mut entries: &'c [Entry],
        start: usize,
        tree: Option<ObjectId>,
        cached: Option<&Tree>,
        depth: usize,
    ) -> Result<()> {
        let Some(tree) = tree else {
            self.found.extend(entries);
            return Ok(());
        };
        if cached.is_some_and(|cached| cached.num_entries.is_some() && cached.id == tree) {
            return Ok(());
        }
        if depth > MAX_TREE_DEPTH {
            return Err(Unreadable);
        }
        let mut buffer = Vec::new();
        let children = self.checkout.objects()?.find_tree_iter(&tree, &mut buffer).or_unreadable()?;
        let committed = children.map(|child| child.map(|child| (child.filename.as_bytes(), child)));
        let committed = committed.collect::<std::result::Result<HashMap<_, _>, _>>().or_unreadable()?;
        while let Some(first) = entries.first() {
            let path = first.path(self.index).as_bytes();
            // A sparse index has one entry, ending in `/`, for a folder that is not checked out.
            let rest = path[start..].strip_suffix(b"/").unwrap_or(&path[start..]);
            let Some((folder, _)) = rest.split_once_str("/") else {
                if committed.get(rest).is_none_or(|child| child.oid != first.id) {
                    self.found.push(first);
                }
                entries = &entries[1..];
                continue;
            };
            let prefix = &path[..start + folder.len() + 1];
            let count = entries.partition_point(|entry| entry.path(self.index).starts_with(prefix));
            let tree = committed.get(folder).filter(|child| child.mode.is_tree());
            let cached =
                cached.and_then(|cached| cached.children.iter().find(|child| &*child.name == folder));
            self.compare(
                &entries[..count],
                prefix.len(),
                tree.map(|tree| tree.oid.into()),
                cached,
                depth + 1,
            )?;
            entries = &entries[count..];
        }
        Ok(())
    }
}
