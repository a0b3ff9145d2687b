//! Where a path leads by its text alone.

use std::path::{Component, Path, PathBuf};

/// An absolute path without `.` and `..`.
pub fn normalize(path: &Path) -> PathBuf {
    normalize_from(Path::new(""), path)
}

/// `path` from the absolute folder `base`, with its `.` and `..` worked out.
pub fn normalize_from(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(base.as_os_str().len() + path.as_os_str().len() + 1);
    result.push(base);
    for component in path.components() {
        step(&mut result, component);
    }
    result
}

/// Moves `path` on by one component.
pub fn step(path: &mut PathBuf, component: Component) {
    match component {
        Component::CurDir => {}
        Component::ParentDir => drop(path.pop()),
        _ => path.push(component),
    }
}

/// `path` from `home` if it starts with `~`, else from `base`.
pub fn expand(home: &Path, base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.strip_prefix("~").map_or_else(|_| base.join(path), |inside| home.join(inside))
}
