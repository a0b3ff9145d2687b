//! Deny and ask rules for `Read` and `Edit`, held against every path that a command uses.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use sayso_programs::{Class, Invocation, PathUse, Walk};
use sayso_rules::{Access, Rule, Verdict, secrets};
use sayso_shell::{Shape, Unknown};

use super::Stops;
use crate::safeguards::is_built_folder;
use crate::search::{Analysis, Certainty, Run, Site, Target, Touch};
use crate::walk::{self, Budget};
use crate::{Cause, Context, FileKind, Stop, Unsure, paths};

const STRICTEST_FIRST: [Verdict; 2] = [Verdict::Deny, Verdict::Ask];
/// A message names so many files to leave out.
const MAX_NAMED: usize = 12;
/// Stands for any name that no rule spells out.
const ANY_NAME: &str = "\u{1}";

/// A rule that a use of a path runs into.
struct Hit<'a> {
    rule: &'a Rule,
    path: Option<PathBuf>,
    /// Why the match is not proven, if it is not.
    unsure: Option<Unsure>,
    /// The words that would leave the file out.
    way_on: Option<String>,
}

pub fn find(stops: &mut Stops) {
    let (context, analysis) = (stops.context, stops.analysis);
    for access in [Access::Read, Access::Edit] {
        let Some(matcher) = Matcher::new(context, access, stops.budget) else { continue };
        for touch in analysis.accesses.iter().filter(|touch| uses(analysis, touch, access)) {
            let Some(hit) = matcher.hit(analysis, touch) else { continue };
            if touch.certainty == Certainty::IfTracked && is_untracked(context, analysis, touch) {
                continue;
            }
            let unsure = match (touch.certainty, touch.site) {
                (Certainty::Guessed, _) => Some(Unsure::Named),
                (Certainty::Possible | Certainty::IfTracked, _) => Some(Unsure::AmongFiles),
                (_, Site::ScriptBranch) => Some(Unsure::InScript),
                _ => None,
            };
            stops.add(hit.into_stop(describe(analysis, touch), access, unsure), touch.run);
        }
    }
}

/// For a path that a tool other than the shell is given.
pub fn of_tool<'a>(
    stops: &Stops<'_, 'a>,
    access: Access,
    name: &str,
    walk: Option<&Walk>,
    unsure: Option<Unsure>,
) -> Option<Stop<'a>> {
    let matcher = Matcher::new(stops.context, access, stops.budget)?;
    let forms = stops.context.locate(name);
    let direct = forms.iter().filter_map(|path| matcher.at(path)).max_by_key(|hit| hit.rule.verdict);
    Some(direct.or_else(|| matcher.under(forms.last()?, walk?, |_| true))?.into_stop(
        name.into(),
        access,
        unsure,
    ))
}

impl<'a> Hit<'a> {
    fn into_stop(self, part: String, access: Access, unsure: Option<Unsure>) -> Stop<'a> {
        let unsure = self.unsure.or(unsure);
        let stop = Stop::by_rule(part, self.rule, unsure);
        let cause = self.way_on.map_or(stop.cause, |way_on| Cause::InFolder { unsure, way_on });
        Stop { file: self.path.map(|path| (access, path)), cause, ..stop }
    }
}

/// Whether a command that reaches git's tracked files prints only what has changed in them.
fn shows_changes(run: &Run) -> bool {
    run.invocation.program == "git"
        && !matches!(run.invocation.subcommands.first().map(String::as_str), Some("archive" | "grep"))
}

/// Whether git can't list the path, as it is not in the index and the call adds nothing to that.
fn is_untracked(context: &Context, analysis: &Analysis, touch: &Touch) -> bool {
    let changes_index = |run: &Run| run.invocation.program == "git" && run.invocation.class != Class::Reads;
    matches!(&touch.target, Target::Path { written, .. } if context.disk.kind(written) != Some(FileKind::Directory) && context.disk.is_untracked(written))
        && !analysis.runs.iter().any(changes_index)
}

pub fn describe(analysis: &Analysis, touch: &Touch) -> String {
    touch
        .run
        .map_or_else(|| touch.part.as_deref().unwrap_or_default().into(), |run| analysis.runs[run].text())
}

/// Whether the touch may be the kind of use that rules of `access` are about.
pub fn uses(analysis: &Analysis, touch: &Touch, access: Access) -> bool {
    let is_unclear =
        |it: &Invocation| it.class == Class::Unknown || !it.understood && it.class > Class::Builds;
    let may_change = || touch.run.is_some_and(|run| is_unclear(&analysis.runs[run].invocation));
    match access {
        Access::Read => matches!(touch.access, PathUse::Read | PathUse::Move),
        Access::Edit => touch.access.changes() || (touch.certainty == Certainty::Guessed && may_change()),
    }
}

struct Matcher<'m, 'a> {
    context: &'m Context<'a>,
    access: Access,
    budget: &'m Budget,
    any_rule: &'a Rule,
}

impl<'m, 'a> Matcher<'m, 'a> {
    /// `None` if no rule restricts this access to any path.
    fn new(context: &'m Context<'a>, access: Access, budget: &'m Budget) -> Option<Self> {
        let mut rules =
            STRICTEST_FIRST.iter().flat_map(|&verdict| context.rules.for_tool(verdict, access.tool()));
        Some(Self { context, access, budget, any_rule: rules.find(|rule| super::binds_the_shell(rule))? })
    }

    /// Relative patterns hold from the project's folder, wherever the shell has moved, and from there too.
    fn first(&self, find: impl Fn(Verdict, &Path) -> Option<&'a Rule>) -> Option<&'a Rule> {
        let (project, cwd) = (self.context.project, &self.context.cwd);
        let from_either =
            |verdict| find(verdict, project).or_else(|| (cwd != project).then(|| find(verdict, cwd))?);
        STRICTEST_FIRST.into_iter().find_map(from_either)
    }

    fn rule_at(&self, path: &Path) -> Option<&'a Rule> {
        self.first(|verdict, start| self.context.rules.path(verdict, self.access, path, start))
    }

    fn rule_under(&self, folder: &Path) -> Option<&'a Rule> {
        self.first(|verdict, start| self.context.rules.path_under(verdict, self.access, folder, start))
    }

    fn at(&self, path: &Path) -> Option<Hit<'a>> {
        Some(Hit { rule: self.rule_at(path)?, path: Some(path.into()), unsure: None, way_on: None })
    }

    fn hit(&self, analysis: &Analysis, touch: &Touch) -> Option<Hit<'a>> {
        let (written, real) = match &touch.target {
            Target::Path { written, real } => (written, real),
            Target::Unknown { word, folder } => return self.unknown(touch, word, folder.as_deref()),
        };
        let disk = self.context.disk;
        if touch.access.removes() && written != real && disk.kind(written) == Some(FileKind::Link) {
            return self.at(written);
        }
        let direct = self.at(written).or_else(|| (written != real).then(|| self.at(real))?);
        if touch.certainty == Certainty::Guessed {
            let whole_folder = || Some(Hit { path: Some(real.clone()), ..self.at(&real.join(ANY_NAME))? });
            return direct.or_else(whole_folder).filter(|_| disk.kind(real).is_some());
        }
        let is_renamed = touch.access == PathUse::Move && self.access == Access::Read;
        if is_renamed && direct.is_some() {
            // A rename reads nothing, but it must not take a file away from its rule.
            let mut new_names =
                analysis.accesses.iter().filter(|new| new.run == touch.run && new.access == PathUse::Write);
            let is_covered = |new: &Touch| matches!(&new.target, Target::Path { real, .. } if self.rule_at(real).is_some());
            return direct.filter(|_| new_names.clone().next().is_none() || !new_names.all(is_covered));
        }
        let everything = Walk::default();
        let how = touch.walk.as_deref().or((touch.access.removes()).then_some(&everything));
        let run = touch.run.map(|run| &analysis.runs[run]);
        let counts = |file: &Path| match (is_renamed, file.strip_prefix(real)) {
            (true, Ok(inside)) => self.rule_at(&real.with_file_name(ANY_NAME).join(inside)).is_none(),
            _ => {
                !how.is_some_and(|how| how.tracked_only && self.access == Access::Read)
                    || run.is_none_or(|run| self.git_may_show(run, file))
            }
        };
        let mut hit = match how {
            Some(how) if direct.is_none() => self.under(real, how, counts)?,
            _ => return direct,
        };
        if how.is_some_and(|how| how.tracked_only) && run.is_some_and(shows_changes) {
            hit.unsure = hit.unsure.or(Some(Unsure::AmongFiles));
        }
        if touch.access == PathUse::Write {
            hit.unsure = hit.unsure.or(Some(Unsure::WholeFolder));
        }
        Some(hit)
    }

    /// Most diffs leave a tracked file alone. Only a changed one, or a secret in the history, is worth a question.
    fn git_may_show(&self, run: &Run, file: &Path) -> bool {
        let is_changed = || {
            let Some(repository) = self.context.disk.repository(file) else { return true };
            [repository.modified(file), repository.staged(file)] != [Ok(Vec::new()), Ok(Vec::new())]
        };
        let shows_history = run.invocation.subcommands != ["diff"] || !run.invocation.operands.is_empty();
        !shows_changes(run) || shows_history && self.context.holds_secrets(file) || is_changed()
    }

    /// A rule for keys does not mean the bundle of public certificates that a dependency brings.
    fn is_public_certificate(&self, file: &Path) -> bool {
        let is_pem = file
            .file_name()
            .and_then(|name| secrets::secret_file(name.to_str()?))
            .is_some_and(|kind| kind.pattern == "*.pem");
        let mut folders = file.strip_prefix(self.context.project).into_iter().flat_map(Path::iter);
        is_pem
            && self.access == Access::Read
            && folders.any(|name| is_built_folder(&name.to_string_lossy()))
            && !self.context.holds_secrets(file)
    }

    /// The strictest hit among the files that a walk reaches and that count.
    fn under(&self, root: &Path, how: &Walk, counts: impl Fn(&Path) -> bool) -> Option<Hit<'a>> {
        let possible =
            if how.follows_links || how.whole_repository { self.any_rule } else { self.rule_under(root)? };
        let (mut strictest, mut names) = (None::<Hit>, Vec::new());
        let takes_all = |folder: &Path| self.rule_at(&folder.join(ANY_NAME)).is_some();
        let sieve =
            walk::Sieve { names: self.context.rules.restricted_names(self.access), takes_all: &takes_all };
        let walked = walk::sift(self.context.disk, self.budget, root, how, Some(&sieve), &mut |entry| {
            if entry.kind == FileKind::Directory {
                let may_hold_one = how.follows_links || self.rule_under(entry.real).is_some();
                return ControlFlow::Continue(if may_hold_one {
                    walk::Next::Enter
                } else {
                    walk::Next::Skip
                });
            }
            let is_used = entry.is_selected && (entry.kind != FileKind::Link || self.access == Access::Edit);
            let hit = is_used.then(|| {
                self.at(entry.real).or_else(|| (entry.path != entry.real).then(|| self.at(entry.path))?)
            });
            if let Some(hit) =
                hit.flatten().filter(|_| !self.is_public_certificate(entry.real) && counts(entry.real))
            {
                names.extend(
                    entry.path.file_name().map(ToOwned::to_owned).filter(|name| !names.contains(name)),
                );
                if strictest.as_ref().is_none_or(|known| known.rule.verdict < hit.rule.verdict) {
                    strictest = Some(hit);
                }
            }
            let is_denied = strictest.as_ref().is_some_and(|hit| hit.rule.verdict == Verdict::Deny);
            let is_done = is_denied && (how.exclude_option.is_none() || names.len() >= MAX_NAMED);
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(walk::Next::Skip) }
        });
        let too_large =
            || Hit { rule: possible, path: Some(root.into()), unsure: Some(Unsure::TooLarge), way_on: None };
        let mut hit = strictest.or_else(|| walked.is_err().then(too_large))?;
        hit.unsure = hit.unsure.or(how.approximate.then_some(Unsure::Filter));
        let leave_out = |words: &String| {
            let one = |name: &std::ffi::OsString| words.replace("{}", &name.to_string_lossy());
            names.iter().take(MAX_NAMED).map(one).collect::<Vec<_>>().join(" ")
        };
        hit.way_on = how.exclude_option.as_ref().filter(|_| !names.is_empty()).map(leave_out);
        Some(hit)
    }

    /// A word is tried with a plain name in its unknown place. Where the file's name may be any, every rule counts.
    fn unknown(&self, touch: &Touch, word: &Unknown, folder: Option<&Path>) -> Option<Hit<'a>> {
        let (project, home) = (self.context.project, self.context.home);
        let folder = folder.unwrap_or(project);
        let sample = |middle: &str| {
            paths::normalize(folder, Path::new(&format!("{}{middle}{}", word.prefix, word.suffix)))
        };
        let mut samples = vec![sample(ANY_NAME), sample("")];
        if word.shape == Shape::Text && word.prefix.trim_start_matches('/').is_empty() {
            samples.extend([project, home].map(|start| start.join(word.suffix.trim_start_matches('/'))));
        }
        let (start, name_start) = word.prefix.split_at(word.prefix.rfind('/').map_or(0, |slash| slash + 1));
        let is_any_name = word.shape == Shape::Text
            && (word.suffix.is_empty() || touch.walk.is_some() && word.suffix == "/")
            && (name_start.is_empty() || name_start.starts_with('.'))
            && touch.certainty != Certainty::Guessed
            && touch.site == Site::Call;
        let rule = samples.iter().find_map(|path| self.rule_at(path)).or_else(|| match start {
            _ if !is_any_name => None,
            "" => Some(self.any_rule),
            _ => self.rule_under(&paths::normalize(folder, Path::new(start))),
        })?;
        Some(Hit { rule, path: None, unsure: Some(Unsure::UnknownPath), way_on: None })
    }
}
