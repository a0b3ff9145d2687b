#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::Duration;

use sayso_policy::edit::{WriteError, update, update_all};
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

#[test]
fn what_another_program_writes_meanwhile_is_kept() {
    let in_place = |path: &Path| fs::write(path, "theirs ").unwrap();
    let by_rename = |path: &Path| {
        fs::write(path.with_extension("new"), "theirs ").unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    };
    for (other, exists) in [(&in_place as &dyn Fn(&Path), true), (&by_rename, true), (&in_place, false)] {
        let root = TempDir::new().unwrap();
        let path = root.path().join("file");
        if exists {
            fs::write(&path, "old ").unwrap();
        }
        let mut other = Some(other);
        let overtaken = |old: &str| {
            other.take().inspect(|other| other(&path));
            Ok::<_, WriteError>(format!("{old}ours"))
        };
        update(&path, overtaken).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs ours");
    }
}

#[test]
fn a_file_that_is_half_written_is_waited_for() {
    let text = r#"{"é": 1}"#;
    for written in [0, 3, 6] {
        let root = TempDir::new().unwrap();
        let path = root.path().join("file");
        let mut slow = File::create(&path).unwrap();
        slow.write_all(&text.as_bytes()[..written]).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(100));
                slow.write_all(&text.as_bytes()[written..]).unwrap();
            });
            append(&path, "\n").unwrap();
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), format!("{text}\n"));
    }
}

#[test]
fn hard_links_stay_one_file() {
    let root = TempDir::new().unwrap();
    let (one, other) = (root.path().join("one"), root.path().join("other"));
    fs::write(&one, "a long text").unwrap();
    fs::hard_link(&one, &other).unwrap();
    update(&one, |_| Ok::<_, WriteError>("short".to_owned())).unwrap();
    assert_eq!(fs::read_to_string(&other).unwrap(), "short");
}

#[test]
fn the_draft_of_a_killed_run_is_cleared() {
    let root = TempDir::new().unwrap();
    let [left_over, own] = [".sayso-Ab12Cd.tmp", ".sayso-backup"].map(|name| root.path().join(name));
    [&left_over, &own].iter().for_each(|path| fs::write(path, "x").unwrap());
    append(&root.path().join("file"), "a").unwrap();
    assert!(!left_over.exists() && own.exists());
}

#[test]
fn several_files_change_together_or_not_at_all() {
    let root = TempDir::new().unwrap();
    let [old, new, last] = ["old", "a/b/new", "last"].map(|name| root.path().join(name));
    fs::write(&old, "old").unwrap();
    // The last file turns out to be beyond changing only when the others have been written.
    let outcome = update_all(&[&old, &new, &last], |at, _| {
        if at == 2 {
            fs::create_dir(&last).unwrap();
        }
        Ok::<_, WriteError>("changed".to_owned())
    });
    assert_eq!(outcome.unwrap_err().path, last);
    assert_eq!(fs::read_to_string(&old).unwrap(), "old");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2);
}
