//! Walks a folder as a recursive program would, within a bound.

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sayso_programs::Walk;
use sayso_rules::name_matches;
use sayso_rules::secrets::secret_file;

use crate::{Disk, FileKind, paths};

/// How many folder entries one call may make the guard look at.
pub const MAX_ENTRIES: usize = 1_000_000;
const MAX_DEPTH: usize = 200;
const OWN_IGNORE_FILES: [&str; 3] = [".fdignore", ".ignore", ".rgignore"];
const MAX_IGNORE_BYTES: u64 = 1 << 20;

pub struct Budget(Cell<usize>);

/// The walk was cut short, so what it did not reach could be anything.
#[derive(Debug)]
pub struct Unfinished;

pub struct Entry<'e> {
    /// Under the root, as the program would name it.
    pub path: &'e Path,
    /// Where that is. A link that the program does not follow stands for itself.
    pub real: &'e Path,
    pub kind: FileKind,
    /// It passes the program's filters. A folder that does not is still entered.
    pub is_selected: bool,
}

#[derive(PartialEq, Eq)]
pub enum Next {
    Enter,
    Skip,
}

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(MAX_ENTRIES))
    }
}

impl Budget {
    /// Enough for most projects, and spent in a few hundredths of a second.
    pub fn quick() -> Self {
        Self(Cell::new(20_000))
    }

    /// Without a proof a call is merely left to the agent, so one is not worth a long wait.
    pub fn for_proof() -> Self {
        Self(Cell::new(200_000))
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    /// `None` once the budget is spent. A folder that can't be opened is empty, as it is to the program.
    pub fn read_dir(&self, disk: &dyn Disk, folder: &Path) -> Option<Vec<(OsString, FileKind)>> {
        let left = self.0.get();
        let entries =
            disk.read_dir(folder, left).or_else(|| (left > 0 && !disk.can_list(folder)).then(Vec::new));
        self.0.set(entries.as_ref().map_or(0, |entries| left.saturating_sub(entries.len() + 1)));
        entries
    }
}

/// Lets a walk pass over most files by their name alone, which is far quicker than showing each.
pub struct Sieve<'s> {
    /// In lower case, for [`name_matches`].
    pub names: Vec<String>,
    /// Whether every file of a folder must be shown all the same.
    pub takes_all: &'s dyn Fn(&Path) -> bool,
}

impl Sieve<'_> {
    fn takes(&self, name: &OsStr) -> bool {
        let Some(name) = name.to_str().filter(|name| name.is_ascii()) else { return true };
        let name = if name.contains(|c: char| c.is_ascii_uppercase()) {
            Cow::Owned(name.to_ascii_lowercase())
        } else {
            name.into()
        };
        self.names.iter().any(|pattern| name_matches(pattern, &name))
    }
}

type Visitor<'v, T> = &'v mut dyn FnMut(Entry) -> ControlFlow<T, Next>;

/// Shows `visitor` what lies under `root`, which has no links in it, until it breaks off with a result.
pub fn visit<T>(
    disk: &dyn Disk,
    budget: &Budget,
    root: &Path,
    how: &Walk,
    visitor: Visitor<T>,
) -> Result<Option<T>, Unfinished> {
    sift(disk, budget, root, how, None, visitor)
}

/// As [`visit`], without the plain files that the sieve leaves out.
pub fn sift<T>(
    disk: &dyn Disk,
    budget: &Budget,
    root: &Path,
    how: &Walk,
    sieve: Option<&Sieve>,
    visitor: Visitor<T>,
) -> Result<Option<T>, Unfinished> {
    let exists = |name: &String| disk.kind(&root.join(name)).is_some();
    if disk.kind(root) != Some(FileKind::Directory) || how.unless_exists.iter().any(exists) {
        return Ok(None);
    }
    let top = how.whole_repository.then(|| paths::checkout_around(disk, root)).flatten();
    if let Some(top) = top.filter(|&top| top != root) {
        let anchored = |glob: &String| glob.contains('/');
        let include = if how.include.iter().any(anchored) { Vec::new() } else { how.include.clone() };
        let exclude = how.exclude.iter().filter(|glob| !anchored(glob)).cloned().collect();
        return sift(
            disk,
            budget,
            top,
            &Walk { include, exclude, unless_exists: Vec::new(), ..how.clone() },
            sieve,
            visitor,
        );
    }
    let mut walker = Walker {
        disk,
        budget,
        how,
        include: filters(root, &how.include),
        exclude: filters(root, &how.exclude),
        exclude_files: filters(root, &how.exclude_files),
        ignores: Vec::new(),
        revivals: Vec::new(),
        entered: Vec::new(),
        sieve,
        visitor,
    };
    if how.tracked_only
        && let Some(Ok(files)) = disk.repository(root).map(|repository| repository.tracked(root))
    {
        return Ok(walker.list(root, &files));
    }
    // Outside a repository `.gitignore` counts for nothing.
    let top = root.ancestors().position(|folder| disk.kind(&folder.join(".git")).is_some());
    if let Some(top) = top.filter(|_| how.skips_ignored || how.tracked_only) {
        let above: Vec<_> = root.ancestors().take(top + 1).skip(1).collect();
        walker.ignores.push(Gitignore::empty());
        above.into_iter().rev().for_each(|folder| walker.read_ignores(folder, true));
    }
    for folder in root.ancestors().skip(1).filter(|_| how.skips_ignored) {
        OWN_IGNORE_FILES.iter().for_each(|name| walker.read_revivals(folder, name));
    }
    walker.enter(root, root, 1)
}

/// A program's filters, in which `#`, `!` and a final blank stand for themselves.
fn filters(root: &Path, patterns: &[String]) -> Option<Gitignore> {
    let line = |pattern: &String| {
        let start = if pattern.starts_with(['#', '!']) { "\\" } else { "" };
        pattern
            .strip_suffix(' ')
            .map_or_else(|| format!("{start}{pattern}"), |rest| format!("{start}{rest}[ ]"))
    };
    globs(root, patterns.iter().map(line).collect::<Vec<_>>().iter().map(String::as_str))
}

fn globs<'g>(root: &Path, lines: impl Iterator<Item = &'g str>) -> Option<Gitignore> {
    let mut lines = lines.peekable();
    lines.peek()?;
    let mut builder = GitignoreBuilder::new(root);
    // A line that is no glob matches nothing, as in git.
    lines.for_each(|line| drop(builder.add_line(None, line)));
    builder.build().ok()
}

struct Walker<'w, T> {
    disk: &'w dyn Disk,
    budget: &'w Budget,
    how: &'w Walk,
    include: Option<Gitignore>,
    exclude: Option<Gitignore>,
    exclude_files: Option<Gitignore>,
    /// From the repository's top downwards. Empty if the program does not heed them.
    ignores: Vec<Gitignore>,
    /// The `!` lines of the ignore files that only some programs heed. They beat all others.
    revivals: Vec<Gitignore>,
    /// The folders that the walk is in, to which a link may lead back.
    entered: Vec<PathBuf>,
    sieve: Option<&'w Sieve<'w>>,
    visitor: Visitor<'w, T>,
}

impl<T> Walker<'_, T> {
    /// Shows the files of git's index, with no look at the disk. A link among them counts as a file.
    fn list(&mut self, root: &Path, files: &[PathBuf]) -> Option<T> {
        let (mut folder, mut sieve) = (None, None);
        files.iter().find_map(|path| {
            if folder != path.parent() {
                folder = path.parent();
                sieve = self.sieve.filter(|sieve| !folder.is_some_and(sieve.takes_all));
            }
            if sieve.zip(path.file_name()).is_some_and(|(sieve, name)| !sieve.takes(name)) {
                return None;
            }
            let matches = |globs: &Gitignore| globs.matched_path_or_any_parents(path, false).is_ignore();
            let depth = path.strip_prefix(root).ok()?.iter().count();
            let is_left_out = self.exclude.as_ref().is_some_and(matches)
                || self.exclude_files.as_ref().is_some_and(|globs| globs.matched(path, false).is_ignore())
                || self.how.max_depth.is_some_and(|most| depth > most);
            let entry = Entry {
                path,
                real: path,
                kind: FileKind::File,
                is_selected: self.include.as_ref().is_none_or(matches),
            };
            (!is_left_out).then(|| (self.visitor)(entry).break_value())?
        })
    }

    /// One that is a link, or can't be read, may bring any file back.
    fn ignore_file(&self, path: &Path) -> Option<String> {
        let text = (self.disk.kind(path)? == FileKind::File).then(|| self.disk.read(path, MAX_IGNORE_BYTES));
        let is_whole = |text: &String| self.disk.read(path, text.len() as u64).is_some();
        let without_first_line =
            |text: String| text.split_once('\n').map_or_else(String::new, |(_, rest)| rest.into());
        Some(match text.flatten() {
            Some(text) if is_whole(&text) || text.starts_with('!') => text,
            // Some programs take a byte order mark for part of the first pattern.
            Some(text) => without_first_line(text),
            None => "!*".into(),
        })
    }

    fn read_ignores(&mut self, folder: &Path, is_above_root: bool) {
        let text = self.ignore_file(&folder.join(".gitignore"));
        // To git braces are plain text, and to other programs a choice.
        // Some releases of ripgrep lose the paths that a folder above their start ignores.
        let holds_for_all = |line: &&str| {
            line.starts_with('!')
                || !(line.contains('{')
                    || is_above_root
                        && line.trim_end().trim_end_matches('/').trim_start_matches("**/").contains('/'))
        };
        self.ignores.extend(text.and_then(|text| globs(folder, text.lines().filter(holds_for_all))));
    }

    fn read_revivals(&mut self, folder: &Path, name: &str) {
        let text = self.ignore_file(&folder.join(name));
        self.revivals
            .extend(text.and_then(|text| globs(folder, text.lines().filter(|line| line.starts_with('!')))));
    }

    fn is_passed_over(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match self
            .ignores
            .iter()
            .rev()
            .map(|file| file.matched(path, is_folder))
            .find(|found| !found.is_none())
        {
            _ if self.revivals.iter().any(|file| file.matched(path, is_folder).is_whitelist()) => false,
            // Without an index to read, git may track any file that it does not ignore, and a secret that it does.
            _ if self.how.tracked_only && name == ".git" => true,
            Some(Match::Ignore(_)) => !self.how.tracked_only || secret_file(&name).is_none(),
            Some(_) => false,
            None => self.how.skips_hidden && name.starts_with('.'),
        }
    }

    fn enter(&mut self, folder: &Path, real_folder: &Path, depth: usize) -> Result<Option<T>, Unfinished> {
        if self.how.max_depth.is_some_and(|most| depth > most) {
            return Ok(None);
        }
        let entries =
            self.budget.read_dir(self.disk, real_folder).filter(|_| depth < MAX_DEPTH).ok_or(Unfinished)?;
        self.entered.extend(self.how.follows_links.then(|| real_folder.into()));
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let (outer_ignores, outer_revivals) = (self.ignores.len(), self.revivals.len());
        // Another repository starts afresh.
        let is_nested = outer_ignores > 0 && has(".git");
        let set_aside = is_nested.then(|| std::mem::replace(&mut self.ignores, vec![Gitignore::empty()]));
        for name in OWN_IGNORE_FILES.into_iter().filter(|name| self.how.skips_ignored && has(name)) {
            self.read_revivals(folder, name);
        }
        if outer_ignores > 0 && has(".gitignore") {
            self.read_ignores(folder, false);
        }
        let sieve = self.sieve.filter(|sieve| folder == real_folder && !(sieve.takes_all)(folder));
        for (name, mut kind) in entries {
            if kind == FileKind::File && sieve.is_some_and(|sieve| !sieve.takes(&name)) {
                continue;
            }
            let path = folder.join(&name);
            let mut real = (folder != real_folder).then(|| real_folder.join(&name));
            if kind == FileKind::Link && self.how.follows_links {
                let Some(target) = paths::resolve(self.disk, real_folder, Path::new(&name)) else { continue };
                kind = self.disk.kind(&target).unwrap_or(FileKind::Other);
                if kind == FileKind::Directory && self.entered.contains(&target) {
                    continue;
                }
                real = Some(target);
            }
            let is_folder = kind == FileKind::Directory;
            let matches = |globs: &Option<Gitignore>| {
                globs.as_ref().map(|globs| globs.matched(&path, is_folder).is_ignore())
            };
            let is_included = matches(&self.include);

            let is_forced = self.how.include_overrides && is_included == Some(true);
            let is_excluded = matches(&self.exclude) == Some(true)
                || (!is_folder && matches(&self.exclude_files) == Some(true));
            if is_excluded || (!is_forced && self.is_passed_over(&path, is_folder)) {
                continue;
            }
            let real = real.as_deref().unwrap_or(&path);
            match (self.visitor)(Entry { path: &path, real, kind, is_selected: is_included != Some(false) }) {
                ControlFlow::Break(found) => return Ok(Some(found)),
                ControlFlow::Continue(Next::Enter) if is_folder => {
                    if let Some(found) = self.enter(&path, real, depth + 1)? {
                        return Ok(Some(found));
                    }
                }
                ControlFlow::Continue(_) => {}
            }
        }
        self.ignores = set_aside.unwrap_or_else(|| std::mem::take(&mut self.ignores));
        self.ignores.truncate(outer_ignores);
        self.revivals.truncate(outer_revivals);
        self.entered.pop();
        Ok(None)
    }
}
