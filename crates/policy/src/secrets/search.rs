//! The secret files that a project holds.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use sayso_git::{Checkout, Repository};

use super::{SecretFile, secret_file};
use crate::read_text;

/// Other people's code, build output, and made-up keys for tests.
#[rustfmt::skip]
const PASSED_OVER: &[&str] = &[
    ".git", ".hg", ".jj", "node_modules", "vendor", "target", "dist", "build", ".next", ".venv", "venv", ".tox",
    "site-packages", "__pycache__", ".terraform", ".cache", "Pods", "worktrees", "testdata", "fixtures", "__fixtures__",
];
const MOST_ENTRIES: usize = 20_000;
const SIZE_LIMIT: u64 = 1 << 20;

/// The nearest first. The search follows no link, and ends after 20,000 entries.
pub fn in_project(project: &Path) -> Vec<(PathBuf, &'static SecretFile)> {
    let (mut found, mut folders, mut budget) =
        (Vec::new(), VecDeque::from([project.to_owned()]), MOST_ENTRIES);
    while let Some(folder) = folders.pop_front().filter(|_| budget > 0) {
        let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().take(budget).collect();
        budget -= entries.len();
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((!PASSED_OVER.contains(&name.as_str())).then(|| entry.path()));
            } else if let Some(kind) = secret_file(&name)
                && kind.is_confirmed_by(|| read_text(&entry.path(), SIZE_LIMIT).ok())
            {
                found.push((entry.path(), kind));
            }
        }
    }
    // What is committed is a fixture or encrypted, except that people do commit `.env`.
    let checkout = found.first().and_then(|_| Checkout::around(project));
    found.retain(|(path, kind)| {
        kind.pattern.starts_with(".env") || !checkout.as_ref().is_some_and(|git| git.tracks(path) == Ok(true))
    });
    found
}
