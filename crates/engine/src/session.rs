//! Everything besides the call that a decision depends on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_agents::{Agent, CLAUDE};
use sayso_guard::{Context, Conversation, Readings, Stance};
use sayso_policy::{Levels, Mode, Places, Policy};

use crate::{Disk, FileKind, SandboxStart, guard, paths};

static BUILTIN_GUARD: guard::Config = guard::Config::builtin();

/// Make one and decide many calls with it: [`Session::new`] looks at the disk.
#[derive(Clone)]
pub struct Session<'a> {
    pub policy: &'a Policy,
    pub places: &'a Places,
    pub disk: &'a dyn Disk,
    pub mode: Mode,
    /// Who makes the calls. The host model is always Claude Code's.
    pub agent: &'static Agent,
    /// The user's additions to the guard. The host model takes no notice of them.
    pub guard: &'a guard::Config,
    /// As the settings have them.
    pub safeguards: Levels,
    /// Only the hook knows it.
    pub conversation: Option<&'a dyn Conversation>,
    /// Whether a sandbox that the settings switch on is counted on. At first it is not.
    pub sandbox: SandboxStart,
    /// Where the shell stands, with links resolved. Change it with [`Session::in_folder`].
    pub cwd: PathBuf,
    /// Each as written and, where that differs, with its links resolved.
    working_directories: Arc<[PathBuf]>,
    /// Shared with its clones.
    readings: Arc<Readings>,
}

impl<'a> Session<'a> {
    /// In the project's folder, and in the mode that the settings start in.
    pub fn new(policy: &'a Policy, disk: &'a dyn Disk) -> Self {
        let places = policy.places();
        let mut working_directories = vec![places.project.clone()];
        for folder in policy.additional_directories() {
            // The host passes over one that does not exist when it starts.
            let real = paths::resolve(disk, Path::new("/"), folder);
            if let Some(real) = real.filter(|real| disk.kind(real) == Some(FileKind::Directory)) {
                working_directories.extend([folder.clone(), real]);
                working_directories.dedup();
            }
        }
        let session = Self {
            policy,
            places,
            disk,
            mode: Mode::Default,
            agent: &CLAUDE,
            guard: &BUILTIN_GUARD,
            sandbox: SandboxStart::Never,
            safeguards: policy.safeguards(),
            conversation: None,
            cwd: places.project.clone(),
            working_directories: working_directories.into(),
            readings: Arc::default(),
        };
        session.in_mode(policy.default_mode().unwrap_or_default())
    }

    /// A mode that the settings disable becomes the default one, as in the host.
    pub fn in_mode(self, mode: Mode) -> Self {
        Self { mode: if self.policy.disables(mode) { Mode::Default } else { mode }, ..self }
    }

    pub fn with_guard(self, guard: &'a guard::Config) -> Self {
        Self { guard, readings: Arc::default(), ..self }
    }

    pub fn with_sandbox(self, sandbox: SandboxStart) -> Self {
        Self { sandbox, ..self }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        let cwd = self.resolve(folder).unwrap_or_else(|| paths::normalize(&self.cwd, folder));
        // The host stays in a worktree outside the working directories only once it has entered it.
        let entered = self.policy.worktree_around(&cwd).filter(|top| !self.is_in_working_directory(top));
        let working_directories = match entered {
            Some(top) => self.working_directories.iter().cloned().chain([top.to_owned()]).collect(),
            None => self.working_directories,
        };
        Self { cwd, working_directories, ..self }
    }

    /// The same, as the guard takes it.
    pub fn context(&self) -> Context<'a> {
        Context {
            rules: self.policy.as_meant(),
            disk: self.disk,
            config: self.guard,
            home: &self.places.home,
            project: &self.places.project,
            cwd: self.cwd.clone(),
            folders: self.working_directories.clone(),
            agent: Arc::new(guard::Files { policy: self.policy, disk: self.disk, caller: self.agent }),
            stance: Stance {
                allows: matches!(self.mode, Mode::Default | Mode::AcceptEdits | Mode::DontAsk),
                reads_freely: true,
                edits_freely: self.mode == Mode::AcceptEdits,
                is_confined: false,
                reads_outside: !self.policy.blocks_reads_outside(),
                is_unattended: matches!(self.mode, Mode::DontAsk | Mode::BypassPermissions),
                types_unseen: self.agent.types_unseen,
            },
            safeguards: self.safeguards,
            managed_safeguards: self.policy.managed_safeguards(),
            conversation: self.conversation,
            readings: self.readings.clone(),
        }
    }

    /// See [`paths::resolve`]. A relative path starts where the shell stands.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        paths::resolve(self.disk, &self.cwd, path)
    }

    /// The project's folder first, then `additionalDirectories`.
    pub fn working_directories(&self) -> &[PathBuf] {
        &self.working_directories
    }

    /// By the text of an absolute, normalized path. Ask about the resolved path, too.
    pub fn is_in_working_directory(&self, path: &Path) -> bool {
        self.working_directories.iter().any(|folder| path.starts_with(folder))
    }
}
