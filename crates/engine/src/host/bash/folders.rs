//! What the host makes of `cd` in a line with other commands.

use std::path::{Component, Path, PathBuf};

use sayso_policy::Verdict;

use super::line::{Line, Simple};
use super::words::Argument;
use super::{name, read_only, unwrapped};
use crate::host::Judge;
use crate::{FileKind, paths};

/// Of a line's `cd` commands, how many are traced for deny rules.
const MAX_TRACED: usize = 8;

const CONTINUED: &str = "a line continued after `cd`";

#[derive(Default)]
pub struct Folders {
    /// Where relative paths start, after a `cd` that the host follows.
    pub followed: Option<PathBuf>,
    /// There is a `cd` that it does not follow, before this command or after it. It then takes relative
    /// paths from where the line starts.
    pub lost: bool,
    /// Where those lead, as far as they have been read. Deny rules are held against paths from there, too.
    pub traced: Vec<PathBuf>,
    /// There are `Read` deny rules, and it can't tell where such a `cd` leads.
    pub evades_rules: bool,
}

pub fn is_change(arguments: &[Argument]) -> bool {
    matches!(name(arguments), "cd" | "pushd" | "popd")
}

fn target<'w, 'a>(command: &'w Simple<'a>) -> Option<&'w Argument<'a>> {
    match unwrapped(command) {
        [program, target] if program.text == "cd" => Some(target),
        _ => None,
    }
}

/// Whether neither `CDPATH` nor an expansion has a say in where it leads.
fn is_anchored(target: &Argument) -> bool {
    matches!(target.text.split('/').next(), Some("" | "." | "~")) && !target.glob && !target.unknown
}

impl Judge<'_, '_> {
    /// Takes out of the line each `cd` that spells out where the shell already is, as the host does.
    pub(super) fn folders(&self, source: &str, line: &mut Line) -> Folders {
        let mut folders = Folders::default();
        if line.commands.len() < 2 || !line.commands.iter().any(|command| is_change(unwrapped(command))) {
            return folders;
        }
        let here = self.session.cwd.to_str();
        let after_here =
            here.and_then(|here| source.strip_prefix("cd ")?.strip_prefix(here)?.strip_prefix(" &&"));
        if after_here.is_some_and(|rest| rest.trim_start().starts_with('\\')) {
            line.obstacle.get_or_insert(CONTINUED);
            line.obstacles.push(CONTINUED);
        }
        line.commands.retain(|command| {
            !command.whole.starts_with("cd ")
                || command.text != command.whole
                || command.spelling().strip_prefix("cd ") != here
        });
        let mut changes = line.commands.iter().filter(|command| is_change(unwrapped(command)));
        match (changes.next(), changes.next()) {
            (None, _) => folders.lost = line.piped && !line.opens_with_and,
            (Some(only), None)
                if std::ptr::eq(only, &line.commands[0])
                    && let Some(folder) = self.followed(source, line, only) =>
            {
                folders.followed = Some(folder);
            }
            _ => folders.lost = true,
        }
        folders.evades_rules =
            folders.lost && self.guards_reading(Verdict::Deny) && !self.reads_in_known_folder(line);
        folders
    }

    /// Whether the line enters a folder that exists, by an unquoted path, and then only reads named files.
    fn reads_in_known_folder(&self, line: &Line) -> bool {
        let is_known = |target: &Argument| {
            let folder = self.folder_of(&self.session.cwd, target);
            is_anchored(target)
                && target.raw == target.text
                && !target.text.starts_with('~')
                && self.session.is_in_working_directory(&folder)
                && self.session.disk.kind(&folder) == Some(FileKind::Directory)
        };
        line.commands.iter().enumerate().all(|(position, command)| match target(command) {
            Some(target) => position == 0 && is_known(target),
            None => read_only::contains(&command.arguments) && !command.arguments.iter().any(|it| it.glob),
        })
    }

    /// The host follows a `cd` that opens a chain of nothing but `&&`, and stays in a working directory.
    fn followed(&self, source: &str, line: &Line, command: &Simple) -> Option<PathBuf> {
        let target =
            target(command).filter(|target| is_anchored(target) && !target.raw.contains(['$', '~']))?;
        let climbs = Path::new(&*target.text).components().any(|component| component == Component::ParentDir);
        let is_chain = line.is_chain
            && !source.split("&&").any(|piece| piece.contains([';', '\n', '&']))
            && command.text == command.whole;
        let folder = self.folder_of(&self.session.cwd, target);
        (is_chain && !climbs && self.session.is_in_working_directory(&folder)).then_some(folder)
    }

    pub(super) fn trace(&self, command: &Simple, folders: &mut Folders) {
        if let Some(target) = target(command).filter(|_| folders.lost && folders.traced.len() < MAX_TRACED) {
            let folder = self.folder_of(folders.traced.last().unwrap_or(&self.session.cwd), target);
            folders.traced.push(folder);
        }
    }

    pub(super) fn leaves_folder(&self, command: &Simple) -> bool {
        let stays =
            |target: &Argument| [Path::new("."), &self.session.cwd].contains(&Path::new(&*target.text));
        is_change(unwrapped(command)) && !target(command).is_some_and(stays)
    }

    fn folder_of(&self, from: &Path, target: &Argument) -> PathBuf {
        paths::normalize(from, Path::new(&*self.expand_home(&target.text)))
    }
}
