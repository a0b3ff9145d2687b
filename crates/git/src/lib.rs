//! What a git repository holds and what it could give back, read with gitoxide's libraries.
//!
//! Nothing here starts a program or writes a file, and each part of the repository is read when a
//! question first needs it. Paths are absolute and have no links in them.

#![forbid(unsafe_code)]

mod changes;
mod checkout;
mod history;
mod others;

use std::path::{Path, PathBuf};

pub use checkout::Checkout;

/// The repository is damaged, of an unknown format, or over a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable;

pub type Result<T> = std::result::Result<T, Unreadable>;

/// Something in the work tree that is no tracked file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Other {
    pub path: PathBuf,
    pub kind: OtherKind,
    pub is_ignored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OtherKind {
    File,
    /// An ignored folder with no tracked file in it. Its content is not listed.
    Folder,
    /// A submodule, a worktree or another repository. Its content is not listed.
    Repository,
}

/// The questions about one work tree. [`Checkout`] answers them from the disk.
pub trait Repository {
    /// The top folder of the work tree.
    fn root(&self) -> &Path;
    /// The folder with the commits and branches. That of a linked worktree or a submodule lies outside [`Self::root`].
    fn store(&self) -> &Path;

    /// The files in the index that are `path` or lie under it.
    fn tracked(&self, path: &Path) -> Result<Vec<PathBuf>>;
    /// Those of [`Self::tracked`] whose content on the disk differs from the index. A deleted file has none.
    fn modified(&self, path: &Path) -> Result<Vec<PathBuf>>;
    /// Those of [`Self::tracked`] whose content in the index differs from the last commit.
    fn staged(&self, path: &Path) -> Result<Vec<PathBuf>>;
    /// What is `path` or lies under it, and is not tracked.
    fn others(&self, path: &Path) -> Result<Vec<Other>>;

    /// The last value of a setting such as `remote.origin.url`, from the repository's file or the user's.
    fn setting(&self, key: &str) -> Option<String>;
    /// The full name that a symbolic reference such as `HEAD` points to.
    fn pointee(&self, reference: &str) -> Option<String>;
    /// The full names of all branches, tags and other references.
    fn references(&self) -> Result<Vec<String>>;
    /// The hash of the commit that a revision such as `origin/main~2` names.
    fn commit(&self, revision: &str) -> Result<String>;
    /// How many commits, up to a thousand, these references reach that no other does, nor the revision `kept`.
    fn commits_only_in(&self, references: &[String], kept: Option<&str>) -> Result<usize>;
    /// The messages of the stashes, the newest first.
    fn stashes(&self) -> Result<Vec<String>>;
    /// The folders of the linked worktrees.
    fn worktrees(&self) -> Vec<PathBuf>;

    /// `None` where `HEAD` is detached.
    fn branch(&self) -> Option<String> {
        Some(self.pointee("HEAD")?.strip_prefix("refs/heads/")?.to_owned())
    }

    /// The remote's default branch, if the repository has recorded it.
    fn default_branch(&self, remote: &str) -> Option<String> {
        let prefix = format!("refs/remotes/{remote}/");
        Some(self.pointee(&format!("{prefix}HEAD"))?.strip_prefix(&prefix)?.to_owned())
    }

    /// Whether [`Self::tracked`] has any file.
    fn tracks_any(&self, path: &Path) -> Result<bool> {
        Ok(!self.tracked(path)?.is_empty())
    }

    /// Whether the index has this very file.
    fn tracks(&self, file: &Path) -> Result<bool> {
        Ok(self.tracked(file)?.iter().any(|tracked| tracked == file))
    }
}

/// Whether git is sure to track the file.
pub fn is_tracked(file: &Path) -> bool {
    Checkout::around(file).is_some_and(|checkout| checkout.tracks(file) == Ok(true))
}

/// Whether the file lies in a repository that is sure not to track it.
pub fn is_untracked(file: &Path) -> bool {
    Checkout::around(file).is_some_and(|checkout| checkout.tracks(file) == Ok(false))
}

trait OrUnreadable<T> {
    fn or_unreadable(self) -> Result<T>;
}

impl<T, E> OrUnreadable<T> for std::result::Result<T, E> {
    fn or_unreadable(self) -> Result<T> {
        self.map_err(|_| Unreadable)
    }
}
