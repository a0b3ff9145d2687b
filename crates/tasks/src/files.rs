//! Reads a project's files, and remembers those that could not be read.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_FOLDER_ENTRIES: usize = 100_000;

/// The caller's view of the disk. Paths are absolute, and may lead through links.
pub trait Tree: Sync {
    fn is_file(&self, path: &Path) -> bool;
    /// A regular file's text, or `None` if it has more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Option<String>;
    /// The entries in order of name, each with whether it is a folder. A link is not, so that no walk loops.
    fn list(&self, folder: &Path, limit: usize) -> Option<Vec<(OsString, bool)>>;
}

pub struct Files<'a> {
    tree: Box<dyn Tree + 'a>,
    pub root: PathBuf,
    problems: Mutex<BTreeMap<PathBuf, String>>,
}

impl<'a> Files<'a> {
    pub fn new(tree: impl Tree + 'a, root: &Path) -> Self {
        Self { tree: Box::new(tree), root: root.to_owned(), problems: Mutex::default() }
    }

    /// The path as it is shown to a person: from the project's root.
    pub fn short(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).unwrap_or(path).to_owned()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.tree.is_file(path)
    }

    /// The first of `names` that is a file in `folder`.
    pub fn first(&self, folder: &Path, names: &[&str]) -> Option<PathBuf> {
        names.iter().map(|name| folder.join(name)).find(|path| self.is_file(path))
    }

    /// `folder` and those above it, as far as the project's root.
    pub fn upwards<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        folder
            .ancestors()
            .enumerate()
            .take_while(|(up, above)| *up == 0 || above.starts_with(&self.root))
            .map(|(_, above)| above)
    }

    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.list(folder, false)
    }

    pub fn folders_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.list(folder, true)
    }

    fn list(&self, folder: &Path, folders: bool) -> Vec<PathBuf> {
        let entries = self.tree.list(folder, MAX_FOLDER_ENTRIES).unwrap_or_default().into_iter();
        entries.filter(|(_, is_folder)| *is_folder == folders).map(|(name, _)| folder.join(name)).collect()
    }

    /// The text of a file that may well be a compiled program, so no failure is noted.
    pub fn text_if_any(&self, path: &Path) -> Option<String> {
        let text = self.tree.read(path, MAX_FILE_BYTES)?;
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        let text = self.text_if_any(path);
        if text.is_none() && self.is_file(path) {
            self.note(path, "it can't be read, is not UTF-8 text, or is over 4 MiB");
        } else if text.as_ref().is_some_and(|text| text.contains('\r') && !text.trim_end().contains('\n')) {
            self.note(path, "its lines end in a bare carriage return");
            return None;
        }
        text
    }

    pub fn json(&self, path: &Path) -> Option<Value> {
        self.parsed(path, sayso_rules::surrogates::parse_json)
    }

    pub fn json_with_comments(&self, path: &Path) -> Option<Value> {
        self.parsed(path, |text| {
            jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
                .map(|parsed| parsed.value.map_or(Value::Null, Value::from))
        })
    }

    pub fn toml(&self, path: &Path) -> Option<Value> {
        self.parsed(path, |text| {
            toml::from_str(text).map_err(|error| {
                let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
                format!("{} at line {}", error.message(), before.matches('\n').count() + 1)
            })
        })
    }

    pub fn yaml(&self, path: &Path) -> Option<Value> {
        self.parsed(path, |text| -> Result<Value, Box<dyn std::error::Error>> {
            sayso_rules::text::ensure_shallow(text)?;
            let mut document: yaml_serde::Value = yaml_serde::from_str(text)?;
            document.apply_merge()?;
            Ok(serde_json::to_value(document)?)
        })
    }

    fn parsed<E: Display>(&self, path: &Path, parse: impl FnOnce(&str) -> Result<Value, E>) -> Option<Value> {
        parse(&self.text(path)?).inspect_err(|error| self.note(path, error)).ok()
    }

    pub fn note(&self, path: &Path, cause: impl Display) {
        self.problems
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(self.short(path), cause.to_string());
    }

    pub fn problems(&self) -> Vec<(PathBuf, String)> {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }
}

/// An object's entries; none for any other value.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A list's items. A lone value counts as a list of one, and null as none.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        lone => std::slice::from_ref(lone),
    }
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}
