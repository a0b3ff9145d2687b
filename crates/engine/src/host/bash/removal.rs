//! Removals that the host asks about in every mode, whatever allows them.

use std::path::Path;

use sayso_policy::Verdict;

use super::folders::{self, Folders};
use super::line::{self, Simple};
use super::words::{Argument, UNKNOWN};
use super::{name, unwrapped, wrappers};
use crate::host::Judge;
use crate::{Reason, paths};

pub const DENIED_IN_SCRIPT: &str = "its script removes files, and a deny rule matches a command there";

/// How many `sh -c` inside each other are looked into.
const MAX_SHELLS: usize = 4;

pub fn is_removal(arguments: &[Argument]) -> bool {
    matches!(wrappers::base_name(name(arguments)), "rm" | "rmdir")
}

/// The script of `sh -c`, also under `sudo`.
fn script<'w>(arguments: &'w [Argument]) -> Option<&'w str> {
    let shell = if name(arguments) == "sudo" { wrappers::inside_for_deny(arguments)? } else { arguments };
    matches!(wrappers::base_name(name(shell)), "sh" | "bash" | "zsh" | "dash").then_some(())?;
    let takes_script = |it: &Argument| it.is_option() && !it.text.starts_with("--") && it.text.contains('c');
    Some(&shell.iter().skip_while(|it| !takes_script(it)).nth(1)?.text)
}

impl Judge<'_, '_> {
    pub(super) fn objection_to_removal(&self, command: &Simple, folders: &Folders) -> Option<Reason> {
        self.removal(command, folders, MAX_SHELLS)
    }

    fn removal(&self, command: &Simple, folders: &Folders, shells: usize) -> Option<Reason> {
        let arguments = unwrapped(command);
        if is_removal(arguments) {
            let is_critical = |it: &Argument| !it.is_option() && self.is_critical(it, folders);
            return arguments[1..].iter().any(is_critical).then_some(Reason::Critical);
        }
        let inner = line::read(script(arguments).filter(|_| shells > 0)?, self.home()).commands;
        let lost = folders.lost || inner.iter().any(|command| folders::is_change(unwrapped(command)));
        let folders = Folders { lost, followed: folders.followed.clone(), ..Folders::default() };
        let removes = |command: &Simple| {
            is_removal(unwrapped(command))
                || wrappers::inside_for_deny(&command.arguments).is_some_and(is_removal)
        };
        let is_denied = |command| self.restriction_for(Verdict::Deny, command).is_some();
        let denial = (inner.iter().any(removes) && inner.iter().any(is_denied))
            .then_some(Reason::Check(DENIED_IN_SCRIPT));
        inner.iter().find_map(|command| self.removal(command, &folders, shells - 1)).or(denial)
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
