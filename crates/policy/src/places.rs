//! Where the host's files and sayso's own are. Found once, then passed along.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::{Anchors, Scope, Source, platform, read_text};

#[derive(Clone, Debug)]
pub struct Places {
    pub home: PathBuf,
    /// The folder in which the host starts.
    pub project: PathBuf,
    /// The git repository around the project; for a worktree, its main checkout.
    pub repository: Option<PathBuf>,
    /// `~/.claude`, or `CLAUDE_CONFIG_DIR`.
    pub claude_dir: PathBuf,
    /// `~/.claude.json`: workspace trust and MCP servers.
    pub claude_json: PathBuf,
    pub managed_file: PathBuf,
    pub local_file: PathBuf,
    /// sayso's own folders.
    pub config_dir: PathBuf,
    pub data_dir: PathBuf,
    pub state_dir: PathBuf,
    /// The absolute folders on `PATH`.
    pub program_folders: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum PlacesError {
    #[error("the home folder is unknown: set HOME")]
    NoHome,
    #[error("the project folder {}: {cause}", path.display())]
    Project { path: PathBuf, cause: io::Error },
}

const PROJECT_FILE: &str = ".claude/settings.json";
const LOCAL_FILE: &str = ".claude/settings.local.json";

impl Places {
    pub const PROFILE_TIMER: &str = "sayso-profile-timer.json";

    /// The usual layout under `home`, with no look at the environment or the disk.
    pub fn new(home: impl Into<PathBuf>, project: impl Into<PathBuf>) -> Self {
        let (home, project): (PathBuf, PathBuf) = (home.into(), project.into());
        Self {
            repository: None,
            claude_dir: home.join(".claude"),
            claude_json: home.join(".claude.json"),
            managed_file: Path::new(platform::MANAGED_FOLDER).join("managed-settings.json"),
            local_file: project.join(LOCAL_FILE),
            config_dir: home.join(".config/sayso"),
            data_dir: home.join(".local/share/sayso"),
            state_dir: home.join(".local/state/sayso"),
            program_folders: Vec::new(),
            home,
            project,
        }
    }

    /// From the environment, for a host started in `project` (by default the current folder).
    pub fn discover(project: Option<&Path>) -> Result<Self, PlacesError> {
        let home = env::home_dir().filter(|home| home.is_absolute()).ok_or(PlacesError::NoHome)?;
        let found = project.map_or_else(env::current_dir, real_folder);
        let path = || project.unwrap_or(Path::new(".")).to_owned();
        let mut places =
            Self::new(home, found.map_err(|cause| PlacesError::Project { path: path(), cause })?);
        if let Some(folder) = env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()) {
            places.claude_dir = places.project.join(folder);
            places.claude_json = places.claude_dir.join(".claude.json");
        }
        for (variable, folder) in [
            ("XDG_CONFIG_HOME", &mut places.config_dir),
            ("XDG_DATA_HOME", &mut places.data_dir),
            ("XDG_STATE_HOME", &mut places.state_dir),
        ] {
            if let Some(base) = env::var_os(variable).map(PathBuf::from).filter(|base| base.is_absolute()) {
                *folder = base.join("sayso");
            }
        }
        let search_path = env::var_os("PATH").unwrap_or_default();
        places.program_folders =
            env::split_paths(&search_path).filter(|folder| folder.is_absolute()).collect();
        Ok(places.with_repository())
    }

    /// The same user's places for another project.
    pub fn for_project(&self, project: impl Into<PathBuf>) -> Self {
        Self { project: project.into(), ..self.clone() }.with_repository()
    }

    fn with_repository(mut self) -> Self {
        self.repository = self.project.ancestors().find_map(main_checkout);
        let root =
            self.repository.as_ref().filter(|&root| *root != self.project && self.keeps_local_file(root));
        self.local_file = root.unwrap_or(&self.project).join(LOCAL_FILE);
        self
    }

    fn keeps_local_file(&self, root: &Path) -> bool {
        let own_or_absent =
            |name| fs::symlink_metadata(root.join(name)).map_or(true, |entry| platform::is_own(&entry));
        root != self.home && ["", ".git", ".claude"].into_iter().all(own_or_absent)
    }

    /// The file that the host reads and writes for a scope. Flags have none, so theirs is the local one.
    pub fn file(&self, scope: Scope) -> PathBuf {
        match scope {
            Scope::Managed => self.managed_file.clone(),
            Scope::Flag | Scope::Local => self.local_file.clone(),
            Scope::Project => self.project.join(PROJECT_FILE),
            Scope::User => self.claude_dir.join("settings.json"),
        }
    }

    /// The scope that an absolute path has by its name, in this project or another.
    pub fn scope_by_name(&self, path: &Path) -> Option<Scope> {
        match path {
            _ if path == self.file(Scope::User) => Some(Scope::User),
            _ if path == self.served_file() => Some(Scope::Managed),
            _ if path.ends_with(PROJECT_FILE) => Some(Scope::Project),
            _ if path.ends_with(LOCAL_FILE) => Some(Scope::Local),
            _ if path.ends_with("managed-settings.json") => Some(Scope::Managed),
            _ => path.parent()?.ends_with("managed-settings.d").then_some(Scope::Managed),
        }
    }

    /// The repository's local file, then the project folder's own, which the host still reads.
    pub fn local_files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.local_file.clone(), self.project.join(LOCAL_FILE)];
        files.dedup();
        files
    }

    /// Exists while a profile is active for a limited time.
    pub fn profile_timer(&self) -> PathBuf {
        self.claude_dir.join(Self::PROFILE_TIMER)
    }

    /// The key of this project under `projects` in `~/.claude.json`.
    pub fn workspace(&self) -> &Path {
        self.repository.as_deref().unwrap_or(&self.project)
    }

    /// The top of the git checkout or worktree that holds the project.
    pub fn checkout(&self) -> Option<&Path> {
        self.project.ancestors().find(|folder| folder.join(".git").exists())
    }

    /// If the project has no shared settings: the nearest folder above it, in the same checkout, that has.
    pub fn configured_parent(&self) -> Option<&Path> {
        let checkout = self.checkout()?;
        let mut folders = self.project.ancestors().take_while(|folder| folder.starts_with(checkout));
        let found = folders.find(|folder| folder.join(PROJECT_FILE).is_file())?;
        (found != self.project && found != self.home).then_some(found)
    }

    /// If the repository has worktrees: their top folders, and that of the main checkout.
    pub(crate) fn checkouts(&self) -> Vec<PathBuf> {
        let Some(main) = &self.repository else { return Vec::new() };
        // A bare repository is its own git folder.
        let Ok(records) = fs::read_dir(main.join(".git/worktrees")).or_else(|error| {
            if main.join("HEAD").is_file() { fs::read_dir(main.join("worktrees")) } else { Err(error) }
        }) else {
            return Vec::new();
        };
        let top = |record: fs::DirEntry| {
            let pointer = record.path().join(read_text(&record.path().join("gitdir"), 4096).ok()?.trim());
            let top = fs::canonicalize(pointer.parent()?).ok()?;
            (worktree_owner(&top, &pointer)? == *main).then_some(top)
        };
        records.flatten().filter_map(top).chain([main.clone()]).collect()
    }

    /// The settings files of the folders above the project in its checkout, the nearest first.
    pub(crate) fn files_above(&self) -> Vec<(Scope, PathBuf)> {
        let is_top = self.repository.as_ref().is_none_or(|root| *root == self.project);
        let Some(checkout) = (!is_top).then(|| self.checkout()).flatten() else { return Vec::new() };
        let folders = self.project.ancestors().skip(1).take_while(|folder| folder.starts_with(checkout));
        let files = folders
            .flat_map(|up| [(Scope::Local, up.join(LOCAL_FILE)), (Scope::Project, up.join(PROJECT_FILE))]);
        files.filter(|(_, path)| *path != self.file(Scope::User)).collect()
    }

    /// Where the host keeps the policy that an organisation's server delivers.
    pub fn served_file(&self) -> PathBuf {
        self.claude_dir.join("remote-settings.json")
    }

    /// A path as people like to read it: from the project, else from `~`.
    pub fn shorten(&self, path: &Path) -> String {
        crate::paths::shorten(&self.project, &self.home, path)
    }
}

impl Anchors for Places {
    fn home(&self) -> &Path {
        &self.home
    }

    fn project(&self) -> &Path {
        &self.project
    }

    fn root_of<'a>(&'a self, source: &'a Source) -> &'a Path {
        match (source.scope, source.path.as_ref().and_then(|path| path.parent())) {
            (Scope::User, _) => &self.claude_dir,
            (Scope::Flag, Some(folder)) => folder,
            _ => &self.project,
        }
    }
}

fn real_folder(path: &Path) -> io::Result<PathBuf> {
    // The final dot makes a plain file an error.
    crate::platform::real_path(&path.join("."))
}

/// If `folder` is a git checkout: itself, or the checkout of which it is a worktree.
fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let entry = folder.join(".git");
    let is_pointer = fs::metadata(&entry).ok()?.is_file();
    let main = is_pointer.then(|| worktree_owner(folder, &entry)).flatten();
    Some(main.unwrap_or_else(|| folder.to_owned()))
}

fn worktree_owner(folder: &Path, pointer: &Path) -> Option<PathBuf> {
    let line_of = |file: &Path| read_text(file, 4096).ok().map(|text| text.trim().to_owned());
    let private = fs::canonicalize(folder.join(line_of(pointer)?.strip_prefix("gitdir:")?.trim())).ok()?;
    let common = fs::canonicalize(private.join(line_of(&private.join("commondir"))?)).ok()?;
    // Without the way back, any download could claim a trusted repository's rules for itself.
    let back = fs::canonicalize(private.join(line_of(&private.join("gitdir"))?)).ok()?;
    if back != fs::canonicalize(pointer).ok()? || private.parent()? != common.join("worktrees") {
        return None;
    }
    Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
}
