//! Which settings to read.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Dormancy, Places, Scope, SettingsFile, Trust, served};

#[derive(Clone, Debug)]
pub struct Sources {
    pub places: Places,
    /// Its drop-in folder is read with it and, if it is the system's own, the served policy.
    pub managed: Option<PathBuf>,
    pub local: Vec<PathBuf>,
    pub project: Option<PathBuf>,
    pub user: Option<PathBuf>,
    /// What the command line adds: `--settings`, and [`SettingsFile::from_rules`].
    pub flags: Vec<SettingsFile>,
    pub trust: Trust,
}

impl Sources {
    /// What the host reads when started without flags.
    pub fn new(places: &Places) -> Self {
        Self {
            managed: Some(places.managed_file.clone()),
            local: places.local_files(),
            project: Some(places.file(Scope::Project)),
            user: Some(places.file(Scope::User)),
            flags: Vec::new(),
            trust: Trust::AsRecorded,
            places: places.clone(),
        }
    }

    /// The same, with the project taken as trusted.
    pub fn trusted(places: &Places) -> Self {
        Self { trust: Trust::Trusted, ..Self::new(places) }
    }

    /// The files that exist, the one whose values win first, and those that only the guard reads.
    pub fn read(&self) -> Vec<SettingsFile> {
        let mut files = self.managed.as_deref().map(read_managed).unwrap_or_default();
        let user = self.user.as_ref().and_then(|path| SettingsFile::load(Scope::User, path));
        if self.managed.as_ref() == Some(&self.places.managed_file) {
            #[cfg(target_os = "macos")]
            if let Some(policy) = crate::device::policy() {
                files = served::in_place_of(policy, files);
            }
            files = served::over(files, &self.places, user.as_ref());
        }
        files.extend(self.flags.iter().cloned());
        files.extend(self.local.iter().filter_map(|path| SettingsFile::load(Scope::Local, path)));
        // In the home folder the two are one file, and it is the user's.
        let project = self.project.as_ref().filter(|_| self.project != self.user);
        files.extend(project.and_then(|path| SettingsFile::load(Scope::Project, path)));
        files.extend(user);
        files.extend(
            self.places.files_above().into_iter().filter_map(|(scope, path)| self.read_above(scope, &path)),
        );
        files
    }

    fn read_above(&self, scope: Scope, path: &Path) -> Option<SettingsFile> {
        let is_wanted = if scope == Scope::Local { !self.local.is_empty() } else { self.project.is_some() };
        let mut file = is_wanted.then(|| SettingsFile::load(scope, path))??.set_aside(Dormancy::FolderAbove);
        if self.local.iter().any(|local| local == path) {
            // The host does read the repository's local file, but starts its paths in the project.
            file.rules.retain(|rule| rule.pattern.path().is_some());
            (file.regex, file.flaw) = Default::default();
        }
        Some(file)
    }
}

/// The folder beside a managed file whose `*.json` files add to it.
pub fn drop_in_folder(managed_file: &Path) -> PathBuf {
    managed_file.with_file_name("managed-settings.d")
}

fn read_managed(main: &Path) -> Vec<SettingsFile> {
    let folder = drop_in_folder(main);
    let mut files = Vec::new();
    let mut paths: Vec<PathBuf> = match fs::read_dir(&folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(|path| is_drop_in(path)).collect(),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
        Err(error) => {
            files.push(SettingsFile::unreadable(Scope::Managed, &folder, &error));
            Vec::new()
        }
    };
    paths.sort();
    let last_first = paths.iter().rev().map(PathBuf::as_path).chain([main]);
    files.extend(last_first.filter_map(|path| SettingsFile::load(Scope::Managed, path)));
    files
}

fn is_drop_in(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(b".json") && !name.starts_with(b".") && !path.is_dir()
}
