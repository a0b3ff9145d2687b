//! Paths as Windows spells them.

use std::path::Path;

use sayso_programs::PathUse;
use sayso_shell::{Arg, Unknown};

use super::objects::Objects;
use crate::FileKind;
use crate::search::glob::has_wildcard;
use crate::search::interpreter::Interpreter;
use crate::search::words::Piece;

/// What may stand before a file's path and add nothing. In lower case, and with slashes.
const PREFIXES: [&str; 5] = ["microsoft.powershell.core/", "filesystem::", "//?/", "//./", "/??/"];

/// The folder that holds a path.
pub fn folder_of(path: &Arg) -> Vec<Arg> {
    vec![path.literal().and_then(|path| path.rsplit_once('/')).map_or(".", |(folder, _)| folder).into()]
}

/// The last name in a path.
pub fn name_of(path: &Arg) -> Vec<Arg> {
    vec![path.prefix().rsplit('/').next().unwrap_or_default().into()]
}

/// Windows takes `a.txt.`, `a.txt ` and `a.txt::$DATA` for `a.txt`.
fn without_padding(path: &str) -> String {
    let name = |name: &'_ str| -> String {
        let file = name.split_once(':').filter(|(file, _)| file.len() > 1).map_or(name, |(file, _)| file);
        Some(file.trim_end_matches(['.', ' '])).filter(|file| !file.is_empty()).unwrap_or(file).into()
    };
    path.split('/').map(name).collect::<Vec<_>>().join("/")
}

/// Whether a program's argument looks more like a path than like a pattern, a message or code.
fn looks_like_path(word: &str) -> bool {
    let is_anchored = word.get(1..3) == Some(":\\") || word.starts_with(['/', '~', '.']);
    let has_syntax = word.contains(|it| "'\"();|&<>^[\n".contains(it) || (it == ' ' && !is_anchored));
    (word.contains('\\') || word.get(1..3) == Some(":/") || word.starts_with("~/") || word == "~")
        && (!has_syntax || word.get(1..3) == Some(":\\"))
}

impl Interpreter<'_> {
    /// `None` for what is on a drive of PowerShell's own, such as `HKLM:` or `Env:`.
    pub(super) fn as_path(&mut self, word: &Arg) -> Option<Arg> {
        let mut start = word.prefix().replace('\\', "/");
        for prefix in PREFIXES {
            if start.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix)) {
                start.drain(..prefix.len());
            }
        }
        let (first, rest) = start.split_at(start.find(['/', ':']).unwrap_or(start.len()));
        let start = match (first.to_lowercase().as_str(), rest.strip_prefix(':')) {
            ("~", None) => format!("{}{rest}", self.around.home.display()),
            ("nul", None) if rest.is_empty() => "/dev/null".into(),
            ("alias" | "function" | "variable", Some(_)) => {
                self.hides_code("it may change what commands mean");
                return None;
            }
            ("env" | "hklm" | "hkcu" | "cert" | "wsman" | "registry", Some(_)) => return None,
            ("temp", Some(rest)) => format!("/tmp/{rest}"),
            (drive, Some(rest)) if drive.len() == 1 && !rest.starts_with('/') => format!("./{rest}"),
            (drive, Some(rest)) if drive.len() == 1 && !cfg!(windows) => {
                // As WSL mounts it, or else as rules spell it.
                let mounted = format!("/mnt/{drive}");
                let is_mounted = self.around.disk.kind(Path::new(&mounted)) == Some(FileKind::Directory);
                if is_mounted { mounted + rest } else { format!("/{drive}{rest}") }
            }
            _ => start,
        };
        Some(match word {
            Arg::Literal(_) => Arg::Literal(start),
            Arg::Unknown(word) => Arg::Unknown(
                Unknown { prefix: start, suffix: word.suffix.replace('\\', "/"), ..*word.clone() }.into(),
            ),
        })
    }

    /// The files that a cmdlet takes these for. None of them reads as an option.
    pub(super) fn paths_in(&mut self, value: &Objects, expands: bool) -> Objects {
        value.map(|word| {
            let paths = match self.as_path(word) {
                Some(Arg::Literal(path)) => self.expanded(without_padding(&path), expands),
                other => other.into_iter().collect(),
            };
            let plain = |path: Arg| {
                if path.prefix().starts_with('-') { Arg::Literal(format!("./{path}")) } else { path }
            };
            paths.into_iter().map(plain).collect()
        })
    }

    /// Writing back a file that the call has read is how PowerShell edits it, so that replaces nothing.
    pub(super) fn write_file(&mut self, path: &Arg, replaces: bool, run: Option<usize>) {
        let target = path.literal().map(|name| self.target(name));
        let mut reads = self.found.accesses.iter().rev().take(256).filter(|it| it.access == PathUse::Read);
        let is_edit = reads.any(|read| Some(&read.target) == target.as_ref());
        self.write_to(path, replaces && !is_edit, run);
    }

    /// The words that a program gets.
    pub(super) fn as_words(&mut self, value: &Objects, expands: bool) -> Objects {
        value.map(|word| {
            let known = word.literal().map_or_else(|| word.to_string(), String::from);
            match looks_like_path(&known)
                .then(|| self.as_path(word))
                .flatten()
                .unwrap_or_else(|| word.clone())
            {
                Arg::Literal(text) => self.expanded(text, expands),
                unknown => vec![unknown],
            }
        })
    }

    /// Wildcards are blind to case, and on Windows a leading dot hides no file.
    fn expanded(&mut self, text: String, expands: bool) -> Vec<Arg> {
        if !expands || !has_wildcard(&text) {
            return vec![Arg::Literal(text)];
        }
        let outer = std::mem::take(&mut self.globbing);
        (self.globbing.matches_hidden, self.globbing.ignores_case) = (true, true);
        let names = self.glob(&[Piece::Text { text: text.clone(), wild: true }]);
        self.globbing = outer;
        names.unwrap_or_else(|| vec![Arg::Literal(text)])
    }
}
