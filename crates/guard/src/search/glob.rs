//! Wildcards, matched against the disk. Where shells differ, the result holds what any of them would find.

use std::path::Path;

use sayso_rules::name_matches;
use sayso_rules::paths::composed;
use sayso_shell::{Arg, Shape, Unknown};

use super::interpreter::Interpreter;
use super::words::Piece;
use crate::{FileKind, paths};

/// What `shopt` and its like may have changed.
#[derive(Default)]
pub struct Globbing {
    pub matches_hidden: bool,
    pub ignores_case: bool,
    pub drops_unmatched: bool,
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?']) || (text.contains('[') && text != "[")
}

pub fn escape(text: &str) -> String {
    text.chars()
        .flat_map(|character| ["*?[\\".contains(character).then_some('\\'), Some(character)])
        .flatten()
        .collect()
}

/// Widens the classes that the matcher reads otherwise than a shell: from the first of them on, anything goes.
fn widened(segment: &str) -> String {
    let is_exotic = ["[!", "[^", "[]", "[:", "[=", "[."].iter().any(|opening| segment.contains(opening));
    match segment.find('[') {
        Some(start) if is_exotic && segment.contains(']') => {
            format!("{}?*", segment[..start].trim_end_matches('\\'))
        }
        _ => segment.into(),
    }
}

impl Interpreter<'_> {
    /// The names that a pattern stands for. `None` if it matches nothing, and so stays as it is.
    pub fn glob(&mut self, pieces: &[Piece]) -> Option<Vec<Arg>> {
        let escaped = |piece: &Piece| match piece {
            Piece::Text { text, wild: true } => text.clone(),
            Piece::Text { text, wild: false } => escape(text),
            Piece::Unknown(_) | Piece::Gap => String::new(),
        };
        let pattern: String = pieces.iter().map(escaped).collect();
        self.uses_names = true;
        match self.matches_of(&pattern) {
            Some(names) => (!names.is_empty() || self.globbing.drops_unmatched)
                .then(|| names.into_iter().map(Arg::Literal).collect()),
            None => {
                let prefix = pattern[..pattern.find(['*', '?', '[', '\\']).unwrap_or(0)].to_owned();
                let suffix = pattern.rsplit(['*', '?', ']', '\\']).next().unwrap_or("").to_owned();
                Some(vec![Arg::Unknown(Box::new(Unknown {
                    prefix,
                    shape: Shape::Text,
                    suffix,
                    splits: true,
                }))])
            }
        }
    }

    /// `None` if the disk can't tell.
    fn matches_of(&mut self, pattern: &str) -> Option<Vec<String>> {
        let base = if pattern.starts_with('/') { "/".into() } else { self.state.folder()?.real.clone() };
        let mut names = vec![String::new()];
        for segment in pattern.split_inclusive('/') {
            let (name, slash) = segment.strip_suffix('/').map_or((segment, ""), |name| (name, "/"));
            if !has_wildcard(name) {
                let plain =
                    segment.split("\\\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join("\\");
                names.iter_mut().for_each(|start| *start += &plain);
                continue;
            }
            // In zsh `**/` is any number of folders.
            let recurses = segment.starts_with("**") && segment.trim_start_matches('*') == "/";
            let mut starts = std::mem::take(&mut names);
            if recurses {
                names.clone_from(&starts);
            }
            let name = widened(name);
            while let Some(start) = starts.pop() {
                for (entry, kind) in self.entries_matching(&base, &start, &name)? {
                    let path = format!("{start}{entry}{slash}");
                    if recurses && kind == FileKind::Directory {
                        starts.push(path.clone());
                    }
                    if slash.is_empty() || kind != FileKind::File {
                        names.push(path);
                    }
                }
            }
        }
        let disk = self.around.disk;
        let is_last_plain = !has_wildcard(pattern.rsplit('/').next().unwrap_or(""));
        let exists = |name: &String| {
            paths::resolve(disk, &base, Path::new(name)).is_none_or(|real| disk.kind(&real).is_some())
        };
        names.retain(|name| !is_last_plain || exists(name));
        names.sort_unstable();
        Some(names)
    }

    fn entries_matching(
        &mut self,
        base: &Path,
        start: &str,
        pattern: &str,
    ) -> Option<Vec<(String, FileKind)>> {
        let disk = self.around.disk;
        let folder = paths::resolve(disk, base, Path::new(start))?;
        if disk.kind(&folder) != Some(FileKind::Directory) {
            return Some(Vec::new());
        }
        let mut entries = self.around.budget.read_dir(disk, &folder)?;
        if pattern.starts_with('.') {
            // Before 5.2, bash matches `..` too.
            entries.push(("..".into(), FileKind::Directory));
        }
        let shows_hidden = pattern.starts_with('.') || self.globbing.matches_hidden;
        let fits = |name: &str| {
            name_matches(pattern, name)
                || name_matches(&composed(pattern), &composed(name))
                || (self.globbing.ignores_case && name_matches(&pattern.to_lowercase(), &name.to_lowercase()))
        };
        let mut matches = Vec::new();
        for (name, kind) in entries {
            let text = name.to_string_lossy();
            if (shows_hidden || !text.starts_with('.')) && fits(&text) {
                matches.push((name.into_string().ok()?, kind));
            }
        }
        Some(matches)
    }
}
