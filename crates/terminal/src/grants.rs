//! How a person's decision travels from their own terminal to a running server.
//!
//! Each server keeps a private file, locked for as long as it lives. `sayso serve approve` and
//! `sayso serve mode` append a line to it, and the server reads the new lines before each call.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_policy::Places;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::Error;
use crate::config::Mode;

const EXTENSION: &str = "grants";
/// An unlocked file younger than this may belong to a server that is about to lock it.
const STARTING: Duration = Duration::from_secs(60);

/// Something that only a person may give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    Command(String),
    Mode { mode: Mode, persist: bool },
}

/// The server's end.
pub(crate) struct Inbox {
    file: NamedTempFile,
    unread: Vec<u8>,
}

impl Inbox {
    pub fn open(places: &Places) -> io::Result<Self> {
        let folder = crate::state_folder(places);
        sayso_policy::platform::create_private_folder(&folder)?;
        // Listing the living clears away the files of servers that were killed.
        running(&folder);
        let file =
            tempfile::Builder::new().prefix("").suffix(&format!(".{EXTENSION}")).tempfile_in(folder)?;
        file.as_file().lock()?;
        Ok(Self { file, unread: Vec::new() })
    }

    pub fn take(&mut self) -> Vec<Grant> {
        // A failed read grants nothing, and is tried again at the next call.
        let _ = self.file.read_to_end(&mut self.unread);
        let whole_lines = self.unread.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        let lines: Vec<u8> = self.unread.drain(..whole_lines).collect();
        lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    /// The line that a person runs to give this grant.
    pub fn command_for(&self, grant: &Grant) -> String {
        // The whole path, since a client may start the server with other XDG folders than the shell has.
        let server = quoted(&self.file.path().to_string_lossy());
        match grant {
            Grant::Command(command) => {
                format!("sayso serve approve --server {server} -- {}", quoted(command))
            }
            Grant::Mode { mode, persist: false } => format!("sayso serve mode --server {server} {mode}"),
            Grant::Mode { mode, persist: true } => {
                format!("sayso serve mode --server {server} {mode} --persist")
            }
        }
    }
}

/// Hands a grant to the named server, or to the only one that is running.
pub fn send(places: &Places, server: Option<&Path>, grant: &Grant) -> Result<(), Error> {
    let path = match server {
        Some(path) if is_running(path) => path.to_owned(),
        Some(path) => return Err(Error::file(path, "this server is not running")),
        None => only_server(&crate::state_folder(places))?,
    };
    let line = format!("{}\n", serde_json::to_string(grant).map_err(io::Error::from)?);
    let append = || File::options().append(true).open(&path)?.write_all(line.as_bytes());
    append().map_err(|cause| Error::file(&path, cause))
}

fn only_server(folder: &Path) -> Result<PathBuf, Error> {
    match running(folder).as_slice() {
        [] => Err(Error::Other("no `sayso serve` is running".to_owned())),
        [only] => Ok(only.clone()),
        several => {
            let choices: String =
                several.iter().map(|path| format!("\n  --server {}", path.display())).collect();
            Err(Error::Other(format!("several servers are running; name one:{choices}")))
        }
    }
}

fn running(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let (running, ended): (Vec<_>, Vec<_>) =
        paths.filter(|path| is_inbox(path)).partition(|path| is_running(path));
    for path in ended {
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > STARTING)) {
            let _ = fs::remove_file(path);
        }
    }
    running
}

fn is_inbox(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION) && path.is_file()
}

fn is_running(path: &Path) -> bool {
    is_inbox(path)
        && File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether the text shows on one line as what it is, with nothing invisible in it.
pub(crate) fn is_plain(text: &str) -> bool {
    text.chars()
        .all(|character| matches!(character, '"' | '\'' | '\\') || character.escape_debug().len() == 1)
}

/// One shell word on one line, safe to paste.
pub(crate) fn quoted(text: &str) -> String {
    match shlex::try_quote(text) {
        Ok(word) if is_plain(text) && !text.contains('!') => word.into_owned(),
        _ => format!("$'{}'", text.as_bytes().escape_ascii().to_string().replace('!', "\\x21")),
    }
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn a_pasted_command_stays_one_visible_word() {
        assert_eq!(quoted("npm install; $(x)"), "'npm install; $(x)'");
        assert_eq!(quoted("a\n'b'\u{1b}!\u{202e}"), r"$'a\n\'b\'\x1b\x21\xe2\x80\xae'");
    }
}
