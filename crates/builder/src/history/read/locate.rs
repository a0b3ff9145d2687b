//! Finds the transcripts of a project, its subfolders, its worktrees and their subagents.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use ignore::WalkBuilder;
use jiff::Timestamp;
use sayso_policy::{ReadError, read_text};

use super::{Origin, Selection};

/// The host cuts a folder's name here and appends a hash.
const MAX_FOLDER_NAME: usize = 200;

pub struct Transcript {
    pub path: PathBuf,
    pub size: u64,
    /// Its folder's name only starts like the project's, so it may be a neighbour's: `app-old` of `app`.
    pub may_be_foreign: bool,
    modified: SystemTime,
}

/// Newest first.
pub fn transcripts(selection: &Selection, checkouts: &[PathBuf]) -> Result<Vec<Transcript>, ReadError> {
    let mut found = Vec::new();
    match &selection.origin {
        Origin::Paths(paths) => {
            for path in paths {
                fs::metadata(path).map_err(|cause| ReadError { path: path.clone(), cause })?;
                collect(path, false, &mut found);
            }
        }
        Origin::AllProjects(store) => collect(store, false, &mut found),
        Origin::ThisProject(store) => {
            let names: Vec<String> = checkouts.iter().map(|checkout| folder_name(checkout)).collect();
            let folders = match fs::read_dir(store) {
                Ok(folders) => folders,
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(found),
                Err(cause) => return Err(ReadError { path: store.clone(), cause }),
            };
            for folder in folders.flatten() {
                let name = folder.file_name().to_string_lossy().into_owned();
                if names.iter().any(|ours| name.starts_with(ours)) {
                    collect(&folder.path(), !names.contains(&name), &mut found);
                }
            }
        }
    }
    if let Some(since) = selection.since {
        found.retain(|transcript| {
            Timestamp::try_from(transcript.modified).ok().is_none_or(|time| time >= since)
        });
    }
    found.sort_by(|a, b| (Reverse(a.modified), &a.path).cmp(&(Reverse(b.modified), &b.path)));
    found.dedup_by(|a, b| a.path == b.path);
    Ok(found)
}

fn collect(root: &Path, may_be_foreign: bool, found: &mut Vec<Transcript>) {
    for entry in WalkBuilder::new(root).standard_filters(false).build().flatten() {
        let is_named = entry.depth() == 0;
        if !is_named && entry.path().extension().is_none_or(|extension| extension != "jsonl") {
            continue;
        }
        let Ok(metadata) = fs::metadata(entry.path()) else { continue };
        // A pipe is read only when it was asked for by name; found by chance it would hang the run.
        if metadata.is_file() || (is_named && !metadata.is_dir()) {
            let modified = metadata.modified().unwrap_or_else(|_| SystemTime::now());
            found.push(Transcript {
                path: entry.into_path(),
                size: metadata.len(),
                may_be_foreign,
                modified,
            });
        }
    }
}

fn folder_name(project: &Path) -> String {
    let to_ascii =
        |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    project.to_string_lossy().encode_utf16().map(to_ascii).take(MAX_FOLDER_NAME).collect()
}

/// The project's folder, and the same folder in every other checkout of its repository.
pub fn checkouts(project: &Path) -> Vec<PathBuf> {
    let mut all = vec![project.to_owned()];
    if let Some(top) = project.ancestors().find(|folder| folder.join(".git").exists()) {
        let within = project.strip_prefix(top).unwrap_or(Path::new(""));
        let others = worktrees(top).into_iter().map(|other| other.join(within).components().collect());
        all.extend(others.filter(|other: &PathBuf| other != project));
    }
    all
}

fn worktrees(top: &Path) -> Vec<PathBuf> {
    let follow = |folder: &Path, name: &str| {
        let text = read_text(&folder.join(name), 4096).ok()?;
        let target = folder.join(text.trim().trim_start_matches("gitdir: "));
        Some(target.canonicalize().unwrap_or(target))
    };
    let own = follow(top, ".git").unwrap_or_else(|| top.join(".git"));
    let common = follow(&own, "commondir").unwrap_or(own);
    let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    linked
        .filter_map(|entry| follow(&entry.path(), "gitdir"))
        .chain([common.clone()])
        .filter(|git| git.ends_with(".git"))
        .filter_map(|git| git.parent().map(Path::to_owned))
        .collect()
}
