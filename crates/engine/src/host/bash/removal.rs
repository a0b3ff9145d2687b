//! Removals that the host asks about in every mode, whatever allows them.

use std::path::Path;

use super::folders::Folders;
use super::line::{self, Simple};
use super::words::{Argument, UNKNOWN};
use super::wrappers;
use crate::host::Judge;
use crate::paths;

/// How many `sh -c` inside each other are looked into.
const MAX_SHELLS: usize = 4;

impl Judge<'_, '_> {
    pub(super) fn is_critical_removal(&self, command: &Simple, folders: &Folders) -> bool {
        self.removes_critical(command, folders, MAX_SHELLS)
    }

    fn removes_critical(&self, command: &Simple, folders: &Folders, shells: usize) -> bool {
        let Ok([program, rest @ ..]) = wrappers::innermost(&command.arguments) else { return false };
        match (wrappers::base_name(&program.text), rest) {
            ("rm" | "rmdir", _) => rest.iter().any(|it| !it.is_option() && self.is_critical(it, folders)),
            ("sh" | "bash" | "zsh" | "dash", [option, script, ..])
                if option.text.ends_with('c') && shells > 0 =>
            {
                let inner = line::read(&script.text, self.home()).commands;
                inner.iter().any(|command| self.removes_critical(command, folders, shells - 1))
            }
            _ => false,
        }
    }

    fn is_critical(&self, target: &Argument, folders: &Folders) -> bool {
        let text = self.expand_home(&target.text);
        let mut base = &*text;
        while let Some(shorter) = base.strip_suffix('/').or_else(|| strip_star(base)) {
            base = shorter;
        }
        if target.unknown {
            let raw = target.raw.trim_start_matches('"');
            let is_here = ["$PWD", "${PWD}", "$(pwd)", "`pwd`"].iter().any(|here| raw.starts_with(here));
            return base == UNKNOWN && (is_here || (base != text && !raw.contains(":?")));
        }
        if text.is_empty() {
            return false;
        }
        let base = Path::new(if base.is_empty() && text.starts_with('/') { "/" } else { base });
        if folders.lost && base.is_relative() {
            return base.file_name().is_none();
        }
        let here = folders.followed.as_ref().unwrap_or(&self.session.cwd);
        let path = paths::normalize(here, base);
        let emptied = if text.ends_with('*') { self.session.working_directories() } else { &[] };
        path.components().count() <= 2
            || path == self.session.places.home
            || [here, &self.session.cwd, &self.session.places.project]
                .into_iter()
                .chain(emptied)
                .any(|it| it.starts_with(&path))
    }
}

/// `folder/` of `folder/*`.
fn strip_star(path: &str) -> Option<&str> {
    let folder = path.trim_end_matches('*');
    (folder != path && (folder.is_empty() || folder.ends_with('/'))).then_some(folder)
}
