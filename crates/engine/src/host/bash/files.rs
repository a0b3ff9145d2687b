//! The host's checks on the paths in a command and in its redirects.

use std::path::{Component, Path};

use sayso_policy::{Access, Verdict};

use super::folders::Folders;
use super::line::{Line, Simple};
use super::operands::{self, Use};
use super::words::Argument;
use super::{name, unwrapped, wrappers};
use crate::host::{Judge, resistance};
use crate::{Reason, Step, paths};

const WILDCARDS: [char; 3] = ['*', '?', '['];

impl<'a> Judge<'a, '_> {
    /// The strictest objection to the paths in `arguments`, the command without its wrappers.
    pub(super) fn check_operands(
        &self,
        command: &Simple<'a>,
        arguments: &[Argument],
        folders: &Folders,
    ) -> Option<Step<'a>> {
        let (program, rest) = arguments.split_first()?;
        let check = |why| Step::new(command.text.clone(), Verdict::Ask, Reason::Check(why));
        let (mut worst, mut reads_relative) = (None, false);
        operands::for_each_path(arguments, &mut |path, usage| {
            reads_relative |= !path.starts_with(['/', '~']);
            keep_worse(&mut worst, self.check_path(&command.text, path, usage, folders));
        });
        if worst.as_ref().is_some_and(|step| step.verdict == Verdict::Deny) {
            return worst;
        }
        match &*program.text {
            "cp" | "mv" if rest.iter().any(Argument::is_option) => {
                Some(check("Claude Code does not check `cp` or `mv` with options"))
            }
            "cd" if rest.iter().filter(|it| !it.is_option()).count() > 1 => {
                Some(check("`cd` has two operands"))
            }
            "cd" if rest.is_empty() => self.check_path(&command.text, "~", Use::Reads, folders),
            _ if folders.lost && operands::changes_files(arguments) => {
                Some(check("it may change files in a line that changes folder"))
            }
            name if folders.evades_rules && reads_relative && name != "cd" => {
                Some(check("after `cd`, its files can't be held against the Read deny rules"))
            }
            _ if worst.as_ref().is_none_or(|step| step.reason == Reason::Writes)
                && rest.iter().any(|it| it.unknown)
                && operands::changes_files(arguments) =>
            {
                Some(check("the files that it changes are not known before it runs"))
            }
            _ => worst,
        }
    }

    /// Whether `xargs` feeds paths, which the host would check, to the program that it runs.
    pub(super) fn hides_paths(&self, arguments: &[Argument]) -> bool {
        let inner = arguments
            .first()
            .filter(|program| program.text == "xargs")
            .and(wrappers::inside_for_deny(arguments));
        let guards_reading = || self.guards_reading(Verdict::Deny) || self.guards_reading(Verdict::Ask);
        inner.and_then(operands::usage).is_some_and(|usage| usage != Use::Reads || guards_reading())
    }

    /// Under `blockReadsOutsideWorkingDirectories` any operand counts as a path, and any doubt as a read.
    pub(super) fn may_read_outside(&self, line: &Line, folders: &Folders) -> bool {
        let is_outside = |it: &Argument| {
            it.text != "/dev/null" && self.is_outside(&self.locate(Path::new(&*self.expand_home(&it.text))))
        };
        let may_read = |command: &Simple| {
            let arguments = unwrapped(command);
            let operands = match operands::usage(arguments) {
                Some(Use::Changes) => &[],
                _ => arguments.get(1..).unwrap_or_default(),
            };
            let runs_text = operands::usage(arguments).is_none()
                && operands.first().is_some_and(|it| it.text == "-c" || it.text == "-e");
            runs_text || name(arguments) == "xargs" || operands.iter().chain(&command.reads).any(is_outside)
        };
        line.obstacle.is_some() || folders.lost || line.commands.iter().any(may_read)
    }

    pub(super) fn guards_reading(&self, verdict: Verdict) -> bool {
        self.rules.for_tool(verdict, "Read").any(|rule| rule.pattern.path().is_some())
    }

    pub(super) fn check_redirects(&self, command: &Simple<'a>, folders: &Folders) -> Option<Step<'a>> {
        let mut worst = None;
        let reads = command.reads.iter().map(|target| (target, Use::Reads));
        for (target, usage) in reads.chain(command.writes.iter().map(|target| (target, Use::Changes))) {
            if target.text == "/dev/null" {
                continue;
            }
            let step = self.check_path(&command.whole, &target.text, usage, folders);
            let stands = |step: &Step| {
                step.verdict == Verdict::Deny || (step.reason == Reason::Protected && !folders.lost)
            };
            let why = if step.as_ref().is_some_and(stands) {
                None
            } else if folders.lost && (usage == Use::Changes || !target.text.starts_with('/')) {
                Some("it has a redirect in a line that changes folder")
            } else {
                (target.glob || target.unknown || (usage == Use::Changes && target.text.starts_with('~')))
                    .then_some("the file of its redirect is not known before it runs")
            };
            let check = why.map(|why| Step::new(command.whole.clone(), Verdict::Ask, Reason::Check(why)));
            keep_worse(&mut worst, check.or(step));
        }
        worst
    }

    fn check_path(
        &self,
        part: &sayso_shell::Text<'a>,
        written: &str,
        usage: Use,
        folders: &Folders,
    ) -> Option<Step<'a>> {
        let check = |why| Some(Step::new(part.clone(), Verdict::Ask, Reason::Check(why)));
        let access = if usage == Use::Reads { Access::Read } else { Access::Edit };
        if written == "/dev/stdin" && access == Access::Read {
            return None;
        }
        let expanded = self.expand_home(written);
        if expanded.starts_with(['~', '=']) || expanded.contains(['$', '`']) {
            return check("a path in it is not known before it runs");
        }
        let path = match expanded.find(WILDCARDS) {
            Some(_) if access == Access::Edit => return check("it changes files that a wildcard names"),
            Some(at) => Path::new(expanded[..at].rfind('/').map_or(".", |slash| &expanded[..slash.max(1)])),
            None => Path::new(&*expanded),
        };
        let file = match &folders.followed {
            Some(folder) => self.locate(&folder.join(path)),
            None => self.locate(path),
        };
        let denied: &[Access] = match usage {
            Use::Reads | Use::Copies => &[Access::Read],
            Use::Changes => &[Access::Edit],
            Use::ReadsAndChanges => &[Access::Read, Access::Edit],
        };
        for &access in denied {
            let moved = folders.traced.iter().map(|folder| self.locate(&paths::normalize(folder, path)));
            let denial = |file: &_| self.restriction_for_file(part, Verdict::Deny, access, file);
            if let Some(step) = denial(&file).or_else(|| moved.into_iter().find_map(|file| denial(&file))) {
                return Some(step);
            }
        }
        let step = self.file_by_place(part, access, file);
        if step.reason == Reason::Protected {
            return Some(step);
        }
        if climbs_after_descending(Path::new(&*expanded)) {
            return check("a path in it has `..` after a folder, which may be a link");
        }
        if access == Access::Edit && expanded.contains('{') && expanded.contains('}') {
            return check("a path in it has braces");
        }
        (step.verdict != Verdict::Allow).then_some(step)
    }
}

/// Keeps the first of the weightiest: a denial, then what no rule for the whole tool overrules, then what
/// no rule for the command does.
fn keep_worse<'a>(worst: &mut Option<Step<'a>>, new: Option<Step<'a>>) {
    let weight = |step: &Step| (step.verdict, resistance(step), step.reason != Reason::Writes);
    if new.as_ref().map(weight) > worst.as_ref().map(weight) {
        *worst = new;
    }
}

fn climbs_after_descending(path: &Path) -> bool {
    let mut below = path.components().skip_while(|component| !matches!(component, Component::Normal(_)));
    below.any(|component| component == Component::ParentDir)
}
