//! Where an agent keeps what decides whether the guard runs.

use std::path::{Path, PathBuf};

use sayso_guard::Disk;
use sayso_policy::paths::expand;
use sayso_policy::{Places, SETTINGS_LIMIT, platform, read_text};
use serde_json::Value;

use crate::install::Hook;
use crate::{Agent, OTHERS};

/// Lists are of files, and of folders with all that is in them.
pub(crate) struct Files {
    /// The user's folder, from home.
    pub folder: &'static str,
    /// A variable that moves that folder, and the way there from the variable's value.
    pub moved_by: (&'static str, &'static str),
    pub in_folder: &'static [&'static str],
    /// From the project, from `~` or from the root.
    pub elsewhere: &'static [&'static str],
}

impl Files {
    pub fn folder(&self, places: &Places) -> PathBuf {
        let (variable, rest) = self.moved_by;
        match std::env::var_os(variable).filter(|value| !value.is_empty()) {
            Some(value) => sayso_policy::normalize(&places.project.join(value).join(rest)),
            None => places.home.join(self.folder),
        }
    }
}

impl Agent {
    /// Claude Code reads only the rules of the folder in which it starts. Other agents work on the whole
    /// repository from any folder in it, so they get the nearest rules above.
    pub fn places(&self, places: Places) -> Places {
        let parent = if self.is_claude() { None } else { places.configured_parent() };
        parent.map(|folder| places.for_project(folder)).unwrap_or(places)
    }

    /// Whether the user seems to have it.
    pub fn is_found(&self, places: &Places) -> bool {
        self.files.folder(places).is_dir() || platform::find_program(self.name).is_some()
    }
}

/// The settings and hooks of each agent but Claude Code that is in use, since one agent could unguard another.
pub fn guarded_paths(places: &Places, disk: &dyn Disk, caller: &Agent) -> Vec<PathBuf> {
    let mut roots = vec![places.project.as_path(), places.workspace()];
    roots.dedup();
    let mut paths = Vec::new();
    for Agent { name, files, hook, .. } in OTHERS {
        let folder = files.folder(places);
        let is_in_project = |hook: &Hook| disk.kind(&places.project.join(hook.project_file)).is_some();
        if *name == caller.name || disk.kind(&folder).is_some() || hook.as_ref().is_some_and(is_in_project) {
            paths.extend(files.in_folder.iter().map(|name| folder.join(name)));
            paths.extend(
                roots
                    .iter()
                    .flat_map(|root| files.elsewhere.iter().map(|name| expand(&places.home, root, name))),
            );
        } else {
            paths.push(folder);
        }
    }
    paths
}

/// How the path of a project's hook ends, in any project.
pub fn hook_endings() -> impl Iterator<Item = &'static str> {
    OTHERS.into_iter().filter_map(|agent| Some(agent.hook.as_ref()?.project_file))
}

/// A JSON file that may have comments. It is null if it can't be read.
pub(crate) fn json_at(path: &Path) -> Value {
    let parse = |text: String| {
        let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
        parsed.ok()?.value.map(Value::from)
    };
    read_text(path, SETTINGS_LIMIT).ok().and_then(parse).unwrap_or_default()
}

/// The first of these JSON files in which the value at `pointer` is `value`.
pub(crate) fn file_setting(files: &[PathBuf], pointer: &str, value: bool) -> Option<PathBuf> {
    files.iter().find(|file| json_at(file).pointer(pointer) == Some(&Value::Bool(value))).cloned()
}
