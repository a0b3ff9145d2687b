//! The machine's own disk.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;
use sayso_git::{Checkout, Repository};
use sayso_guard::{Disk, FileKind};
use sayso_policy::platform;

#[derive(Clone, Copy, Debug, Default)]
pub struct RealDisk;

impl Disk for RealDisk {
    fn stored_name(&self, path: &Path) -> Option<PathBuf> {
        platform::NAMES_IGNORE_CASE.then(|| platform::real_path(path).ok())?
    }

    fn repository(&self, path: &Path) -> Option<Box<dyn Repository>> {
        Some(Box::new(Checkout::around(path)?))
    }

    fn is_untracked(&self, path: &Path) -> bool {
        sayso_git::is_untracked(path)
    }

    fn can_list(&self, path: &Path) -> bool {
        fs::read_dir(path).is_ok()
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(fs::symlink_metadata(path).ok()?.file_type().into())
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        fs::read_link(path).ok()
    }

    fn read_dir(&self, path: &Path, limit: usize) -> Option<Vec<(OsString, FileKind)>> {
        let entries = fs::read_dir(path).ok()?.take(limit.saturating_add(1)).map(|entry| {
            let entry = entry.ok()?;
            Some((entry.file_name(), entry.file_type().ok()?.into()))
        });
        let mut entries: Vec<(OsString, FileKind)> = entries.collect::<Option<_>>()?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        (entries.len() <= limit).then_some(entries)
    }

    fn read(&self, path: &Path, limit: u64) -> Option<String> {
        sayso_policy::read_text(path, limit).ok()
    }
}

/// Remembers what kind each path is and what each folder holds, for deciding many calls on a disk that is taken not to change.
#[derive(Debug, Default)]
pub struct CachedDisk<D = RealDisk> {
    disk: D,
    kinds: RwLock<FxHashMap<OsString, Option<FileKind>>>,
    folders: RwLock<FxHashMap<OsString, Vec<(OsString, FileKind)>>>,
}

impl<D> CachedDisk<D> {
    pub fn new(disk: D) -> Self {
        Self { disk, kinds: RwLock::default(), folders: RwLock::default() }
    }
}

impl<D: Disk> Disk for CachedDisk<D> {
    fn stored_name(&self, path: &Path) -> Option<PathBuf> {
        self.disk.stored_name(path)
    }

    fn repository(&self, path: &Path) -> Option<Box<dyn Repository>> {
        self.disk.repository(path)
    }

    fn is_untracked(&self, path: &Path) -> bool {
        self.disk.is_untracked(path)
    }

    fn can_list(&self, path: &Path) -> bool {
        self.disk.can_list(path)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        if let Some(&kind) = self.kinds.read().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str()) {
            return kind;
        }
        let kind = self.disk.kind(path);
        self.kinds.write().unwrap_or_else(PoisonError::into_inner).insert(path.into(), kind);
        kind
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        self.disk.read_link(path)
    }

    fn read_dir(&self, path: &Path, limit: usize) -> Option<Vec<(OsString, FileKind)>> {
        if let Some(entries) =
            self.folders.read().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str())
        {
            return (entries.len() <= limit).then(|| entries.clone());
        }
        let entries = self.disk.read_dir(path, limit)?;
        self.folders.write().unwrap_or_else(PoisonError::into_inner).insert(path.into(), entries.clone());
        Some(entries)
    }

    fn read(&self, path: &Path, limit: u64) -> Option<String> {
        self.disk.read(path, limit)
    }
}
