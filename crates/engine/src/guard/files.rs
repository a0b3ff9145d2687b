//! The agents' files and sayso's own, as the guard must know them.

use std::path::{Path, PathBuf};

use sayso_guard::{Agent, Config, ConfigError, Disk, SettingsPaths};
use sayso_policy::edit::{self, WriteError};
use sayso_policy::{Access, Places, Policy, Scope, SettingsFile, drop_in_folder, read_text};

use crate::host;

/// What the user keeps in `~/.claude` for the agent to read.
const OPEN_FOLDERS: [&str; 5] = ["agents", "commands", "plans", "plugins/cache", "skills"];
const CONFIG_LIMIT: u64 = 1 << 20;

pub fn config_path(places: &Places) -> PathBuf {
    places.config_dir.join("guard.toml")
}

/// With the exceptions that hold in this project.
pub fn load_config(places: &Places) -> Result<Config, ConfigError> {
    let path = config_path(places);
    let is_around = |folder: &Path| places.project.starts_with(folder) || places.workspace() == folder;
    match read_text(&path, CONFIG_LIMIT) {
        Ok(text) => Config::parse(&path, &text).map(|mut config| {
            config.exceptions.retain(|exception| exception.project.as_deref().is_none_or(is_around));
            config
        }),
        Err(error) if error.is_missing() => Ok(Config::builtin()),
        Err(error) => Err(ConfigError::Unreadable { path, cause: error.cause }),
    }
}

/// Applies one of the [`super::config_edit`] functions, and says whether the file changed.
pub fn update_config<E: From<WriteError> + From<ConfigError>>(
    places: &Places,
    change: impl Fn(&Path, &str) -> Result<String, ConfigError>,
) -> Result<bool, E> {
    let path = config_path(places);
    edit::update(&path, |text| Ok(change(&path, text)?))
}

pub struct Files<'a> {
    pub policy: &'a Policy,
    pub disk: &'a dyn Disk,
    pub caller: &'static sayso_agents::Agent,
}

impl Agent for Files<'_> {
    fn settings(&self) -> SettingsPaths {
        let places = self.policy.places();
        let mut paths: Vec<PathBuf> =
            self.policy.files().iter().filter_map(|file| Some(file.path()?.into())).collect();
        paths.extend(
            [Scope::User, Scope::Project, Scope::Local, Scope::Managed].map(|scope| places.file(scope)),
        );
        paths.extend(
            [&places.claude_json, &places.config_dir, &places.data_dir, &places.state_dir]
                .map(PathBuf::clone),
        );
        paths.extend(self.policy.unread_files().iter().filter_map(|file| Some(file.path()?.into())));
        paths.extend([
            places.served_file(),
            drop_in_folder(&places.managed_file),
            places.claude_dir.join("plugins"),
        ]);
        paths.push(places.config_dir.with_file_name("host-terminal-mcp"));
        paths.extend(sayso_agents::guarded_paths(places, self.disk, self.caller));
        SettingsPaths {
            paths,
            endings: [
                ".claude/settings.json",
                ".claude/settings.local.json",
                ".claude.json",
                Places::PROFILE_TIMER,
            ]
            .into_iter()
            .chain(sayso_agents::hook_endings())
            .collect(),
            folders: vec![places.claude_dir.clone()],
            ignored: vec![places.local_file.clone()],
        }
    }

    fn programs(&self) -> &[&str] {
        &sayso_agents::PROGRAMS
    }

    fn unreadable_settings(&self) -> Vec<String> {
        self.policy
            .files()
            .iter()
            .filter(|file| file.is_unreadable())
            .filter_map(SettingsFile::warning)
            .collect()
    }

    fn protects(&self, path: &Path) -> bool {
        host::is_protected(path)
    }

    fn opens(&self, access: Access, path: &Path) -> bool {
        let places = self.policy.places();
        // On a Mac `/tmp` is a link to this.
        let unlinked = path.strip_prefix("/private/tmp").ok().filter(|_| cfg!(target_os = "macos"));
        let path = &unlinked.map_or_else(|| path.into(), |rest| Path::new("/tmp").join(rest));
        let is_own = host::is_hosts_own(places, Access::Read, path);
        match access {
            Access::Read => {
                is_own || OPEN_FOLDERS.iter().any(|name| path.starts_with(places.claude_dir.join(name)))
            }
            // As in `/tmp/claude-501/PROJECT/CONVERSATION/scratchpad/notes.txt`.
            Access::Edit => {
                is_own
                    && path.starts_with("/tmp")
                    && path.iter().nth(5).is_some_and(|name| name == "scratchpad")
            }
        }
    }
}
