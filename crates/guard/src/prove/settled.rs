//! Whether what was seen on the disk still holds when a command runs.

use std::path::PathBuf;

use sayso_programs::PathUse;

use super::files::{PathJob, Reliance, is_one_word};
use super::names::is_only_a_name;
use super::{Lack, Prover, Upheaval};
use crate::FileKind;

impl Prover<'_, '_> {
    /// The disk as it is now proves nothing about what the call itself may change first.
    pub(super) fn check_settled(&self, job: &PathJob, writes: &[&PathJob]) -> Result<(), Lack> {
        let is_folder = self.context.disk.kind(&job.real) == Some(FileKind::Directory);
        let reaches_in = job.reliance >= Reliance::Tree || job.walk.is_some() && job.access != PathUse::Names;
        // Through a link, a change anywhere can matter.
        let meets_links = job.written != job.real
            || job.is_listed
            || job.reliance >= Reliance::Tree && !job.is_given_back
            || job.walk.as_ref().is_some_and(|walk| walk.follows_links);
        let unsettles = |write: &&PathJob| {
            let is_within = write.real.starts_with(&job.real);
            let is_above = [&job.real, &job.written]
                .iter()
                .any(|path| path.starts_with(&write.real) || path.starts_with(&write.written));
            let places = write.places() && if is_within { reaches_in || !is_folder } else { is_above }
 // Into a folder that the call has made, a copy can write through a link that it has just put there.
 || job.places() && job.is_only_files && is_within;
            let is_odd = |name: &std::ffi::OsStr| {
                !name.to_str().is_some_and(|name| is_only_a_name(name) && is_one_word(name))
            };
            let adds_odd_name = job.reliance == Reliance::Names
                && write.real.strip_prefix(&job.real).is_ok_and(|inside| inside.iter().any(is_odd));
            let moves_links = meets_links && write.places()
                || (meets_links || job.places() && is_above) && write.access.removes();
            let is_ignore_file = |path: &PathBuf| {
                path.as_os_str().as_encoded_bytes().to_ascii_lowercase().ends_with(b"ignore")
            };
            let changes_ignores = job.walk.as_ref().is_some_and(|walk| walk.skips_ignored)
                && (write.is_listed
                    || write.is_only_files && write.walk.is_some()
                    || [&write.written, &write.real].into_iter().any(is_ignore_file));
            job.moment.follows(write.moment) && (places || adds_odd_name || moves_links || changes_ignores)
        };
        // Any program may add names, and git may add to the files that it tracks.
        let lists_tracked =
            job.walk.as_ref().is_some_and(|walk| walk.tracked_only) && job.access == PathUse::Read;
        // Another commit may have a link where this one has a file.
        let is_in_tree = job.is_only_files && (job.real != self.context.cwd || reaches_in);
        let matters = |it: &Upheaval| {
            job.reliance == Reliance::Names || lists_tracked && it.is_by_git || is_in_tree && it.checks_out
        };
        let is_upheaved = self.upheavals.iter().any(|it| matters(it) && job.moment.follows(it.moment));
        (!is_upheaved && !writes.iter().any(unsettles))
            .then_some(())
            .ok_or_else(|| Lack::Unsettled(self.context.shorten(&job.real)))
    }
}
