//! Reading and changing files: the checks that the file tools and the shell's paths share.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use sayso_policy::{Access, Mode, Rule, Verdict};

use super::{Judge, protected};
use crate::{Call, FileKind, Reason, Step, paths};

/// A path in each of its forms. A deny rule needs to match one of them, a permission all.
pub(super) struct File {
    written: PathBuf,
    /// At each link on the way, and at the end. Empty if there is no link.
    linked: Vec<PathBuf>,
}

impl File {
    fn forms(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.written).chain(&self.linked).map(PathBuf::as_path)
    }
}

impl<'a> Judge<'a, '_> {
    pub(super) fn home(&self) -> &'a str {
        self.session.places.home.to_str().unwrap_or_default()
    }

    pub(super) fn expand_home<'t>(&self, path: &'t str) -> Cow<'t, str> {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{}{rest}", self.home()).into(),
            _ => path.into(),
        }
    }

    /// The host works out `..` from the text before it looks for links.
    pub(super) fn locate(&self, path: &Path) -> File {
        let written = paths::normalize(&self.session.cwd, path);
        let mut linked = Vec::new();
        let end =
            paths::resolve_noting(self.session.disk, &self.session.cwd, &written, &mut |at| linked.push(at));
        if !linked.is_empty() {
            linked.extend(end);
        }
        File { written, linked }
    }

    pub(super) fn restriction_for_file(
        &self,
        part: &Cow<'a, str>,
        verdict: Verdict,
        access: Access,
        file: &File,
    ) -> Option<Step<'a>> {
        file.forms().find_map(|path| {
            let rule = self.rules.path(verdict, access, path, &self.session.cwd)?;
            Some(Step::by_rule(part.clone(), rule).on_file(access, path))
        })
    }

    fn allow_for_file(&self, access: Access, file: &File) -> Option<&'a Rule> {
        let find = |path| self.allowing(|rules| rules.path(Verdict::Allow, access, path, &self.session.cwd));
        file.forms().map(find).reduce(|first, next| next.and(first))?
    }

    pub(super) fn is_outside(&self, file: &File) -> bool {
        file.forms().any(|path| !self.session.is_in_working_directory(path))
    }

    /// What holds for a file that no deny or ask rule names.
    pub(super) fn file_by_place(&self, part: &Cow<'a, str>, access: Access, file: File) -> Step<'a> {
        let step = |verdict, reason| Step::new(part.clone(), verdict, reason);
        let outside = file.forms().filter(|path| !self.session.is_in_working_directory(path)).last();
        let mut named = &*file.written;
        let step = if access == Access::Read && outside.is_none() {
            step(Verdict::Allow, Reason::Free("it is in a working directory"))
        } else if file.forms().all(|path| protected::is_hosts_own(self.session.places, access, path)) {
            step(Verdict::Allow, Reason::Free("it is one of Claude Code's own files"))
        } else if access == Access::Edit
            && let Some(path) = file.forms().find(|path| protected::is_protected(path))
        {
            named = path;
            step(Verdict::Ask, Reason::Protected)
        } else if outside.is_none() && self.accepts_edits() {
            step(Verdict::Allow, Reason::Mode(self.session.mode))
        } else if let Some(rule) = self.allow_for_file(access, &file) {
            Step::by_rule(part.clone(), rule)
        } else {
            named = outside.unwrap_or(named);
            let leads_out = access == Access::Edit && self.session.is_in_working_directory(&file.written);
            step(
                Verdict::Ask,
                match outside {
                    Some(_) if leads_out => Reason::Check(LEADS_OUT),
                    Some(_) => Reason::Outside,
                    None => Reason::Writes,
                },
            )
        };
        let named = (named != file.written).then(|| named.to_owned());
        step.on_file(access, named.unwrap_or(file.written))
    }

    pub(super) fn reading_tool(&self, call: &'a Call) -> Step<'a> {
        let part = Cow::Borrowed(call.path_read());
        let file = self.locate(Path::new(&*self.expand_home(&part)));
        let restriction = |verdict| self.restriction_for_file(&part, verdict, Access::Read, &file);
        if let Some(step) = restriction(Verdict::Deny).or_else(|| restriction(Verdict::Ask)) {
            return step;
        }
        if self.session.policy.blocks_reads_outside() && self.is_outside(&file) {
            return Step::new(part, Verdict::Deny, Reason::Check(READS_BLOCKED));
        }
        if protected::is_ambiguous(&file.written) {
            return Step::new(part, Verdict::Ask, Reason::Check("Windows could take the path for another"));
        }
        // What may be changed may be read.
        let editable = !file.forms().any(protected::is_protected);
        let by_edit_rule = editable.then(|| self.allow_for_file(Access::Edit, &file)).flatten();
        match (self.file_by_place(&part, Access::Read, file), by_edit_rule) {
            (step, Some(rule)) if step.verdict == Verdict::Ask => {
                Step { file: step.file, ..Step::by_rule(part, rule) }
            }
            (step, _) if step.verdict == Verdict::Ask && self.session.mode == Mode::Auto => {
                Step { verdict: Verdict::Allow, reason: Reason::Mode(Mode::Auto), ..step }
            }
            (step, _) => step,
        }
    }

    pub(super) fn editing_tool(&self, call: &'a Call) -> Step<'a> {
        let part = Cow::Borrowed(call.content().unwrap_or_default().trim());
        let file = self.locate(Path::new(&*self.expand_home(&part)));
        let restriction = |verdict, access| self.restriction_for_file(&part, verdict, access, &file);
        let unreadable = || {
            let for_all =
                || Some(Step::by_rule(part.clone(), self.rules.whole_tool(Verdict::Deny, "Read").next()?));
            (call.tool != "NotebookEdit")
                .then(|| restriction(Verdict::Deny, Access::Read).or_else(for_all))?
        };
        if let Some(step) = restriction(Verdict::Deny, Access::Edit).or_else(unreadable) {
            return step;
        }
        if !file.linked.is_empty() && self.session.disk.kind(&file.written) == Some(FileKind::Link) {
            return Step::new(part, Verdict::Deny, Reason::Check("Claude Code does not write to a link"));
        }
        if let Some(step) = restriction(Verdict::Ask, Access::Edit) {
            return step;
        }
        let step = self.file_by_place(&part, Access::Edit, file);
        match step.reason {
            Reason::Free(_) | Reason::Protected => step,
            _ if self.session.mode == Mode::Plan => Step::new(part, Verdict::Ask, Reason::Mode(Mode::Plan)),

            _ => step,
        }
    }
}

pub(super) const READS_BLOCKED: &str =
    "it may read outside the working directories, which the settings block";
pub(super) const LEADS_OUT: &str = "a link leads out of the working directories";
