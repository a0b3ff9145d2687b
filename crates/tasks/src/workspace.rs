//! The packages of a JavaScript workspace, found from its patterns without walking the tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sayso_rules::paths::normalize_from as normalize;
use sayso_rules::stars_match;

use crate::files::{Files, entries, file_name, strings};

/// How far below its start a `**` looks for packages.
const MAX_DEPTH: usize = 4;

#[derive(Debug, Default)]
pub struct Workspace {
    root: PathBuf,
    /// Each package's folder and name.
    pub packages: Vec<(PathBuf, String)>,
    /// Turborepo's `dependsOn`: a task, and one that runs before it.
    pipeline: Vec<(String, String)>,
}

impl Workspace {
    /// The workspace whose root is this folder, if it is one.
    pub fn at(files: &Files, root: &Path) -> Option<Self> {
        let package = files.json(&root.join("package.json")).unwrap_or_default();
        let pnpm = files.yaml(&root.join("pnpm-workspace.yaml")).unwrap_or_default();
        let lists = [&package["workspaces"], &package["workspaces"]["packages"], &pnpm["packages"]];
        let patterns = lists.into_iter().flat_map(strings).filter(|pattern| !pattern.starts_with('!'));
        let folders: BTreeSet<PathBuf> = patterns.flat_map(|pattern| expand(files, root, pattern)).collect();
        let named = |folder: PathBuf| {
            let name = files.json(&folder.join("package.json"))?["name"].as_str().unwrap_or("").to_owned();
            Some((folder, name))
        };
        let packages: Vec<_> =
            folders.into_iter().filter(|folder| folder != root).filter_map(named).collect();
        let turbo = files.json_with_comments(&root.join("turbo.json")).unwrap_or_default();
        let tasks = entries(&turbo["tasks"]).chain(entries(&turbo["pipeline"]));
        let pipeline = tasks
            .flat_map(|(name, task)| strings(&task["dependsOn"]).map(|need| (task_of(name), task_of(need))));
        (!packages.is_empty()).then(|| Self { root: root.to_owned(), packages, pipeline: pipeline.collect() })
    }

    /// The folders that filters select, from `folder`. One that follows dependencies or changes selects all.
    pub fn select(&self, patterns: &[String], folder: &Path) -> Vec<PathBuf> {
        let selects = |pattern: &String, (path, name): &(PathBuf, String)| {
            let as_path = normalize(folder, Path::new(pattern));
            pattern.contains("...")
                || pattern.contains(['!', '[', '{'])
                || stars_match(pattern, name)
                || stars_match(pattern, name.rsplit('/').next().unwrap_or(name))
                || path
                    .ancestors()
                    .any(|above| stars_match(&as_path.to_string_lossy(), &above.to_string_lossy()))
        };
        let selected =
            self.packages.iter().filter(|package| patterns.iter().any(|pattern| selects(pattern, package)));
        let root = patterns.iter().any(|pattern| pattern == "**").then(|| self.root.clone());
        selected.map(|(path, _)| path.clone()).chain(root).collect()
    }

    /// The tasks, and all that Turborepo runs before them.
    pub fn with_pipeline(&self, names: &[String]) -> Vec<String> {
        let mut names: Vec<String> = names.iter().map(|name| task_of(name)).collect();
        while let Some((_, need)) =
            self.pipeline.iter().find(|(task, need)| names.contains(task) && !names.contains(need))
        {
            names.push(need.clone());
        }
        names
    }
}

/// `build` for `^build` or `web#build`.
fn task_of(name: &str) -> String {
    name.rsplit(['#', '^']).next().unwrap_or(name).to_owned()
}

fn expand(files: &Files, root: &Path, pattern: &str) -> Vec<PathBuf> {
    let inner = |folders: &[PathBuf]| -> Vec<PathBuf> {
        folders.iter().flat_map(|folder| subfolders(files, folder)).collect()
    };
    pattern.split('/').fold(vec![root.to_owned()], |mut folders, segment| match segment {
        "**" => {
            let mut level = folders.clone();
            for _ in 0..MAX_DEPTH {
                // A package's sources are most of the tree, and hold no packages.
                level = inner(&level).into_iter().filter(|folder| file_name(folder) != "src").collect();
                folders.extend_from_slice(&level);
            }
            folders
        }
        _ if segment.contains(['*', '{']) => {
            let matches = |folder: &PathBuf| segment.contains('{') || stars_match(segment, file_name(folder));
            inner(&folders).into_iter().filter(matches).collect()
        }
        _ => folders.iter().map(|folder| normalize(folder, Path::new(segment))).collect(),
    })
}

/// The folders in one that may hold a part of the project.
pub fn subfolders(files: &Files, folder: &Path) -> Vec<PathBuf> {
    let mut folders = files.folders_in(folder);
    let is_foreign =
        |name: &str| name.starts_with('.') || matches!(name, "node_modules" | "vendor" | "target" | "dist");
    folders.retain(|folder| !is_foreign(file_name(folder)));
    folders
}
