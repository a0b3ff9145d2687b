//! Finds a repository on the disk and opens its parts.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{env, fs};

use gix_object::bstr::{BStr, ByteSlice};

use crate::{OrUnreadable, Other, Repository, Result, Unreadable};

/// A work tree on the disk.
pub struct Checkout {
    root: PathBuf,
    /// Has this work tree's `HEAD` and index.
    private: PathBuf,
    store: PathBuf,
    settings: OnceCell<Vec<gix_config::File>>,
    index: OnceCell<Result<gix_index::File>>,
    objects: OnceCell<Result<gix_odb::Handle>>,
    pub(crate) ignores: crate::others::Ignores,
}

impl Checkout {
    /// The innermost work tree that holds `path`.
    pub fn around(path: &Path) -> Option<Self> {
        let root = path.ancestors().find(|folder| folder.join(".git").exists())?;
        let git = root.join(".git");
        let private = named_in(&git, "gitdir: ", root).unwrap_or(git);
        let store = named_in(&private.join("commondir"), "", &private).unwrap_or_else(|| private.clone());
        Some(Self {
            root: root.to_owned(),
            private,
            store,
            settings: OnceCell::new(),
            index: OnceCell::new(),
            objects: OnceCell::new(),
            ignores: Default::default(),
        })
    }

    pub(crate) fn hash(&self) -> gix_hash::Kind {
        match self.setting("extensions.objectFormat").as_deref() {
            Some("sha256") => gix_hash::Kind::Sha256,
            _ => gix_hash::Kind::Sha1,
        }
    }

    pub(crate) fn index(&self) -> Result<&gix_index::File> {
        let open = || {
            let path = self.private.join("index");
            // Opening a named pipe would never return.
            if !self.private.is_dir() || fs::metadata(&path).is_ok_and(|file| !file.is_file()) {
                return Err(Unreadable);
            }
            gix_index::File::at_or_default(path, self.hash(), true, Default::default()).or_unreadable()
        };
        self.index.get_or_init(open).as_ref().or_unreadable()
    }

    pub(crate) fn objects(&self) -> Result<&gix_odb::Handle> {
        let open = || gix_odb::at(self.store.join("objects"), self.hash()).or_unreadable();
        self.objects.get_or_init(open).as_ref().or_unreadable()
    }

    pub(crate) fn reference_store(&self) -> Result<gix_ref::file::Store> {
        let (private, hash) = (self.private.clone(), self.hash());
        match self.setting("extensions.refStorage").as_deref() {
            Some("reftable") => Err(Unreadable),
            _ if private == self.store => Ok(gix_ref::file::Store::at(private, hash)),
            _ => Ok(gix_ref::file::Store::for_linked_worktree(private, self.store.clone(), hash)),
        }
    }

    /// The path as the index spells it. That of the top folder is empty.
    pub(crate) fn name_of(&self, path: &Path) -> Result<Vec<u8>> {
        let inside = path.strip_prefix(&self.root).or_unreadable()?;
        Ok(inside.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/'))
    }

    pub(crate) fn path_of(&self, name: &BStr) -> PathBuf {
        self.root.join(name.to_path_lossy())
    }

    /// The entries that are this file or lie in this folder.
    pub(crate) fn entries(&self, name: &[u8]) -> Result<&[gix_index::Entry]> {
        let index = self.index()?;
        Ok(match index.entry_range(name.into()) {
            _ if name.is_empty() => index.entries(),
            Some(stages) => &index.entries()[stages],
            None => index.prefixed_entries([name, b"/"].concat().as_bstr()).unwrap_or_default(),
        })
    }

    /// In the order of the index, and a file in conflict only once.
    pub(crate) fn paths<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e gix_index::Entry>,
    ) -> Result<Vec<PathBuf>> {
        let index = self.index()?;
        let mut paths: Vec<_> = entries.into_iter().map(|entry| self.path_of(entry.path(index))).collect();
        paths.dedup();
        Ok(paths)
    }
}

/// The path that one of git's small files names.
fn named_in(file: &Path, label: &str, base: &Path) -> Option<PathBuf> {
    fs::metadata(file).ok().filter(|file| file.is_file() && file.len() < 1 << 16)?;
    let path = base.join(fs::read_to_string(file).ok()?.strip_prefix(label)?.trim_end());
    Some(path.canonicalize().unwrap_or(path))
}

/// A file in the user's own folder of git's settings.
pub(crate) fn user_file(name: &str) -> Option<PathBuf> {
    let folder = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(folder.or_else(|| Some(env::home_dir()?.join(".config")))?.join("git").join(name))
}

impl Repository for Checkout {
    fn root(&self) -> &Path {
        &self.root
    }

    fn store(&self) -> &Path {
        &self.store
    }

    fn tracked(&self, path: &Path) -> Result<Vec<PathBuf>> {
        self.paths(self.entries(&self.name_of(path)?)?)
    }

    fn tracks_any(&self, path: &Path) -> Result<bool> {
        Ok(!self.entries(&self.name_of(path)?)?.is_empty())
    }

    fn modified(&self, path: &Path) -> Result<Vec<PathBuf>> {
        crate::changes::modified(self, path)
    }

    fn staged(&self, path: &Path) -> Result<Vec<PathBuf>> {
        crate::changes::staged(self, path)
    }

    fn others(&self, path: &Path) -> Result<Vec<Other>> {
        crate::others::under(self, path)
    }

    fn setting(&self, key: &str) -> Option<String> {
        // gitoxide's own search for these files would start git, to learn where it is installed.
        let read = || {
            let own = env::home_dir().map(|home| home.join(".gitconfig"));
            let paths = [Some(self.store.join("config")), own, user_file("config")].into_iter().flatten();
            let open = |path| gix_config::File::from_path_no_includes(path, gix_config::Source::Local).ok();
            paths.filter(|path| path.is_file()).filter_map(open).collect()
        };
        self.settings.get_or_init(read).iter().find_map(|file| Some(file.string(key)?.to_string()))
    }

    fn pointee(&self, reference: &str) -> Option<String> {
        let reference = self.reference_store().ok()?.try_find(reference).ok()??;
        Some(reference.target.try_name()?.as_bstr().to_string())
    }

    fn references(&self) -> Result<Vec<String>> {
        Ok(crate::history::references(self)?.iter().map(|found| found.name.as_bstr().to_string()).collect())
    }

    fn commit(&self, revision: &str) -> Result<String> {
        Ok(crate::history::resolve(self, revision)?.to_string())
    }

    fn commits_only_in(&self, references: &[String], kept: Option<&str>) -> Result<usize> {
        crate::history::commits_only_in(self, references, kept)
    }

    fn stashes(&self) -> Result<Vec<String>> {
        crate::history::stashes(self)
    }

    fn worktrees(&self) -> Vec<PathBuf> {
        let records = fs::read_dir(self.store.join("worktrees")).into_iter().flatten().flatten();
        let folder = |record: PathBuf| Some(named_in(&record.join("gitdir"), "", &record)?.parent()?.into());
        records.filter_map(|record| folder(record.path())).collect()
    }
}
