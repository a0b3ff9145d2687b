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
