//! What one audit looks at: a project's policy, or one file.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use sayso_audit::{Audit, Context, Finding, Half};
use sayso_policy::{Places, Policy, Scope, SettingsFile, normalize};

use crate::commands::sources::SourceArgs;

pub struct Subject {
    pub policy: Policy,
    /// The file whose findings are wanted, if not all.
    only: Option<PathBuf>,
    in_project: bool,
}

impl Subject {
    pub fn whole(policy: Policy) -> Self {
        Self { policy, only: None, in_project: true }
    }

    /// A project's file is read with the others that apply there; any other file stands alone.
    pub fn named(path: &Path, sources: &SourceArgs, here: &Places) -> anyhow::Result<Self> {
        let name = || path.display().to_string();
        ensure!(std::fs::metadata(path).with_context(name)?.is_file(), "{}: not a settings file", name());
        let path = normalize(&std::path::absolute(path)?);
        let scope = here.scope_by_name(&path);
        let project = path.parent().filter(|folder| folder.ends_with(".claude")).and_then(Path::parent);
        let Some(project) = project.filter(|_| matches!(scope, Some(Scope::Project | Scope::Local))) else {
            let file = SettingsFile::load(scope.unwrap_or(Scope::Project), &path).with_context(name)?;
            return Ok(Self {
                policy: Policy::from_files(here, [file]),
                only: Some(path),
                in_project: false,
            });
        };
        let sources = SourceArgs { project: Some(project.to_owned()), ..sources.clone() }.sources()?;
        let path = sources.places.project.join(path.strip_prefix(project)?);
        let file = SettingsFile::load(scope.unwrap_or(Scope::Project), &path).with_context(name)?;
        Ok(Self { policy: Policy::load(&sources).with_file(file), only: Some(path), in_project: true })
    }

    pub fn files(&self) -> impl Iterator<Item = &SettingsFile> {
        self.policy.files().iter().filter(|file| self.is_about(file.path()))
    }

    pub fn findings(&self, context: &Context, half: Option<Half>) -> Vec<Finding> {
        self.findings_in(&self.policy, context, half)
    }

    /// As if the subject's policy were `policy`.
    pub fn findings_in(&self, policy: &Policy, context: &Context, half: Option<Half>) -> Vec<Finding> {
        let audit = Audit::new(policy, context);
        let mut findings = if self.in_project { audit.in_project() } else { audit }.findings(half);
        findings.retain(|finding| self.is_about(finding.file.as_deref()));
        findings
    }

    fn is_about(&self, path: Option<&Path>) -> bool {
        self.only.is_none() || self.only.as_deref() == path
    }
}
