//! Whether each path that is read or changed is in bounds.

use std::path::{Component, Path, PathBuf};

use sayso_git::{Other, OtherKind};
use sayso_programs::{PathUse, Walk};
use sayso_rules::{Access, Rule, Verdict};

use super::names::is_only_a_name;
use super::{Gap, Grant, Ground, Lack, Moment, Prover};
use crate::safeguards::is_built_folder;
use crate::{Disk, FileKind, paths};

const INPUTS: [&str; 5] = ["", "/dev/null", "/dev/stdin", "/dev/urandom", "/dev/zero"];
const OUTPUTS: [&str; 3] = ["/dev/null", "/dev/stderr", "/dev/stdout"];
/// With one of these in place, a command that only reads may start a program of the writer's choice.
const TOOL_CHOOSERS: [&str; 8] = [
    "HEAD",
    ".mise.toml",
    ".tool-versions",
    "go.mod",
    "go.work",
    "mise.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
];

/// One use of one path.
#[derive(Clone)]
pub struct PathJob {
    pub part: String,
    pub moment: Moment,
    pub access: PathUse,
    pub walk: Option<Walk>,
    pub writer: Writer,
    pub reliance: Reliance,
    /// The rule that allows the command means the changes that it makes.
    pub is_meant: bool,
    /// The program is no more than its uses of files, so each file under a folder counts.
    pub is_only_files: bool,
    /// The word may be no path at all.
    pub is_guessed: bool,
    /// Each file that the walk reaches becomes a word of the command.
    pub is_listed: bool,
    /// What it deletes, git or a build can make again.
    pub is_given_back: bool,
    /// By its text, and through its links.
    pub written: PathBuf,
    pub real: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    Plain,
    /// It may leave a link or a whole tree, which the disk does not show yet.
    Placing,
}

/// How much of the disk must stay as it is now, for the check to hold when the command runs.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reliance {
    /// The way to the path.
    Way,
    /// Also the links and trees under it.
    Tree,
    /// Also the very names under it, which any program could add to.
    Names,
}

impl PathJob {
    pub fn new(part: String, moment: Moment, access: PathUse) -> Self {
        Self {
            part,
            moment,
            access,
            walk: None,
            writer: Writer::Plain,
            reliance: Reliance::Way,
            is_meant: false,
            is_only_files: true,
            is_guessed: false,
            is_listed: false,
            is_given_back: false,
            written: PathBuf::new(),
            real: PathBuf::new(),
        }
    }

    pub fn places(&self) -> bool {
        // A formatter only rewrites the files of its kinds.
        let is_formatter =
            !self.is_only_files && self.walk.as_ref().is_some_and(|walk| !walk.include.is_empty());
        self.writer == Writer::Placing && self.access == PathUse::Write && !is_formatter
    }
}

/// Where a name leads. `None` if it has `..` after another name, which would depend on what that one is by then.
pub fn locate(disk: &dyn Disk, folder: &Path, name: &str) -> Option<PathBuf> {
    let mut steps = Path::new(name).components().skip_while(|step| !matches!(step, Component::Normal(_)));
    let mut is_special = false;
    let mut note = |path: PathBuf| is_special |= path.starts_with("/proc") || path.starts_with("/dev");
    let real = paths::resolve_noting(disk, folder, Path::new(name), &mut note)?;
    // What these lead to depends on the process that opens them.
    note(real.clone());
    (!is_special && !steps.any(|step| step == Component::ParentDir)).then_some(real)
}

/// Whether `xargs` passes the name on whole.
pub fn is_one_word(name: &str) -> bool {
    !name.contains(|c: char| c.is_whitespace() || "'\"\\".contains(c))
}

impl<'a> Prover<'_, 'a> {
    pub(super) fn use_name(&mut self, name: &str, folder: &Path, job: PathJob) -> Result<(), Lack> {
        let is_stream = match job.access {
            PathUse::Write => {
                OUTPUTS.contains(&name) && job.writer == Writer::Plain
                    || name == "/dev/null" && !job.is_only_files
            }
            // The standard input can be a folder.
            _ if name == "/dev/stdin" && job.walk.is_some() => false,
            access => !access.changes() && INPUTS.contains(&name),
        };
        let (disk, written) = (self.context.disk, paths::normalize(folder, Path::new(name)));
        let is_no_path = || {
            job.is_guessed
                && !name.contains("/..")
                && disk.kind(&written).is_none()
                && !written.starts_with(self.context.home)
        };
        if !is_stream && !is_no_path() {
            let real = locate(disk, folder, name).ok_or_else(|| Lack::Unresolved(name.into()))?;
            // Given a path outside its work tree, `git diff` compares all files. And `rg` ignores by the name as given.
            let strays = |walk: &Walk| {
                walk.tracked_only
                    && paths::checkout_around(disk, &real) != paths::checkout_around(disk, folder)
                    || walk.skips_ignored && written != real
            };
            if job.walk.as_ref().is_some_and(strays) {
                return Err(Lack::Unresolved(name.into()));
            }
            // What is not on the disk may be a pattern, or a folder that git still has.
            if job.access == PathUse::Read
                && job.walk.as_ref().is_some_and(|walk| walk.tracked_only)
                && real != folder
                && disk.kind(&real).is_none()
            {
                let walk = Some(Walk { tracked_only: true, whole_repository: true, ..Walk::default() });
                self.use_name(".", folder, PathJob { walk, ..job.clone() })?;
            }
            // `mkdir -p` makes every folder on the way.
            let mut made = real
                .ancestors()
                .skip(1)
                .take_while(|parent| job.access.changes() && disk.kind(parent).is_none());
            if made
                .any(|parent| !parent.file_name().and_then(|name| name.to_str()).is_some_and(is_only_a_name))
            {
                return Err(Lack::OddName(name.into()));
            }
            // `cp -r a new/` makes `new` itself the copy.
            let missing = real
                .parent()
                .filter(|parent| job.places() && job.is_only_files && disk.kind(parent).is_none());
            if let Some(parent) = missing {
                self.use_name(&parent.to_string_lossy(), folder, job.clone())?;
            }
            let needs_way_back =
                job.access == PathUse::Delete && !job.is_meant && !self.context.stance.edits_freely;
            let is_given_back = needs_way_back
                && written == real
                && self.rule(Access::Edit, &real).is_some()
                && self.can_be_given_back(&real);
            let reliance =
                if is_given_back && job.reliance == Reliance::Way { Reliance::Tree } else { job.reliance };
            self.paths.push(PathJob { written, real, is_given_back, reliance, ..job });
        }
        Ok(())
    }

    pub(super) fn check_paths(&mut self) -> Result<(), Gap> {
        let writes: Vec<&PathJob> = self.paths.iter().filter(|job| job.access.changes()).collect();
        if writes.len() * self.paths.len() > 20 * super::MAX_CHECKS {
            return Err(Gap::new(&writes[0].part, Lack::Unsupported(super::Unsupported::Size)));
        }
        let mut grants: Vec<Grant> = Vec::new();
        for job in &self.paths {
            let rule = self
                .check_settled(job, &writes)
                .and_then(|()| self.check(job))
                .map_err(|why| Gap::new(&job.part, why))?;
            if let Some(rule) = rule.filter(|_| grants.last().is_none_or(|last| last.part != job.part)) {
                grants.push(Grant { part: job.part.clone(), ground: Ground::Rule(rule), start: None });
            }
        }
        self.grants.extend(grants);
        Ok(())
    }

    /// `Ok` with the rule that it takes, if it takes one.
    fn check(&self, job: &PathJob) -> Result<Option<&'a Rule>, Lack> {
        let (context, shown) = (self.context, || self.context.shorten(&job.real));
        if job.written != job.real && context.is_in_working_directory(&job.written) {
            self.check_one(job, &job.written)?;
        }
        // A change may replace a link itself, and not what it leads to.
        if let Some((folder, name)) = job
            .written
            .parent()
            .zip(job.written.file_name())
            .filter(|_| job.access.changes() && job.written != job.real)
        {
            let folder = paths::resolve(context.disk, Path::new("/"), folder)
                .ok_or_else(|| Lack::Unresolved(shown()))?;
            self.check_one(job, &folder.join(name))?;
        }
        // Under a new name a harmless tree can become a protected one, such as `.config/git`.
        let is_hidden = job.real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let has_rule_under =
            |verdict| context.rules.path_under(verdict, Access::Edit, &job.real, context.project).is_some();
        if job.places()
            && job.is_only_files
            && (is_hidden || [Verdict::Deny, Verdict::Ask].into_iter().any(has_rule_under))
        {
            return Err(Lack::Protected(shown()));
        }
        let rule = self.check_one(job, &job.real)?;
        if context.disk.kind(&job.real) != Some(FileKind::Directory) {
            return Ok(rule);
        }
        if job.places() && job.is_only_files {
            // Where in the folder it writes depends on what it is given.
            return Err(Lack::Protected(format!("any file in {}", shown())));
        }
        let everything = Walk::default();
        let Some(how) = job.walk.as_ref().or(job.access.removes().then_some(&everything)) else {
            return Ok(rule);
        };
        if !(job.is_listed
            || how.follows_links
            || job.access.removes()
            || job.is_only_files && job.access >= PathUse::Read)
        {
            return Ok(rule);
        }
        self.check_tree(job, how).map(|()| rule)
    }

    pub(super) fn check_one(&self, job: &PathJob, path: &Path) -> Result<Option<&'a Rule>, Lack> {
        let (context, shown) = (self.context, || self.context.shorten(path));
        if matches!(job.access, PathUse::Read | PathUse::Move) {
            let restricts =
                |verdict| context.rules.path(verdict, Access::Read, path, context.project).is_some();
            if context.holds_secrets(path) {
                return Err(Lack::Secret(shown()));
            } else if job.access == PathUse::Read && [Verdict::Deny, Verdict::Ask].into_iter().any(restricts)
            {
                return Err(Lack::Restricted(shown()));
            }
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_root = job.access.removes() && context.folders.iter().any(|folder| folder.starts_with(path));
        let picks_programs = || TOOL_CHOOSERS.iter().any(|known| name.eq_ignore_ascii_case(known));
        // What is copied keeps its name in the new tree.
        let is_copied = job.writer == Writer::Placing && job.is_only_files && job.access == PathUse::Read;
        if (job.access.changes() || is_copied)
            && (is_root || picks_programs() || !is_only_a_name(&name) || context.agent.protects(path))
        {
            return Err(Lack::Protected(shown()));
        }
        let is_inside = context.is_in_working_directory(path);
        if !job.access.changes() {
            let rule = || self.rule(Access::Read, path).filter(|_| context.stance.reads_outside);
            // Whoever works in a part of a repository may see its history.
            let is_history = path != job.real
                && job.walk.as_ref().is_some_and(|walk| walk.whole_repository && !job.is_listed);
            let is_open = is_inside
                || is_history && context.stance.reads_outside
                || context.stance.reads_outside && context.agent.opens(Access::Read, path);
            return if is_open { Ok(None) } else { rule().map(Some).ok_or_else(|| Lack::Outside(shown())) };
        }
        if is_inside && (job.is_meant || context.stance.edits_freely)
            || context.agent.opens(Access::Edit, path)
        {
            return Ok(None);
        }
        // A rule to edit a file does not mean losing it.
        let is_kept = job.access != PathUse::Delete || job.is_meant || job.is_given_back;
        self.rule(Access::Edit, path).filter(|_| is_kept).map(Some).ok_or_else(|| Lack::Changes(shown()))
    }

    fn rule(&self, access: Access, path: &Path) -> Option<&'a Rule> {
        let (context, rules) = (self.context, self.context.rules);
        let for_whole_tool = || {
            rules
                .whole_tool(Verdict::Allow, access.tool())
                .next()
                .filter(|_| context.is_in_working_directory(path))
        };
        let rule = rules.path(Verdict::Allow, access, path, context.project).or_else(for_whole_tool);
        rule.filter(|_| !context.config.doubts_allow_rules)
    }

    /// Whether git has all that is at the path, but for what a build has made.
    fn can_be_given_back(&self, path: &Path) -> bool {
        let Some(repository) = self.context.disk.repository(path) else { return false };
        let is_built = |other: &Other| {
            let inside = other.path.strip_prefix(repository.root()).unwrap_or(Path::new(""));
            let depth = inside.iter().count().saturating_sub(usize::from(other.kind == OtherKind::File));
            other.is_ignored
                && other.kind != OtherKind::Repository
                && inside.iter().take(depth).any(|name| is_built_folder(&name.to_string_lossy()))
        };
        let is_empty = |paths: sayso_git::Result<Vec<PathBuf>>| paths.is_ok_and(|paths| paths.is_empty());
        !repository.root().starts_with(path)
            && is_empty(repository.modified(path))
            && repository.others(path).is_ok_and(|others| others.iter().all(is_built))
    }
}
