//! Everything that differs between operating systems.

#![cfg_attr(windows, allow(unused_variables))]

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

pub use sayso_rules::paths::{NAMES_IGNORE_CASE, rule_spelling};

/// The folder of the managed settings.
pub const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Whether that sandbox is built of mounts and namespaces. It then covers single files, and has its own loopback.
pub const SANDBOX_MOUNTS: bool = cfg!(target_os = "linux");

/// Where Claude Code has a sandbox: its name for this system, and the programs that the sandbox needs.
pub const SANDBOX: Option<(&str, &[&str])> = if cfg!(target_os = "macos") {
    Some(("macos", &["sandbox-exec"]))
} else if cfg!(target_os = "linux") {
    Some(("linux", &["bwrap", "socat"]))
} else {
    None
};

/// Linux takes 128 KiB in one argument, and Windows 32 K characters in all.
pub const LONGEST_ARGUMENT: usize = if cfg!(windows) { 24_000 } else { 120_000 };

/// The one name of something that exists: without links, and in the letters that the disk keeps.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path).map(sayso_rules::paths::without_data_volume)
}

/// The [`real_path`] of as much as exists, with the rest as it is written.
pub fn real_start(path: &Path) -> PathBuf {
    let resolved = |start: &Path| {
        let mut real = real_path(start).ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

/// Opens a file for reading without waiting for a writer, should it be a FIFO.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits() as i32);
    options.read(true).open(path)
}

/// The number of the user who runs this process. Windows has none.
pub fn user_id() -> u32 {
    #[cfg(unix)]
    return rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    return 0;
}

/// Whether this user owns the file. On Windows the host never takes that as shown.
pub fn is_own(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(metadata) == rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    return false;
}

/// A handle whose lock stands for the folder: the folder itself, or on Windows a file in it.
pub(crate) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    if cfg!(unix) { File::open(folder) } else { File::create(folder.join(".sayso.lock")) }
}

/// Whether the handle still stands for the folder, which may have been removed and made anew.
pub(crate) fn locks_folder(lock: &File, folder: &Path) -> bool {
    #[cfg(unix)]
    return lock.metadata().is_ok_and(|held| {
        use std::os::unix::fs::MetadataExt;
        folder.metadata().is_ok_and(|now| (held.dev(), held.ino()) == (now.dev(), now.ino()))
    });
    #[cfg(not(unix))]
    return true;
}

/// Makes a new file with the mode and, as far as this user may give it, the owner of `model`.
pub(crate) fn create_like(path: &Path, model: Option<&Metadata>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    let Some(model) = model else { return options.open(path) };
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(&file, Some(model.uid()), Some(model.gid()))
            .or_else(|_| fchown(&file, None, Some(model.gid())));
    }
    file.set_permissions(model.permissions())?;
    Ok(file)
}

/// Whether the file has hard links.
pub(crate) fn has_other_names(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(metadata) > 1;
    #[cfg(not(unix))]
    return false;
}

/// Swaps two files in one step. Not every system or file system can.
pub(crate) fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    return rename_with(one, other, rustix::fs::RenameFlags::EXCHANGE);
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    return Err(io::ErrorKind::Unsupported.into());
}

/// Renames a file unless the new name is taken. Not every system or file system can.
pub(crate) fn rename_to_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    return rename_with(from, to, rustix::fs::RenameFlags::NOREPLACE);
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    return Err(io::ErrorKind::Unsupported.into());
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_with(from: &Path, to: &Path, flags: rustix::fs::RenameFlags) -> io::Result<()> {
    use rustix::io::Errno;
    rustix::fs::renameat_with(rustix::fs::CWD, from, rustix::fs::CWD, to, flags).map_err(
        |error| match error {
            Errno::INVAL | Errno::NOTSUP => io::ErrorKind::Unsupported.into(),
            other => other.into(),
        },
    )
}

/// Opens a file to add to its end. A new one can be read by its owner alone.
pub fn append_privately(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
    }
    options.create(true).append(true).open(path)
}

/// The words that a running process was started with.
#[cfg(target_os = "linux")]
pub fn command_line(process: u32) -> Option<Vec<String>> {
    let bytes = std::fs::read(format!("/proc/{process}/cmdline")).ok().filter(|bytes| !bytes.is_empty())?;
    Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
}

#[cfg(not(target_os = "linux"))]
pub fn command_line(process: u32) -> Option<Vec<String>> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
    let (id, mut system) = (Pid::from_u32(process), System::new());
    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    let words = Some(system.process(id)?.cmd()).filter(|words| !words.is_empty())?;
    Some(words.iter().map(|word| word.to_string_lossy().into_owned()).collect())
}

/// Makes a folder, and those above it, that only its owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Whether nobody but the owner has access. Windows keeps a user's folders private by itself.
pub fn is_private(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o077 == 0;
    #[cfg(not(unix))]
    return true;
}

/// The program that a name stands for on `PATH`. Relative folders, which a project could fill, do not count.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && path.is_file())
}

/// Becomes the command, so that signals and the exit status are its own. Windows waits, and gives the status.
pub fn replace_process(command: &mut std::process::Command) -> io::Result<u8> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    return Ok(command.status()?.code().and_then(|code| code.try_into().ok()).unwrap_or(1));
}

/// Whether the host with this process id has started its sandbox: it then keeps a relay to its proxy running.
#[cfg(target_os = "linux")]
pub fn runs_sandbox(host: u32) -> bool {
    let children = std::fs::read_to_string(format!("/proc/{host}/task/{host}/children")).unwrap_or_default();
    children.split_whitespace().filter_map(|child| command_line(child.parse().ok()?)).any(|words| {
        matches!(&words[..], [_, socket, ..] if socket.starts_with("UNIX-LISTEN:") && socket.contains("/claude-http-"))
    })
}

/// The sandbox of macOS is part of the system, so only a device manager's profile could keep it off.
#[cfg(not(target_os = "linux"))]
pub fn runs_sandbox(_host: u32) -> bool {
    let profiles = Path::new("/Library/Managed Preferences");
    let folders = [profiles.to_owned(), profiles.join(std::env::var_os("USER").unwrap_or_default())];
    cfg!(target_os = "macos")
        && !folders.iter().any(|folder| folder.join("com.anthropic.claudecode.plist").exists())
}
