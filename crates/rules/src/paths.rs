//! Where a path leads by its text alone.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Whether the usual file system takes `A` and `a` for one name.
pub const NAMES_IGNORE_CASE: bool = cfg!(any(target_os = "macos", windows));

/// The folders that macOS also shows under `/System/Volumes/Data`, from its `/usr/share/firmlinks`.
const FIRMLINKS: [&str; 8] =
    ["Applications", "Library", "Users", "Volumes", "cores", "opt", "private", "usr/local"];

/// With each accent joined to its letter. macOS takes both ways to write `é` for one name.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// `/System/Volumes/Data/Users` is `/Users`. Any other path stays as it is.
pub fn without_data_volume(path: PathBuf) -> PathBuf {
    match path.strip_prefix("/System/Volumes/Data") {
        Ok(rest) if rest.as_os_str().is_empty() || FIRMLINKS.iter().any(|name| rest.starts_with(name)) => {
            Path::new("/").join(rest)
        }
        _ => path,
    }
}

/// A path as rules spell it: `C:\Users` is `/c/Users`.
pub fn rule_spelling(path: &Path) -> Cow<'_, str> {
    // `to_str` is several times as fast.
    let text = path.to_str().map_or_else(|| path.to_string_lossy(), Cow::Borrowed);
    if cfg!(windows) { with_slashes(&text).into() } else { text }
}

fn with_slashes(text: &str) -> String {
    let text = text.trim_start_matches(r"\\?\").replace('\\', "/");
    match text.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => format!("/{}{rest}", drive.to_lowercase()),
        _ => text,
    }
}

/// On Windows, the path that Git Bash means by `/c/Users`.
pub fn native(path: &Path) -> Cow<'_, Path> {
    let with_drive = path.to_str().filter(|_| cfg!(windows)).and_then(with_drive);
    with_drive.map_or(path.into(), |text| PathBuf::from(text).into())
}

fn with_drive(path: &str) -> Option<String> {
    let inside = path.strip_prefix('/')?;
    let (drive, rest) = inside.split_once('/').unwrap_or((inside, ""));
    let is_letter = drive.len() == 1 && drive.starts_with(|letter: char| letter.is_ascii_alphabetic());
    is_letter.then(|| format!("{}:/{rest}", drive.to_uppercase()))
}

/// An absolute path without `.` and `..`.
pub fn normalize(path: &Path) -> PathBuf {
    normalize_from(Path::new(""), path)
}

/// `path` from the absolute folder `base`, with its `.` and `..` worked out.
pub fn normalize_from(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(base.as_os_str().len() + path.as_os_str().len() + 1);
    result.push(base);
    for component in native(path).components() {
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
    let path = &*native(path.as_ref());
    path.strip_prefix("~").map_or_else(|_| base.join(path), |inside| home.join(inside))
}

/// A path as people like to read it: from the project, else from `~`.
pub fn shorten(project: &Path, home: &Path, path: &Path) -> String {
    match (path.strip_prefix(project), path.strip_prefix(home)) {
        (Ok(inside), _) if inside.as_os_str().is_empty() => ".".to_owned(),
        (Ok(inside), _) => inside.display().to_string(),
        (_, Ok(inside)) => Path::new("~").join(inside).display().to_string(),
        _ => path.display().to_string(),
    }
}

/// Of the folders that hold `path`, the deepest.
pub fn innermost<'f>(folders: &'f [PathBuf], path: &Path) -> Option<&'f Path> {
    let around = folders.iter().filter(|folder| path.starts_with(folder));
    around.max_by_key(|folder| folder.as_os_str().len()).map(PathBuf::as_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_is_a_folder_to_rules_and_to_git_bash() {
        assert_eq!(with_slashes(r"\\?\C:\Users\dev"), "/c/Users/dev");
        assert_eq!(with_drive("/c/Users/dev").unwrap(), "C:/Users/dev");
        assert_eq!(with_drive("/tmp/a"), None);
    }
}
