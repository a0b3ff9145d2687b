//! The answer to `PostToolUse` for an edit of a settings file: its problems go back to Claude.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use sayso_audit::{Audit, Context, Finding, Severity};
use sayso_policy::{Policy, Scope, SettingsFile, Sources, normalize};
use serde_json::json;

use super::Event;
use crate::commands::Outcome;
use crate::output::{self, Inert, findings};

const MOST_SHOWN: usize = 10;

/// `None` for any other call. Exit status 2 shows Claude the problems; 1 tells the user that nothing was checked.
pub fn answer(event: &Event) -> Option<Outcome> {
    let call = &event.parts.first()?.call;
    matches!(call.tool.as_str(), "Edit" | "Write" | "MultiEdit").then_some(())?;
    let path = Path::new(call.field("file_path")?);
    path.extension().filter(|&extension| extension == "json")?;
    validate(event, path).unwrap_or_else(|error| {
        output::error(format_args!("sayso can't check the edit: {error:#}"));
        Some(Outcome::Findings)
    })
}

fn validate(event: &Event, path: &Path) -> anyhow::Result<Option<Outcome>> {
    let places = super::places(event)?;
    let path = normalize(&event.cwd.as_deref().unwrap_or(&places.project).join(path));
    let real = path.canonicalize().ok();
    // A settings file may be a link into a folder of dotfiles, and be edited there.
    let own = [Scope::Project, Scope::Local, Scope::User].map(|scope| places.file(scope));
    let known: Option<PathBuf> =
        own.into_iter().find(|own| real.is_some() && own.canonicalize().ok() == real);
    let others = if known.is_some() {
        Policy::load(&Sources::trusted(&places))
    } else {
        Policy::from_files(&places, [])
    };
    let path = known.unwrap_or(path);
    let Some(scope) = places.scope_by_name(&path) else { return Ok(None) };
    let file =
        SettingsFile::load(scope, &path).with_context(|| format!("{} is not there", path.display()))?;
    if let Some(flaw) = file.flaw.as_ref().filter(|flaw| flaw.line == 0) {
        bail!("{}: {}", path.display(), flaw.cause);
    }

    // This is the guard running, whatever the edit has done to its entry.
    let context = Context { guarded_elsewhere: true, ..Context::default() };
    let mut found = Audit::new(&others.with_file(file), &context).findings(None);
    found.retain(|finding| {
        finding.file.as_ref() == Some(&path) && finding.accepted.is_none() && finding.severity > Severity::Low
    });
    let list = |found: &[Finding]| {
        let line = |finding: &Finding| {
            let rule = finding.rule.as_ref().map(|rule| format!("{rule}: ")).unwrap_or_default();
            let text =
                format!("{}: {rule}{} {}", findings::place(finding, &places), finding.message, finding.fix);
            format!("{} [{}]", Inert(text), finding.id())
        };
        let more = (found.len() > MOST_SHOWN).then(|| "`sayso check` shows the rest.".to_owned());
        found.iter().take(MOST_SHOWN).map(line).chain(more).collect::<Vec<_>>().join("\n")
    };
    let (problems, warnings): (Vec<_>, Vec<_>) = found.into_iter().partition(Finding::loses_protection);
    Ok(Some(if !problems.is_empty() {
        output::remark(format_args!(
            "sayso: the edited settings do not work as written.\n{}",
            list(&problems)
        ));
        Outcome::Status(2)
    } else if !warnings.is_empty() {
        let context = format!("sayso has warnings about the edited settings:\n{}", list(&warnings));
        super::reply(
            &json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": context}}),
        )
    } else {
        Outcome::Fine
    }))
}
