//! git's own commands that throw work away.

use std::path::{Path, PathBuf};

use sayso_git::{OtherKind, Repository};
use sayso_rules::stars_match;
use sayso_shell::Arg;

use super::danger;
use super::unsaved::{Unsaved, Why};
use crate::paths;
use crate::safeguards::Danger;
use crate::safeguards::scene::{Scene, file_name, git_subcommand};
use crate::search::{Run, Site};

const DISCARDS: &str = "discards";
const DROPS_COMMITS: &str = "drops commits that exist nowhere else:";

/// What a command would throw away, going by its words alone.
enum Discard<'r> {
    /// Changes to the tracked files among `paths`, or to all. Staged ones go too if `staged`.
    Changes {
        paths: &'r [Arg],
        staged: bool,
    },
    /// All changes, and the commits after the revision.
    Reset(Option<&'r Arg>),
    /// The commits of a branch that is set to a revision, or to the current commit.
    Move(&'r Arg, Option<&'r Arg>),
    Others,
    Stashes,
    Branches(&'r [Arg]),
    Worktree(&'r Arg),
}

pub fn of_run(scene: &Scene, index: usize, run: &Run) -> Option<Danger> {
    let discard = discard_of(scene, run).or_else(|| undone_by_input(scene, run))?;
    let is_redirected = run.invocation.has("--git-dir")
        || run.invocation.has("--work-tree")
        || run.environment.iter().any(|(name, _)| name == "GIT_DIR" || name == "GIT_WORK_TREE");
    let Some(folder) = run.folder.as_deref().filter(|_| run.site != Site::Elsewhere && !is_redirected) else {
        let counts = scene.is_typed(index) && !scene.is_in_throwaway(index);
        return counts.then(|| danger("may discard work in a repository that sayso can't look at"));
    };
    // A folder that is not there yet holds only what this call puts in it.
    if !scene.shared.is_folder(folder) || scene.shared.is_scratch(folder) {
        return None;
    }
    let repository = scene.shared.repository(folder)?;
    let git = Git { scene, index, run, folder, repository: &*repository };
    match discard {
        Discard::Changes { paths, staged } => git.of_changes(paths, staged),
        Discard::Reset(revision) => git
            .of_changes(&[], true)
            .or_else(|| git.of_move(scene.branch_at(index, Some(git.repository)), revision?)),
        Discard::Move(branch, revision) => {
            let name = branch.literal()?;
            repository.references().ok()?.contains(&format!("refs/heads/{name}")).then_some(())?;
            let current = repository
                .branch()
                .filter(|_| scene.earlier_git(index, &["checkout", "switch"]).next().is_none());
            git.of_move(Ok(Some(name.into())), &revision.cloned().or(current.map(Arg::Literal))?)
        }
        Discard::Others => git.of_clean(),
        Discard::Stashes => git.of_stashes(),
        Discard::Branches(names) => git.of_branches(names),
        Discard::Worktree(name) => git.of_worktree(name),
    }
}

/// `git diff | git apply -R` and `git archive HEAD | tar x` put the committed files back, as `git restore` does.
fn undone_by_input<'s>(scene: &Scene<'s>, run: &Run) -> Option<Discard<'s>> {
    let taker = &run.invocation;
    let applies = taker.program == "patch" || git_subcommand(run) == Some("apply");
    let only_looks = ["--check", "--dry-run", "--cached", "--stat"].iter().any(|option| taker.has(option));
    let mut givers =
        run.fed_by.iter().map(|&index| scene.run(index)).filter(|giver| giver.folder == run.folder);
    givers.find_map(|giver| {
        let operands = giver.invocation.operands.as_slice();
        let is_file = |name: &Arg| {
            giver
                .folder
                .as_ref()
                .is_some_and(|folder| scene.context.disk.kind(&folder.join(name.prefix())).is_some())
        };
        let paths = &operands[operands.iter().take_while(|word| !is_file(word)).count()..];
        let undoes = match git_subcommand(giver)? {
            "diff" => applies && taker.has("--reverse") && !only_looks,
            "archive" => {
                taker.has("--extract") && !taker.has("--directory") && !giver.invocation.has("--prefix")
            }
            _ => false,
        };
        undoes.then_some(Discard::Changes { paths, staged: false })
    })
}

fn discard_of<'r>(scene: &Scene, run: &'r Run) -> Option<Discard<'r>> {
    let git = &run.invocation;
    let (operands, has) = (git.operands.as_slice(), |option| git.has(option));
    let picks = has("--patch") || has("--ours") || has("--theirs") || has("--interactive");
    Some(match (git_subcommand(run)?, git.subcommands.get(1).map(String::as_str)) {
        _ if has("--dry-run") || has("--help") || picks => return None,
        ("reset", _) if has("--hard") => Discard::Reset(operands.first()),
        ("checkout" | "switch", _) if !has("--force") && (has("-B") || has("--force-create")) => {
            Discard::Move(git.values("-B").chain(git.values("--force-create")).next()?, operands.first())
        }
        ("branch", _) if has("--force") && (has("--move") || has("--copy")) => {
            Discard::Move(operands.last()?, operands.iter().rev().nth(1))
        }
        ("branch", _) if has("--force") && !has("--delete") => {
            Discard::Move(operands.first()?, operands.get(1))
        }
        ("checkout", _) => {
            let after_dashes = run.argv.iter().rev().position(|word| word.literal() == Some("--"));
            let is_path = |word: &Arg| {
                let path = run.folder.as_ref().zip(word.literal()).map(|(folder, name)| folder.join(name));
                word.prefix().contains(['*', ':'])
                    || word.prefix() == "."
                    || path.is_some_and(|path| scene.context.disk.kind(&path).is_some())
            };
            let revisions = match after_dashes {
                Some(count) => operands.len().saturating_sub(count),
                None if has("-b") || has("-B") => operands.len(),
                None => usize::from(operands.first().is_some_and(|first| !is_path(first))),
            };
            let paths = &operands[revisions..];
            (!paths.is_empty() || has("--force") || has("--pathspec-from-file"))
                .then_some(Discard::Changes { paths, staged: revisions > 0 || paths.is_empty() })?
        }
        ("switch", _) if has("--force") => Discard::Changes { paths: &[], staged: true },
        ("restore", _) if has("--worktree") || !has("--staged") => {
            Discard::Changes { paths: operands, staged: has("--staged") }
        }
        ("rm", _) if has("--force") && !has("--cached") => Discard::Changes { paths: operands, staged: true },
        ("clean", _) => Discard::Others,
        ("stash", Some("drop" | "clear")) => Discard::Stashes,
        ("branch", _) if has("--delete") && has("--force") && !has("--remotes") => {
            Discard::Branches(operands)
        }
        ("update-ref", _) if has("-d") => Discard::Branches(operands.get(..1)?),
        ("worktree", Some("remove")) if has("--force") => Discard::Worktree(operands.first()?),
        _ => return None,
    })
}

/// Takes out what a stash or a commit has saved before the run `before`.
pub fn forget_what_is_saved(scene: &Scene, before: usize, unsaved: &mut Unsaved) {
    let Some(run) = scene.earlier_git(before, &["stash", "commit"]).next_back() else { return };
    let last = &run.invocation;
    let adds_all = || {
        let is_for_all = |run: &Run| {
            run.invocation.has("--all") && run.invocation.operands.is_empty()
                || run.invocation.operands == [".".into()]
        };
        scene.earlier_git(before, &["add"]).any(is_for_all)
    };
    let words: Vec<&str> = last.subcommands.iter().map(String::as_str).collect();
    let (changes, untracked) = match words[..] {
        _ if last.has("--patch") || last.has("--staged") => return,
        ["stash"] | ["stash", "push" | "save"] => {
            (true, last.has("--include-untracked") || last.has("--all") || adds_all())
        }
        ["commit"] => (last.has("--all") || adds_all() || !last.operands.is_empty(), adds_all()),
        _ => return,
    };
    let is_chosen = |path: &Path| {
        let mut named = last
            .operands
            .iter()
            .filter_map(|name| Some(paths::normalize(run.folder.as_ref()?, Path::new(name.literal()?))));
        last.operands.is_empty() || words == ["stash", "save"] || named.any(|named| path.starts_with(named))
    };
    let is_saved = |why| changes && why == Why::Changed || untracked && why == Why::Untracked;
    unsaved.files.retain(|(why, path)| !(is_saved(*why) && is_chosen(path)));
}

struct Git<'g> {
    scene: &'g Scene<'g>,
    index: usize,
    run: &'g Run,
    folder: &'g Path,
    repository: &'g dyn Repository,
}

impl Git<'_> {
    /// Where to look for a pathspec's files, and the glob that their whole paths must match.
    fn scope(&self, pathspec: &Arg) -> Option<(PathBuf, String)> {
        let root = self.repository.root();
        Some(match pathspec.literal() {
            Some(text)
                if text.starts_with(":!") || text.starts_with(":^") || text.starts_with(":(exclude") =>
            {
                return None;
            }
            Some(text) if text.starts_with(':') || text.contains(['?', '[']) => (root.into(), "*".into()),
            Some(text) if text.contains('*') => {
                (root.into(), paths::normalize(self.folder, Path::new(text)).to_string_lossy().into())
            }
            Some(text) => (
                Some(paths::normalize(self.folder, Path::new(text))).filter(|path| path.starts_with(root))?,
                "*".into(),
            ),
            None => (root.into(), "*".into()),
        })
    }

    fn scopes(&self, pathspecs: &[Arg], default: &Path) -> Vec<(PathBuf, String)> {
        let scopes = pathspecs.iter().filter_map(|pathspec| self.scope(pathspec));
        scopes.chain(pathspecs.is_empty().then(|| (default.into(), "*".into()))).collect()
    }

    fn finish(&self, mut unsaved: Unsaved, pathspecs: &[Arg], verb: &'static str) -> Option<Danger> {
        forget_what_is_saved(self.scene, self.index, &mut unsaved);
        let mut danger = unsaved.danger(self.scene.shared, verb)?;
        if pathspecs.is_empty() && danger.way_on.is_some() {
            danger = danger.instead("Run `git stash push -u` first");
        }
        Some(if pathspecs.iter().all(|word| word.literal().is_some()) { danger } else { danger.unsaid() })
    }

    fn of_changes(&self, pathspecs: &[Arg], staged: bool) -> Option<Danger> {
        let mut unsaved = Unsaved::default();
        for (path, glob) in self.scopes(pathspecs, self.repository.root()) {
            let mut changes = Unsaved::of_changes(self.repository.modified(&path));
            staged.then(|| changes.add_changes(self.repository.staged(&path)));
            unsaved.is_incomplete |= changes.is_incomplete;
            unsaved.files.extend(
                changes.files.into_iter().filter(|(_, file)| stars_match(&glob, &file.to_string_lossy())),
            );
        }
        // These put work into the files that is then nowhere else.
        let unpacks = |run: &Run| match git_subcommand(run) {
            Some("stash") => run.invocation.subcommands.last().is_some_and(|name| name == "pop"),
            _ => {
                !run.invocation.has("--hard")
                    && run
                        .invocation
                        .operands
                        .first()
                        .is_some_and(|first| first.prefix().contains(['~', '^']))
            }
        };
        unsaved.is_incomplete |=
            self.scene.earlier_git(self.index, &["stash", "reset"]).next_back().is_some_and(unpacks);
        self.finish(unsaved, pathspecs, DISCARDS)
    }

    fn of_move(&self, branch: Result<Option<String>, ()>, revision: &Arg) -> Option<Danger> {
        let unknown = || Some(danger("may drop commits that exist nowhere else").unsaid());
        if matches!(revision.literal(), Some("HEAD" | "@")) {
            return None;
        }
        let Ok(branch) = branch else { return unknown() };
        if self.scene.earlier_git(self.index, &["commit", "cherry-pick", "am"]).next().is_some() {
            return unknown();
        }
        // An earlier command has given the commits a second name.
        let names_them = |run: &Run| run.invocation.operands.len() == 1 && !run.invocation.has("--delete");
        if self.scene.earlier_git(self.index, &["branch", "tag"]).any(names_them) {
            return None;
        }
        let head = branch.map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        let revision = revision
            .literal()
            .map(|name| name.strip_prefix("HEAD").map_or(name.into(), |steps| format!("{head}{steps}")));
        let lost = |kept: Option<&str>| self.repository.commits_only_in(std::slice::from_ref(&head), kept);
        // A revision that can't be found, perhaps until a fetch, is taken to keep none of them.
        match lost(revision.as_deref()).or_else(|_| lost(None)) {
            Ok(0) => None,
            Ok(count) => Some(
                danger(DROPS_COMMITS).to(count.to_string()).instead("Keep them with `git branch NAME` first"),
            ),
            Err(_) => unknown(),
        }
    }

    fn of_clean(&self) -> Option<Danger> {
        let (git, shared) = (&self.run.invocation, self.scene.shared);
        let enters_folders = git.has("-d") || !git.operands.is_empty();
        let is_forced_twice = git.options.iter().filter(|option| option.name == "--force").count() > 1;
        let is_excluded = |path: &Path| {
            let globs =
                || git.values("--exclude").filter_map(Arg::literal).map(|glob| glob.trim_matches('/'));
            let inside = path.strip_prefix(self.repository.root()).unwrap_or(path);
            inside.ancestors().any(|part| {
                globs().any(|glob| stars_match(glob, &file_name(part)) || part == Path::new(glob))
            })
        };
        let is_in_tracked_folder = |path: &Path| {
            path.parent()
                .is_some_and(|parent| parent == self.folder || self.repository.tracks_any(parent) == Ok(true))
        };
        let mut unsaved = Unsaved::default();
        for (path, glob) in self.scopes(&git.operands, self.folder) {
            let others = self.repository.others(&path);
            unsaved.is_incomplete |= others.is_err();
            for other in others.iter().flatten() {
                let is_chosen =
                    if other.is_ignored { git.has("-x") || git.has("-X") } else { !git.has("-X") };
                let is_reached = match other.kind {
                    OtherKind::File => enters_folders || is_in_tracked_folder(&other.path),
                    OtherKind::Folder => enters_folders,
                    OtherKind::Repository => {
                        is_forced_twice && self.repository.tracks(&other.path) != Ok(true)
                    }
                };
                if is_chosen
                    && is_reached
                    && stars_match(&glob, &other.path.to_string_lossy())
                    && !is_excluded(&other.path)
                {
                    unsaved.add_other(shared, other);
                }
            }
        }
        self.finish(unsaved, &git.operands, "deletes")
    }

    fn of_stashes(&self) -> Option<Danger> {
        let last = self.scene.earlier_git(self.index, &["stash"]).next_back();
        let stashes = self.repository.stashes();
        match last.map(|run| run.invocation.subcommands.get(1).map_or("push", String::as_str)) {
            // Its changes are in the files again.
            Some("apply") if self.run.invocation.subcommands[1] == "drop" => None,
            Some("push" | "save") => Some(danger("drops stashed changes")),
            _ => (stashes != Ok(Vec::new())).then(|| danger("drops stashed changes")),
        }
    }

    fn of_branches(&self, names: &[Arg]) -> Option<Danger> {
        let Some(names) = names.iter().map(Arg::literal).collect::<Option<Vec<_>>>() else {
            return Some(
                danger("deletes branches that sayso can't tell")
                    .instead("Use `git branch -d`, which keeps unmerged ones")
                    .unsaid(),
            );
        };
        let references = self.repository.references().unwrap_or_default();
        let is_kept = |name: &str| {
            let mut earlier = self.scene.earlier_git(self.index, &["merge", "push"]);
            // Its remote branch has been deleted, which is how a squashed pull request ends.
            let setting = |key| self.repository.setting(&format!("branch.{name}.{key}"));
            let was_merged = setting("remote").zip(setting("merge")).is_some_and(|(remote, merge)| {
                merge.strip_prefix("refs/heads/") == Some(name)
                    && !references.contains(&format!("refs/remotes/{remote}/{name}"))
            });
            was_merged
                || earlier.any(|run| {
                    run.invocation.operands.contains(&name.into()) && !run.invocation.has("--delete")
                })
        };
        let full_name = |name: &str| {
            if name.starts_with("refs/") || name == "HEAD" {
                name.into()
            } else {
                format!("refs/heads/{name}")
            }
        };
        let doomed: Vec<String> =
            names.iter().filter(|name| !is_kept(name)).map(|name| full_name(name)).collect();
        let count = self.repository.commits_only_in(&doomed, None);
        let object =
            count.map_or_else(|_| names.join(", "), |count| format!("{count} on {}", names.join(", ")));
        (count != Ok(0)).then(|| danger(DROPS_COMMITS).to(object))
    }

    fn of_worktree(&self, name: &Arg) -> Option<Danger> {
        let Some(name) = name.literal() else {
            let is_scratch = self.scene.shared.is_scratch(Path::new(name.prefix()));
            return (!is_scratch).then(|| {
                danger("deletes a worktree that sayso can't tell").instead("Leave out `--force`").unsaid()
            });
        };
        let path = paths::resolve(self.scene.context.disk, self.folder, Path::new(name))?;
        let tree =
            self.repository.worktrees().into_iter().find(|tree| *tree == path || tree.ends_with(name))?;
        let mut unsaved = Unsaved::at(self.scene.shared, &tree);
        // Its ignored files are copies of the main checkout's, and would go without `--force` too.
        unsaved.files.retain(|(why, _)| *why <= Why::Changed);
        unsaved.danger(self.scene.shared, "deletes")
    }
}
