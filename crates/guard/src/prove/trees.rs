//! Whether each file that a recursive command reaches is in bounds.

use std::ops::ControlFlow;
use std::path::Path;

use sayso_programs::Walk;
use sayso_rules::Access;
use sayso_rules::secrets::SECRET_FILES;

use super::files::{PathJob, Reliance, Writer, is_one_word, locate};
use super::names::is_only_a_name;
use super::{Lack, Prover};
use crate::walk::{self, Next, Sieve};
use crate::{FileKind, paths};

impl Prover<'_, '_> {
    pub(super) fn check_tree(&self, job: &PathJob, how: &Walk) -> Result<(), Lack> {
        let context = self.context;
        // Programs differ on what these mean in a filter.
        let is_odd = |glob: &&String| glob.starts_with(['#', '!']) || glob.trim() != *glob;
        if let Some(odd) = how.include.iter().chain(&how.exclude).chain(&how.exclude_files).find(is_odd) {
            return Err(Lack::OddName(odd.clone()));
        }
        // Files in several places can tell a program to take hidden files after all.
        let exclude = how.exclude.iter().cloned().chain(how.skips_hidden.then(|| ".git/".into())).collect();
        let how = &Walk { skips_hidden: false, exclude, ..how.clone() };
        let check_entry = |entry: &walk::Entry| {
            let name = entry.path.strip_prefix(&job.real).unwrap_or(entry.path).to_string_lossy();
            if job.is_listed
                && job.reliance == Reliance::Names
                && !(is_only_a_name(&name) && is_one_word(&name))
            {
                return Err(Lack::OddName(name.into()));
            }
            let target = match entry.kind == FileKind::Link {
                // A program that is given a link's name follows it, and git's index does not show links.
                is_link if job.is_listed && is_link || how.tracked_only || entry.path != entry.real => {
                    entry.path.to_str().and_then(|link| locate(context.disk, &job.real, link))
                }
                true if !job.access.changes() && job.writer == Writer::Plain => return Ok(None),
                _ => Some(entry.real.into()),
            };
            let target = target.ok_or_else(|| Lack::Unresolved(name.into()))?;
            if entry.path != target {
                self.check_one(job, entry.path)?;
            }
            self.check_one(job, &target)
        };
        // A file that is only read, in a folder whose other files may be, can fail by its name alone.
        let takes_all = |folder: &Path| {
            !folder.starts_with(context.project)
                || context.home.starts_with(context.project)
                || how.tracked_only
                    && paths::resolve(context.disk, &context.cwd, folder).as_deref() != Some(folder)
                || self.check_one(job, &folder.join("\u{1}")).is_err()
        };
        let mut names = context.rules.restricted_names(Access::Read);
        names.extend(SECRET_FILES.iter().map(|kind| kind.pattern.to_owned()));
        let is_only_read = job.writer == Writer::Plain && !job.access.changes() && !job.is_listed;
        let sieve = is_only_read.then_some(Sieve { names, takes_all: &takes_all });
        let walked = walk::sift(context.disk, &self.budget, &job.real, how, sieve.as_ref(), &mut |entry| {
            let counts = entry.is_selected || entry.kind == FileKind::Directory && entry.path != entry.real;
            let lack = counts.then(|| check_entry(&entry).err()).flatten();
            lack.map_or(ControlFlow::Continue(Next::Enter), ControlFlow::Break)
        });
        walked.map_err(|_| Lack::TooLarge(context.shorten(&job.real)))?.map_or(Ok(()), Err)
    }
}
