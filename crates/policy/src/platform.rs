//! Everything that differs between operating systems.

use std::borrow::Cow;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

/// The folder of the managed settings.
pub const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Whether the usual file system takes `A` and `a` for one name.
pub const NAMES_IGNORE_CASE: bool = cfg!(any(target_os = "macos", windows));

/// Opens a file for reading without waiting for a writer, should it be a FIFO.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits() as i32);
    options.read(true).open(path)
}

/// Whether this user owns the file. On Windows the host never takes that as shown.
pub fn is_own(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(metadata) == rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    return false;
}

/// A path as rules spell it: `C:\Users` is `/c/Users`.
pub fn rule_spelling(path: &Path) -> Cow<'_, str> {
    let text = path.to_string_lossy();
    if !cfg!(windows) {
        return text;
    }
    let text = text.trim_start_matches(r"\\?\").replace('\\', "/");
    match text.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => format!("/{}{rest}", drive.to_lowercase()).into(),
        _ => text.into(),
    }
}
