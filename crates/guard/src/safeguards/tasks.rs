//! The project's tasks, read when they are called: `npm run db:reset` does what its lines do.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sayso_programs::Effect;
use sayso_tasks::{Line, TaskFiles, Tree};

use super::scene::{Finding, Scene};
use crate::search::{self, Site};
use crate::{Context, Disk, FileKind, paths};

const MAX_DEPTH: usize = 6;
/// For one action, so that tasks that call each other come to an end.
pub const MAX_LINES: usize = 400;

pub fn find(scene: &Scene) -> Vec<Finding> {
    let (shared, context) = (scene.shared, scene.context);
    let mut findings = Vec::new();
    for (index, run) in scene.runs().filter(|(_, run)| run.site != Site::Elsewhere && scene.depth < MAX_DEPTH)
    {
        let calls_task = run.invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. }));
        let is_rehearsal =
            ["--dry-run", "--just-print", "--help"].iter().any(|option| run.invocation.has(option));
        // The task files know the runner's own options for moving elsewhere, so they start where the shell stands.
        let Some(folder) = run.start.as_ref().filter(|_| calls_task && !is_rehearsal) else { continue };
        let root = if folder.starts_with(context.project) { context.project } else { folder };
        for line in TaskFiles::new(OnDisk(context.disk), root).lines(&run.argv, folder) {
            let Line::Shell { text, folder } = line else { continue };
            let Some(left) = shared.task_lines_left.get().checked_sub(1) else { return findings };
            shared.task_lines_left.set(left);
            let analysis = search::analyze(&Context { cwd: folder, ..context.clone() }, &text);
            findings.extend(super::in_shell(shared, &text, &analysis, scene.depth + 1).into_iter().map(
                |mut inner| {
                    let outer = scene.at(index, inner.danger.clone());
                    inner.commands = [inner.commands, outer.commands].concat().into();
                    inner
                },
            ));
        }
    }
    findings
}

/// A [`Disk`] as the readers of task files take it.
pub struct OnDisk<'a>(pub &'a dyn Disk);

impl OnDisk<'_> {
    fn locate(&self, path: &Path, kind: FileKind) -> Option<PathBuf> {
        paths::resolve(self.0, Path::new("/"), path).filter(|real| self.0.kind(real) == Some(kind))
    }
}

impl Tree for OnDisk<'_> {
    fn is_file(&self, path: &Path) -> bool {
        self.locate(path, FileKind::File).is_some()
    }

    fn read(&self, path: &Path, limit: u64) -> Option<String> {
        self.0.read(&self.locate(path, FileKind::File)?, limit)
    }

    fn list(&self, folder: &Path, limit: usize) -> Option<Vec<(OsString, bool)>> {
        let entries = self.0.read_dir(&self.locate(folder, FileKind::Directory)?, limit)?;
        Some(entries.into_iter().map(|(name, kind)| (name, kind == FileKind::Directory)).collect())
    }
}
