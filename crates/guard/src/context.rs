//! Everything besides the action that an answer depends on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_rules::{Access, Levels, Rules, secrets};

use crate::stops::Readings;
use crate::{Config, Conversation, Disk, FileKind, paths};

const SECRET_LIMIT: u64 = 4 << 20;

#[derive(Clone)]
pub struct Context<'a> {
    pub rules: Rules<'a>,
    pub disk: &'a dyn Disk,
    pub config: &'a Config,
    pub home: &'a Path,
    pub project: &'a Path,
    /// Where the shell stands, with links resolved.
    pub cwd: PathBuf,
    /// The working directories: where the agent may read and run programs.
    pub folders: Arc<[PathBuf]>,
    pub agent: Arc<dyn Agent + 'a>,
    pub stance: Stance,
    pub safeguards: Levels,
    /// Those that are not off here outlast a pause, and have no exceptions.
    pub managed_safeguards: Levels,
    pub conversation: Option<&'a dyn Conversation>,
    /// What has been worked out about `rules`. Share it only among contexts with the same rules and config.
    pub readings: Arc<Readings>,
}

/// How much the user has handed over to the agent.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// Without it the guard only stops, and seeks no proof.
    pub allows: bool,
    /// A command that is known only to read needs no rule.
    pub reads_freely: bool,
    /// Files in the working directories may be changed without a rule.
    pub edits_freely: bool,
    /// An allow rule may open files outside the working directories.
    pub reads_outside: bool,
    /// This action is certain to run in a sandbox, and the user lets what runs there run unasked.
    pub is_confined: bool,
    /// Nobody may be there to answer a question.
    pub is_unattended: bool,
    /// The agent can type into a program that it has started, and the guard would not see the text.
    pub types_unseen: bool,
}

/// What the guard must know of the program whose actions it judges. Paths are absolute and normalized.
pub trait Agent: Send + Sync {
    fn settings(&self) -> SettingsPaths {
        SettingsPaths::default()
    }

    /// The programs that start it, whose `plugin` commands can remove the guard.
    fn programs(&self) -> &[&str] {
        &[]
    }

    /// A sentence for each file of rules that can't be read.
    fn unreadable_settings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether a change to the path needs a yes, whatever rule allows it.
    fn protects(&self, _path: &Path) -> bool {
        false
    }

    /// Whether it keeps the path for its own work, so that this use needs no rule.
    fn opens(&self, _access: Access, _path: &Path) -> bool {
        false
    }
}

/// The files that decide whether, and by which rules, the guard answers.
#[derive(Clone, Debug, Default)]
pub struct SettingsPaths {
    /// Files, and folders with all that is in them.
    pub paths: Vec<PathBuf>,
    /// A path that ends so is such a file in any project. In lower case.
    pub endings: Vec<&'static str>,
    /// The folders that hold such files among others.
    pub folders: Vec<PathBuf>,
    /// Those that git ignores, so that cleaning a checkout removes them.
    pub ignored: Vec<PathBuf>,
}

struct Anyone;

impl Agent for Anyone {}

impl<'a> Context<'a> {
    /// In the project's folder, with a person at hand, for an agent that has no files of its own.
    pub fn new(rules: Rules<'a>, disk: &'a dyn Disk, config: &'a Config) -> Self {
        let (home, project) = (rules.anchors().home(), rules.anchors().project());
        Self {
            rules,
            disk,
            config,
            home,
            project,
            cwd: project.into(),
            folders: Arc::new([project.into()]),
            agent: Arc::new(Anyone),
            stance: Stance {
                allows: true,
                reads_freely: true,
                edits_freely: false,
                reads_outside: true,
                is_unattended: false,
                is_confined: false,
                types_unseen: false,
            },
            safeguards: Levels::default(),
            managed_safeguards: Levels::OFF,
            conversation: None,
            readings: Arc::default(),
        }
    }

    /// See [`paths::resolve`]. A relative path starts where the shell stands.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        paths::resolve(self.disk, &self.cwd, path)
    }

    /// Every place that a tool's path may mean: by its text first, then through links.
    pub fn locate(&self, name: &str) -> Vec<PathBuf> {
        let path = sayso_rules::paths::expand(self.home, &self.cwd, name.trim());
        let written = paths::normalize(&self.cwd, &path);
        let mut forms = vec![written.clone()];
        let real = paths::resolve_noting(self.disk, &self.cwd, &written, &mut |link| forms.push(link));
        forms.extend(real.into_iter().chain((path != written).then(|| self.resolve(&path)).flatten()));
        forms.dedup();
        forms
    }

    /// By the text of an absolute, normalized path. Ask about the resolved path, too.
    pub fn is_in_working_directory(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether a file's name and, where that does not settle it, its text show it to hold secrets.
    /// A text that can't be read may hold any.
    pub fn holds_secrets(&self, file: &Path) -> bool {
        let in_home = |pattern: &&str| {
            let path = pattern.trim_start_matches("~/").trim_end_matches("/**");
            file.strip_prefix(self.home).is_ok_and(|inside| inside.starts_with(path))
        };
        let kind = file.file_name().and_then(|name| secrets::secret_file(name.to_str()?));
        let is_confirmed = |kind: &secrets::SecretFile| {
            kind.markers.is_empty()
                || self.disk.read(file, SECRET_LIMIT).is_none_or(|text| kind.is_confirmed_by(|| Some(text)))
        };
        (kind.is_some_and(is_confirmed) && self.disk.kind(file) != Some(FileKind::Directory))
            || (!file.starts_with(self.project) || self.home.starts_with(self.project))
                && secrets::HOME_SECRETS.iter().any(in_home)
    }

    pub fn shorten(&self, path: &Path) -> String {
        sayso_rules::paths::shorten(self.project, self.home, path)
    }
}
