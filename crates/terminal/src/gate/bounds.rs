//! The allowed directories, held against every path that a command touches.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use sayso_engine::guard::{Analysis, Certainty, Site, Target, Touch};
use sayso_policy::Places;

use super::Ruling;

const HARMLESS_DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

pub struct Bounds {
    home: PathBuf,
    /// Links resolved; at least one.
    folders: Vec<PathBuf>,
}

impl Bounds {
    /// A folder that does not exist, such as an unplugged drive, is left out.
    pub fn new(named: &[PathBuf], places: &Places) -> Result<Self, String> {
        let home = fs::canonicalize(&places.home).unwrap_or_else(|_| places.home.clone());
        let mut bounds = Self { home, folders: Vec::new() };
        for path in named {
            match bounds.real_folder(&places.project, path) {
                Ok(folder) => bounds.folders.push(folder),
                Err(why) => eprintln!("warning: an allowed directory is left out: {why}"),
            }
        }
        if bounds.folders.is_empty() { Err("there is no allowed directory".to_owned()) } else { Ok(bounds) }
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Where the terminal starts.
    pub fn first_folder(&self) -> &Path {
        if self.holds(&self.home) { &self.home } else { &self.folders[0] }
    }

    /// The real folder that `path` names, if it is in bounds.
    pub fn enter(&self, from: &Path, path: &str) -> Result<PathBuf, String> {
        let folder = self.real_folder(from, Path::new(path))?;
        if self.holds(&folder) { Ok(folder) } else { Err(outside(&folder)) }
    }

    fn real_folder(&self, from: &Path, path: &Path) -> Result<PathBuf, String> {
        let whole = sayso_policy::paths::expand(&self.home, from, path);
        // The final dot makes a plain file an error.
        fs::canonicalize(whole.join(".")).map_err(|cause| format!("{}: {cause}", path.display()))
    }

    fn holds(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    /// The proof of an allowed command has followed its links and unknown words, and accepts its scripts.
    pub fn rulings(&self, command: &str, analysis: &Analysis, folder: &Path, is_proven: bool) -> Vec<Ruling> {
        let counts = |site: Site| site == Site::Call || (site != Site::Elsewhere && !is_proven);
        let here = analysis.runs.iter().filter(|run| counts(run.site));
        let strayed = here.filter_map(|run| {
            let folder = run.folder.as_ref().filter(|folder| !self.holds(folder))?;
            Some(ruling(run.site == Site::Call, outside(folder)))
        });
        let touches = analysis.accesses.iter().filter(|touch| counts(touch.site));
        let wiped = [folder, &self.home].into_iter().filter_map(|precious| wipe(command, analysis, precious));
        wiped.chain(touches.filter_map(|touch| self.escape(touch, is_proven))).chain(strayed).collect()
    }

    fn escape(&self, touch: &Touch, is_proven: bool) -> Option<Ruling> {
        let Some(path) = affected(touch) else {
            let why = "it uses a path that can't be read, which may be outside the allowed directories";
            let counts = !is_proven && touch.site == Site::Call && touch.certainty != Certainty::Guessed;
            return counts.then(|| Ruling::NeedsPerson(why.to_owned()));
        };
        if self.holds(&path) || HARMLESS_DEVICES.iter().any(|device| path == Path::new(device)) {
            let follows_links =
                !is_proven && touch.walk.as_ref().is_some_and(|walk| walk.follows_links) && path.is_dir();
            return follows_links
                .then(|| Ruling::NeedsPerson(format!("it follows the links under {}", path.display())));
        }
        // A word such as `/api/users` is taken for a path only if a file could be there.
        let could_be_file = || {
            path.exists() || path.parent().is_some_and(|parent| parent.parent().is_some() && parent.exists())
        };
        let is_sure = touch.site == Site::Call && touch.certainty == Certainty::Sure;
        (touch.certainty != Certainty::Guessed || could_be_file()).then(|| ruling(is_sure, outside(&path)))
    }
}

/// The real path, if it is known. Deleting a link leaves its target alone.
fn affected(touch: &Touch) -> Option<PathBuf> {
    let Target::Path { written, real } = &touch.target else { return None };
    let link = || {
        let link = fs::canonicalize(written.parent()?).ok()?.join(written.file_name()?);
        (link.is_symlink() && !real.is_dir()).then_some(link)
    };
    (touch.access.removes()).then(link).flatten().or_else(|| Some(real.clone()))
}

/// A delete of the folder, of one above it, or by a wildcard of all that is in it.
fn wipe(command: &str, analysis: &Analysis, folder: &Path) -> Option<Ruling> {
    let is_whole = |touch: &&Touch| touch.walk.as_ref().is_none_or(|walk| walk.include.is_empty());
    let deletes = analysis.accesses.iter().filter(|touch| touch.access.removes()).filter(is_whole);
    let mut entries = HashSet::new();
    let mut is_recursive = false;
    for touch in deletes {
        let Target::Path { written, real } = &touch.target else { continue };
        if folder.starts_with(real) {
            // `git clean` and the like name the folder, but choose among its files.
            let chooses = touch.run.is_some_and(|run| !analysis.runs[run].invocation.subcommands.is_empty());
            let is_sure = touch.certainty == Certainty::Sure && touch.site != Site::ScriptBranch && !chooses;
            return Some(ruling(is_sure, format!("it deletes {} recursively", real.display())));
        }
        if written.parent().and_then(|parent| fs::canonicalize(parent).ok()).as_deref() == Some(folder) {
            entries.extend(written.file_name());
            is_recursive |= touch.walk.is_some();
        }
    }
    let listed = (is_recursive && command.contains('*')).then(|| fs::read_dir(folder).ok())??;
    let mut visible = listed
        .flatten()
        .map(|entry| entry.file_name())
        .filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let why = format!("it deletes everything in {}", folder.display());
    visible.all(|name| entries.contains(name.as_os_str())).then_some(Ruling::Blocked(why))
}

fn ruling(is_sure: bool, why: String) -> Ruling {
    if is_sure { Ruling::Blocked(why) } else { Ruling::NeedsPerson(format!("it may be that {why}")) }
}

fn outside(path: &Path) -> String {
    format!("{} is outside the allowed directories", path.display())
}
