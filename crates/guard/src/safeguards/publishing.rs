//! `publishing`: releases, deployments and merges, and the pushes that can't be taken back.

use sayso_git::Repository;
use sayso_programs::{ActKind, Class};
use sayso_rules::Safeguard;
use sayso_shell::Arg;

use super::Danger;
use super::scene::{Finding, Scene, Shared, git_subcommand};
use crate::Context;
use crate::search::{Analysis, Run, Site};

/// They count beside the remote's own default branch, which a repository often has no record of.
const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];
const BY_OPTION: [(&str, &str); 9] = [
    ("--mirror", "overwrites every branch of the remote"),
    ("--force", "overwrites history on the remote"),
    ("--force-with-lease", "overwrites history on the remote, if nobody has added to it"),
    ("--delete", "deletes a branch or tag on the remote"),
    ("--prune", "deletes a branch or tag on the remote"),
    ("--tags", PUSHES_TAGS),
    ("--follow-tags", PUSHES_TAGS),
    ("--all", "pushes every branch, the default one too"),
    ("--branches", "pushes every branch, the default one too"),
];
const PUSHES_TAGS: &str = "pushes tags, which often starts a release";

pub fn find(scene: &Scene) -> Vec<Finding> {
    let pushes = scene.runs().filter(|(_, run)| git_subcommand(run) == Some("push"));
    let pushes = pushes.filter(|(_, run)| !run.invocation.has("--dry-run") && !run.invocation.has("--help"));
    let pushes = pushes.flat_map(|(index, run)| {
        of_push(scene, index, run).into_iter().map(move |danger| scene.at(index, danger))
    });
    scene.acts(ActKind::Publishing, Safeguard::Publishing).chain(pushes).collect()
}

/// The remote and the branch of a `git push` that pushes the current branch without naming it.
pub fn implied_push(context: &Context, analysis: &Analysis, index: usize) -> Option<[Arg; 2]> {
    let run = &analysis.runs[index];
    let refspecs = run.invocation.operands.get(1..).unwrap_or_default();
    let is_implied = refspecs.iter().all(|refspec| matches!(refspec.literal(), Some("HEAD" | "@")));
    let folder = run
        .folder
        .as_deref()
        .filter(|_| git_subcommand(run) == Some("push") && is_implied && !run.invocation.has("--tags"))?;
    let shared = Shared::new(context);
    let (scene, repository) = (Scene::new(&shared, "", analysis, 0), shared.repository(folder));
    let push = Push { scene: &scene, index, run, repository: repository.as_deref() };
    let branch = scene.branch_at(index, push.repository).ok()??;
    let upstream = push.upstream_pushed_to(&branch).filter(|_| refspecs.is_empty());
    Some([push.remote(Some(&branch)), Arg::Literal(upstream.unwrap_or(branch))])
}

fn danger(does: &'static str) -> Danger {
    Danger::new(Safeguard::Publishing, does)
}

/// All that is wrong with it, since an allow rule may spell out only one of them.
fn of_push(scene: &Scene, index: usize, run: &Run) -> Vec<Danger> {
    let folder = run.folder.as_deref().filter(|_| run.site != Site::Elsewhere);
    let repository = folder
        .filter(|folder| scene.shared.is_folder(folder))
        .and_then(|folder| scene.shared.repository(folder));
    let push = Push { scene, index, run, repository: repository.as_deref() };
    let branch = folder.ok_or(()).and_then(|_| scene.branch_at(index, push.repository));
    let remote = push.remote(branch.as_ref().ok().and_then(Option::as_deref));
    if folder.is_some_and(|folder| scene.shared.is_scratch(folder)) && push.stays_on_this_machine(&remote) {
        return Vec::new();
    }
    let by_option = BY_OPTION.iter().filter(|(option, _)| run.invocation.has(option));
    let mut dangers: Vec<Danger> = by_option.map(|(_, does)| danger(does)).collect();
    dangers.extend(
        push.is_new(&remote).then(|| danger("sends the code to a new remote:").to(remote.to_string())),
    );
    let of_current = || match &branch {
        Ok(Some(branch)) if push.has_nothing_new(&remote, branch) => None,
        Ok(branch) => push.of_target(&remote, branch.as_deref()?).map(Danger::unsaid),
        Err(()) => Some(unknown_target()),
    };
    let refspecs = run.invocation.operands.get(1..).unwrap_or_default();
    if refspecs.is_empty() && dangers.is_empty() {
        let upstream = branch.as_ref().ok().and_then(|branch| push.upstream_pushed_to(branch.as_deref()?));
        dangers.extend(
            upstream.map_or_else(of_current, |name| push.of_target(&remote, &name).map(Danger::unsaid)),
        );
    }
    let names_current = run.fed_by.iter().any(|&source| {
        let source = &scene.run(source).invocation;
        ["--show-current", "--abbrev-ref", "--short"].iter().any(|option| source.has(option))
    });
    dangers.extend(refspecs.iter().filter_map(|refspec| match refspec {
        Arg::Literal(name) if matches!(name.as_str(), "HEAD" | "@") => of_current(),
        Arg::Literal(name) => push.of_target(&remote, name),
        _ if refspec.prefix() == "v" || refspec.prefix().starts_with("refs/tags/") => {
            Some(danger(PUSHES_TAGS))
        }
        _ if !refspec.prefix().is_empty() => None,
        _ if names_current => of_current(),
        _ => Some(unknown_target()),
    }));
    dangers
}

fn unknown_target() -> Danger {
    danger("pushes a branch that sayso can't tell")
        .instead("Name the remote and the branch in plain words")
        .unsaid()
}

struct Push<'p> {
    scene: &'p Scene<'p>,
    index: usize,
    run: &'p Run,
    repository: Option<&'p dyn Repository>,
}

impl Push<'_> {
    fn setting(&self, key: &str) -> Option<String> {
        self.repository?.setting(key)
    }

    fn remote(&self, branch: Option<&str>) -> Arg {
        let of_branch = |name| self.setting(&format!("branch.{}.{name}", branch?));
        let configured = || {
            of_branch("pushRemote")
                .or_else(|| self.setting("remote.pushDefault"))
                .or_else(|| of_branch("remote"))
        };
        let named = self.run.invocation.operands.first().or(self.run.invocation.values("--repo").next());
        named.cloned().unwrap_or_else(|| Arg::Literal(configured().unwrap_or_else(|| "origin".into())))
    }

    /// The branch that a bare `git push` updates, where the settings make that another than its own.
    fn upstream_pushed_to(&self, branch: &str) -> Option<String> {
        self.setting("push.default").filter(|mode| mode == "upstream" || mode == "tracking")?;
        Some(self.setting(&format!("branch.{branch}.merge"))?.strip_prefix("refs/heads/")?.to_owned())
    }

    /// Whether the remote is known to have the branch as it is, and nothing earlier in the call can change that.
    fn has_nothing_new(&self, remote: &Arg, branch: &str) -> bool {
        let only_reads = |run: &Run| run.invocation.class == Class::Reads;
        let commit = |name: String| self.repository?.commit(&name).ok();
        self.scene.depth == 0
            && self.scene.analysis.runs[..self.index].iter().all(only_reads)
            && commit(format!("refs/heads/{branch}"))
                .is_some_and(|own| Some(own) == commit(format!("refs/remotes/{remote}/{branch}")))
    }

    /// An experiment in a scratch folder pushes to another folder.
    fn stays_on_this_machine(&self, remote: &Arg) -> bool {
        let is_remote = |address: &str| address.contains(':') && !address.starts_with("file:");
        let mut words =
            self.scene.earlier_git(self.index + 1, &["clone", "remote"]).flat_map(|run| &run.argv);
        !is_remote(remote.prefix())
            && !self.setting(&format!("remote.{remote}.url")).is_some_and(|address| is_remote(&address))
            && !words.any(|word| is_remote(word.prefix()))
            && !self.scene.analysis.runs.iter().any(|run| run.invocation.program == "gh")
    }

    fn is_new(&self, remote: &Arg) -> bool {
        let Arg::Literal(name) = remote else { return remote.prefix().contains(':') };
        let sets_it = |run: &Run| {
            matches!(run.invocation.subcommands.get(1).map(String::as_str), Some("add" | "set-url"))
                && run.invocation.operands.first() == Some(remote)
        };
        if self.scene.earlier_git(self.index, &["remote"]).any(sets_it) {
            return true;
        }
        if self.setting(&format!("remote.{name}.url")).is_none() {
            return name.contains([':', '/']) && self.setting("remote.origin.url").as_ref() != Some(name);
        }
        let prefix = format!("refs/remotes/{name}/");
        name != "origin" && !self.has_reference(|known| known.starts_with(&prefix))
    }

    fn has_reference(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let references = self.repository.and_then(|repository| repository.references().ok());
        references.is_some_and(|names| names.iter().any(|name| is_wanted(name)))
    }

    fn of_target(&self, remote: &Arg, name: &str) -> Option<Danger> {
        let default = self.repository.and_then(|repository| repository.default_branch(remote.literal()?));
        if USUAL_DEFAULTS.contains(&name) || default.as_deref() == Some(name) {
            return Some(danger("pushes straight to the default branch,").to(name));
        }
        let mut made =
            self.scene.earlier_git(self.index, &["tag"]).filter_map(|run| run.invocation.operands.first());
        let is_tag = name == "tag"
            || name.starts_with("refs/tags/")
            || made.any(|tag| tag.literal() == Some(name))
            || self.has_reference(|known| known.strip_prefix("refs/tags/") == Some(name));
        is_tag.then(|| danger(PUSHES_TAGS))
    }
}
