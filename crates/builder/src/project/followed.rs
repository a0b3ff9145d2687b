//! The files of rules that a settings file follows, and which of its rules came from them.
//!
//! Only those rules are ever taken out again. One that was there before a source named it is the user's own.

use std::path::{Path, PathBuf};

use sayso_policy::edit::{self, EditError};
use sayso_policy::{Places, Policy, Scope, SettingsFile, Verdict, normalize, paths, platform};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::merge::{RuleSource, SourceError, merge};
use crate::plan::{Plan, PlanError};
use crate::{Origin, Proposal};

const KEY: &str = "saysoSources";

#[derive(Debug, thiserror::Error)]
pub enum FollowError {
    #[error(transparent)]
    New(#[from] SourceError),
    #[error("{cause}\nIf it is gone for good, `sayso sync --forget {name}` takes its rules out.")]
    Recorded { name: String, cause: SourceError },
    #[error("{0} has no rules left. If that is meant, `sayso sync --forget {0}` takes its rules out.")]
    Emptied(String),
    #[error("{}: `{KEY}` is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("{} is not among the sources of these settings", .0.display())]
    NotFollowed(PathBuf),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    files: Vec<String>,
    deny: Vec<String>,
    ask: Vec<String>,
    allow: Vec<String>,
}

pub struct Followed {
    scope: Scope,
    /// Each under the name by which it is recorded.
    pub sources: Vec<RuleSource>,
    /// The rules that came from a source and are still in one.
    kept: Vec<(Verdict, String)>,
    /// Those that no source has in that list any more.
    pub stale: Vec<(Verdict, String)>,
}

impl Followed {
    /// Reads the recorded sources and those to `add`, without those to `forget`.
    pub fn read(
        policy: &Policy,
        scope: Scope,
        add: &[PathBuf],
        forget: &[PathBuf],
    ) -> Result<Self, FollowError> {
        let places = policy.places();
        let path = places.file(scope);
        let file = policy.files().iter().find(|file| file.path() == Some(&path));
        let record = file.map(SettingsFile::value).and_then(|mut keys| Some(keys.get_mut(KEY)?.take()));
        let record = record.map(serde_json::from_value::<Record>).transpose();
        let Record { mut files, deny, ask, allow } =
            record.map_err(|cause| FollowError::Damaged { path, cause })?.unwrap_or_default();
        for path in forget {
            let name = name_of(path, places, scope);
            let at = files.iter().position(|file| *file == name || Path::new(file) == path);
            files.remove(at.ok_or_else(|| FollowError::NotFollowed(path.clone()))?);
        }
        let mut sources = Vec::new();
        for name in files {
            let read = RuleSource::read(&paths::expand(&places.home, &places.project, &name));
            let rules = read.map_err(|cause| FollowError::Recorded { name: name.clone(), cause })?.rules;
            if rules.is_empty() && deny.len() + ask.len() > 0 {
                return Err(FollowError::Emptied(name));
            }
            sources.push(RuleSource { path: name.into(), rules });
        }
        for path in add {
            let source = RuleSource { path: name_of(path, places, scope).into(), ..RuleSource::read(path)? };
            if !sources.iter().any(|known| known.path == source.path) {
                sources.push(source);
            }
        }
        let wanted = merge(None, &sources, false).merged;
        let lists = Verdict::ALL.into_iter().zip([deny, ask, allow]);
        let owned = lists.flat_map(|(verdict, rules)| rules.into_iter().map(move |rule| (verdict, rule)));
        let (kept, mut stale): (_, Vec<_>) =
            owned.partition(|(verdict, rule)| wanted.get(*verdict).contains(rule));
        stale.retain(|(verdict, rule)| has(policy, scope, *verdict, rule));
        Ok(Self { scope, sources, kept, stale })
    }

    pub fn remove_stale<'a>(&'a self, plan: &mut Plan<'a>, places: &Places) -> Result<(), PlanError> {
        plan.edit(&places.file(self.scope), Some(self.scope), |text| {
            let remove =
                |text: String, (verdict, rule): &(_, _)| edit::remove_rules(&text, *verdict, &[rule]);
            self.stale.iter().try_fold(text.to_owned(), remove)
        })
    }

    /// Notes the sources, and their rules that `proposal` adds to `policy`.
    pub fn record(&self, plan: &mut Plan, policy: &Policy, proposal: &Proposal) -> Result<(), PlanError> {
        let added = proposal.rules().iter().filter(|ours| {
            matches!(ours.origin, Origin::Source(_)) && !has(policy, self.scope, ours.verdict, &ours.rule)
        });
        let kept = self.kept.iter().map(|(verdict, rule)| (*verdict, rule));
        let owned =
            std::collections::BTreeSet::from_iter(kept.chain(added.map(|ours| (ours.verdict, &ours.rule))));
        let mut record = json!({"files": Value::from_iter(self.sources.iter().map(|source| source.path.to_string_lossy()))});
        for verdict in Verdict::ALL {
            record[verdict.as_str()] =
                owned.iter().filter(|own| own.0 == verdict).map(|own| own.1.as_str()).collect();
        }
        let follows_any = !self.sources.is_empty();
        plan.edit(&policy.places().file(self.scope), Some(self.scope), move |text| -> Result<_, EditError> {
            if follows_any { edit::set_key(text, &[KEY], &record) } else { edit::remove_key(text, &[KEY]) }
        })
    }
}

fn has(policy: &Policy, scope: Scope, verdict: Verdict, text: &str) -> bool {
    let path = policy.places().file(scope);
    let rules = policy.files().iter().filter(|file| file.path() == Some(&path)).flat_map(|file| &file.rules);
    rules.into_iter().any(|rule| rule.verdict == verdict && rule.text == text)
}

/// A name that leads to the file on a teammate's machine too: from the project, else from `~`.
fn name_of(path: &Path, places: &Places, scope: Scope) -> String {
    let path = normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let real = || Some(platform::real_path(path.parent()?).ok()?.join(path.file_name()?));
    let path = real().unwrap_or_else(|| path.clone());
    let top = places.checkout().unwrap_or(&places.project);
    let folders =
        places.project.ancestors().take_while(|folder| scope != Scope::User && folder.starts_with(top));
    let from_project = folders
        .enumerate()
        .find_map(|(up, folder)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(folder).ok()?)));
    let from_home = || Some(Path::new("~").join(path.strip_prefix(&places.home).ok()?));
    from_project
        .or_else(from_home)
        .as_ref()
        .unwrap_or(&path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
