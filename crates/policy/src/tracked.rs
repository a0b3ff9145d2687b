//! Whether git tracks a file, read from its index without starting git.

use std::path::{Path, PathBuf};

use crate::read_bytes;

const INDEX_LIMIT: u64 = 256 << 20;

pub(crate) struct Index {
    checkout: PathBuf,
    bytes: Vec<u8>,
}

impl Index {
    pub fn around(folder: &Path) -> Option<Self> {
        let checkout = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        let bytes = read_bytes(&checkout.join(".git/index"), INDEX_LIMIT).ok()?;
        Some(Self { checkout: checkout.to_owned(), bytes })
    }

    /// An entry is the name's length in two bytes, the name, and a zero.
    pub fn holds(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.checkout) else { return false };
        let name = inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let entry = [&(name.len() as u16).to_be_bytes(), name.as_bytes(), b"\0"].concat();
        memchr::memmem::find(&self.bytes, &entry).is_some()
    }
}

/// True only if it is sure: the rarer index formats, which abbreviate names, give false.
pub fn is_tracked(file: &Path) -> bool {
    Index::around(file).is_some_and(|index| index.holds(file))
}

/// True only if it is sure: a worktree, or an index that abbreviates names or keeps them elsewhere, gives false.
pub fn is_untracked(file: &Path) -> bool {
    let git = file.ancestors().map(|folder| folder.join(".git")).find(|git| git.exists());
    let is_plain = |bytes: &[u8]| {
        let holds = |text: &[u8]| memchr::memmem::find(bytes, text).is_some();
        bytes.get(7).is_some_and(|&version| version <= 3) && !holds(b"link\0\0") && !holds(b"sdir\0\0")
    };
    match Index::around(file) {
        Some(index) => is_plain(&index.bytes) && !index.holds(file),
        None => git.is_some_and(|git| git.is_dir() && matches!(git.join("index").try_exists(), Ok(false))),
    }
}
