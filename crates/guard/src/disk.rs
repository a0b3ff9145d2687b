//! The read-only view of the file system that decisions are made on.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use sayso_git::Repository;
use sayso_rules::paths::{composed, without_data_volume};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Link,
    /// A device, a socket or a pipe.
    Other,
}

/// Paths are absolute. Only [`crate::paths::resolve`] follows links: resolve a path before asking about it.
/// `None` means missing or unreadable.
pub trait Disk: Sync {
    /// A link is reported as a link.
    fn kind(&self, path: &Path) -> Option<FileKind>;
    fn read_link(&self, path: &Path) -> Option<PathBuf>;
    /// How the disk itself spells a path that exists and has no links, if one file can have several names.
    fn stored_name(&self, _path: &Path) -> Option<PathBuf> {
        None
    }
    /// The entries in order of name, or `None` if there are more than `limit`.
    fn read_dir(&self, path: &Path, limit: usize) -> Option<Vec<(OsString, FileKind)>>;
    /// Whether a folder can be opened, to tell one that is closed from one that is too large.
    fn can_list(&self, path: &Path) -> bool {
        self.read_dir(path, usize::MAX).is_some()
    }
    /// Whether git is sure not to track the file.
    fn is_untracked(&self, _path: &Path) -> bool {
        false
    }
    /// The checkout that holds the path.
    fn repository(&self, _path: &Path) -> Option<Box<dyn Repository>> {
        None
    }
    /// A regular file's text, or `None` if it has more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Option<String>;
}

impl From<fs::FileType> for FileKind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            _ if kind.is_symlink() => Self::Link,
            _ if kind.is_dir() => Self::Directory,
            _ if kind.is_file() => Self::File,
            _ => Self::Other,
        }
    }
}

/// A made-up disk, for tests and for answers that must not depend on the machine.
#[derive(Clone, Debug, Default)]
pub struct MemoryDisk {
    nodes: BTreeMap<PathBuf, (FileKind, String)>,
    is_like_macos: bool,
}

impl MemoryDisk {
    /// Names that differ in case or Unicode form are one file, and `/tmp` and the data volume lead elsewhere.
    pub fn like_macos() -> Self {
        let mut disk = Self { is_like_macos: true, ..Self::default() };
        for name in ["etc", "tmp", "var"] {
            disk.add_directory(format!("/private/{name}")).add_link(name, &format!("private/{name}"));
        }
        disk.add_directory("/System/Volumes/Data");
        disk
    }

    pub fn add_file(&mut self, path: impl AsRef<Path>, text: &str) -> &mut Self {
        self.add(path.as_ref(), FileKind::File, text)
    }

    pub fn add_directory(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.add(path.as_ref(), FileKind::Directory, "")
    }

    pub fn add_link(&mut self, path: impl AsRef<Path>, target: &str) -> &mut Self {
        self.add(path.as_ref(), FileKind::Link, target)
    }

    fn add(&mut self, path: &Path, kind: FileKind, text: &str) -> &mut Self {
        let path = crate::paths::normalize(Path::new("/"), path);
        for folder in path.ancestors().skip(1) {
            self.nodes.entry(folder.to_owned()).or_insert((FileKind::Directory, String::new()));
        }
        self.nodes.insert(path, (kind, text.to_owned()));
        self
    }

    fn node(&self, path: &Path) -> Option<&(FileKind, String)> {
        self.nodes.get(self.stored_name(path).as_deref().unwrap_or(path))
    }

    fn text(&self, path: &Path, kind: FileKind) -> Option<&str> {
        self.node(path).filter(|node| node.0 == kind).map(|node| node.1.as_str())
    }
}

impl Disk for MemoryDisk {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(self.node(path)?.0)
    }

    fn stored_name(&self, path: &Path) -> Option<PathBuf> {
        let folded = |path: &Path| composed(&path.to_string_lossy()).to_lowercase();
        let wanted = self.is_like_macos.then(|| folded(&without_data_volume(path.components().collect())))?;
        self.nodes.keys().find(|stored| folded(stored) == wanted).cloned()
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        self.text(path, FileKind::Link).map(PathBuf::from)
    }

    fn read_dir(&self, path: &Path, limit: usize) -> Option<Vec<(OsString, FileKind)>> {
        self.text(path, FileKind::Directory)?;
        let stored = self.stored_name(path);
        let path = stored.as_deref().unwrap_or(path);
        let entries: Vec<_> = (self.nodes.range::<Path, _>((Bound::Excluded(path), Bound::Unbounded)))
            .take_while(|(entry, _)| entry.starts_with(path))
            .filter(|(entry, _)| entry.parent() == Some(path))
            .filter_map(|(entry, node)| Some((entry.file_name()?.to_owned(), node.0)))
            .collect();
        (entries.len() <= limit).then_some(entries)
    }

    fn read(&self, path: &Path, limit: u64) -> Option<String> {
        self.text(path, FileKind::File).filter(|text| text.len() as u64 <= limit).map(str::to_owned)
    }
}
