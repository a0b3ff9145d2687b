//! Where a path leads: by its text alone, or through the links on a disk.

use std::path::{Component, Path, PathBuf};

pub use sayso_rules::paths::normalize_from as normalize;
use sayso_rules::paths::step;

use crate::{Disk, FileKind};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

/// Where the system would end up on opening `path` from `base`, which must be absolute and free of links.
/// Links are followed, dangling ones too, and `..` leaves the folder that a link led to. What does not exist
/// is taken as written, and the rest as the disk spells it. `None` for a loop of links or a link that can't be read.
pub fn resolve(disk: &dyn Disk, base: &Path, path: &Path) -> Option<PathBuf> {
    resolve_noting(disk, base, path, &mut |_| {})
}

/// As [`resolve`], and tells `on_link` the whole path as it stands at each link on the way.
pub fn resolve_noting(
    disk: &dyn Disk,
    base: &Path,
    path: &Path,
    on_link: &mut dyn FnMut(PathBuf),
) -> Option<PathBuf> {
    let mut result = PathBuf::with_capacity(base.as_os_str().len() + path.as_os_str().len() + 1);
    result.push(base);
    let path = &*sayso_rules::paths::native(path);
    // Nothing in `base` needs a look-up.
    let mut pending = std::borrow::Cow::Borrowed(path.strip_prefix(base).unwrap_or(path));
    for _ in 0..=MAX_LINKS {
        let mut components = pending.components();
        // How far the walk has gone below the last thing that exists.
        let mut missing = 0_usize;
        let target = loop {
            let Some(component) = components.next() else { return Some(as_stored(disk, result, missing)) };
            step(&mut result, component);
            match component {
                Component::ParentDir => missing = missing.saturating_sub(1),
                Component::Normal(_) if missing > 0 => missing += 1,
                Component::Normal(_) => match disk.kind(&result) {
                    Some(FileKind::Link) => break disk.read_link(&result)?,
                    Some(_) => {}
                    None => missing = 1,
                },
                _ => {}
            }
        };
        on_link(normalize(&result, components.as_path()));
        result.pop();
        pending = target.join(components.as_path()).into();
    }
    None
}

/// `path`, whose last few names are `missing`, with the others as the disk spells them.
fn as_stored(disk: &dyn Disk, path: PathBuf, missing: usize) -> PathBuf {
    let respelled = path.ancestors().nth(missing).and_then(|existing| {
        let mut stored = disk.stored_name(existing)?;
        stored.extend(path.strip_prefix(existing).ok()?);
        Some(stored)
    });
    respelled.unwrap_or(path)
}

/// The nearest folder at or above `path` that has a `.git`.
pub fn checkout_around<'p>(disk: &dyn Disk, path: &'p Path) -> Option<&'p Path> {
    path.ancestors().find(|folder| disk.kind(&folder.join(".git")).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemoryDisk;

    #[test]
    fn follows_links_as_the_system_does() {
        let mut disk = MemoryDisk::default();
        disk.add_file("/out/deep/f", "").add_link("/p/in", "../out/deep").add_link("/p/gone", "/none/x");
        disk.add_link("/p/loop", "loop");
        let resolve = |path| resolve(&disk, Path::new("/p"), Path::new(path));
        assert_eq!(resolve("in/f"), Some("/out/deep/f".into()));
        assert_eq!(resolve("/p/in/../new"), Some("/out/new".into()));
        assert_eq!(resolve("new/deeper/../../in"), Some("/out/deep".into()));
        assert_eq!(resolve("gone"), Some("/none/x".into()));
        assert_eq!(resolve("loop/x"), None);
    }

    #[test]
    fn normalizes_by_text() {
        assert_eq!(normalize(Path::new("/a/b"), Path::new("./c/../../../../d/")), Path::new("/d"));
        assert_eq!(normalize(Path::new("/a"), Path::new("/e//f")), Path::new("/e/f"));
    }
}
