#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use sayso_policy::edit::{WriteError, update};
use sayso_policy::read_text;
use tempfile::TempDir;

fn append(path: &Path, text: &str) -> Result<bool, WriteError> {
    update(path, |old| Ok(format!("{old}{text}")))
}

#[test]
fn links_and_the_mode_are_kept() {
    let root = TempDir::new().unwrap();
    let (link, real) = (root.path().join("link"), root.path().join("dotfiles/real"));
    symlink("dotfiles/real", &link).unwrap();
    assert!(append(&link, "a").unwrap());
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    append(&link, "b").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "ab");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(real.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn no_change_leaves_no_trace() {
    let root = TempDir::new().unwrap();
    assert!(!append(&root.path().join("a/b/file"), "").unwrap());
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn a_link_loop_and_foreign_bytes_are_refused() {
    let root = TempDir::new().unwrap();
    let path = |name: &str| root.path().join(name);
    symlink("loop", path("loop")).unwrap();
    fs::write(path("latin"), b"a\n\xe9").unwrap();
    assert!(append(&path("loop"), "x").unwrap_err().to_string().contains("loop"));
    assert!(append(&path("latin"), "x").unwrap_err().to_string().contains("line 2 is not UTF-8"));
    assert!(read_text(&path("latin"), 2).unwrap_err().to_string().contains("larger than"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_fifo_is_refused_without_waiting() {
    let root = TempDir::new().unwrap();
    let fifo = root.path().join("fifo");
    rustix::fs::mkfifoat(rustix::fs::CWD, &fifo, rustix::fs::Mode::RWXU).unwrap();
    assert!(append(&fifo, "x").unwrap_err().to_string().ends_with("not a regular file"));
    assert!(!read_text(&fifo, 9).unwrap_err().is_missing());
}

#[test]
fn what_is_read_only_stays_as_it_was() {
    let root = TempDir::new().unwrap();
    let file = root.path().join("file");
    fs::write(&file, "a").unwrap();
    // Root may write to any folder.
    let guarded =
        [&*file, root.path()].into_iter().take(if rustix::process::geteuid().is_root() { 1 } else { 2 });
    for path in guarded {
        fs::set_permissions(path, Permissions::from_mode(0o555)).unwrap();
        assert!(append(&file, "b").is_err());
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "a");
}
