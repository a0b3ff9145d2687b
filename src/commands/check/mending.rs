//! `--fix` and `--accept`: the two ways in which `check` changes a file.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context as _, ensure};
use sayso_audit::{Context, Finding, Half};
use sayso_policy::{Scope, SettingsFile, edit, secrets};

use super::Args;
use super::subject::Subject;
use crate::output::{self, findings::Format};

/// Whether every file that has something to mend could be changed. Managed files only if they are named.
pub fn fix(subject: &mut Subject, args: &Args, context: &Context, half: Option<Half>) -> io::Result<bool> {
    let is_ours = |file: &&SettingsFile| file.scope() != Scope::Managed || !args.files.is_empty();
    let files: Vec<SettingsFile> = subject.files().filter(is_ours).cloned().collect();
    let mut all_done = true;
    for file in files {
        if let Err(error) = fix_file(subject, file, args, context, half) {
            output::error(format_args!("{error:#}"));
            all_done = false;
        }
    }
    Ok(all_done)
}

fn fix_file(
    subject: &mut Subject,
    mut file: SettingsFile,
    args: &Args,
    context: &Context,
    half: Option<Half>,
) -> anyhow::Result<()> {
    let Some(path) = file.path().map(Path::to_owned) else { return Ok(()) };
    let name = subject.policy.places().shorten(&path);
    let may_ask = !args.widen && output::can_ask();
    for may_widen in [args.widen].into_iter().chain(may_ask.then_some(true)) {
        let audit = |policy: &_| subject.findings_in(policy, context, half);
        let text = sayso_audit::fix(&subject.policy, &file, may_widen, audit)
            .with_context(|| format!("can't mend {name}"))?;
        if text == file.text {
            continue;
        }
        let mut out: Box<dyn Write> = if args.format == Format::Text {
            Box::new(output::stdout())
        } else {
            Box::new(anstream::stderr())
        };
        output::write_diff(&mut out, &name, &secrets::mask(&file.text), &secrets::mask(&text))?;
        writeln!(out)?;
        out.flush()?;
        if may_widen == args.widen || output::confirm("These changes allow more than before. Make them too?")
        {
            let before = subject.policy.clone();
            file = replace(subject, &file, text)?;
            super::test_file::drop_tests_of_removed_rules(&before, &subject.policy)?;
        }
    }
    Ok(())
}

pub fn accept(
    subjects: &mut [Subject],
    id: &str,
    rule: Option<&str>,
    reason: &str,
    context: &Context,
) -> anyhow::Result<()> {
    let is_meant = |finding: &Finding| {
        finding.id() == id
            && finding.accepted.is_none()
            && rule.is_none_or(|rule| finding.rule.as_deref() == Some(&secrets::mask(rule)))
    };
    let mut count = 0;
    for subject in subjects {
        let findings = subject.findings(context, None);
        for file in subject.files().cloned().collect::<Vec<_>>() {
            let meant: Vec<&Finding> = findings
                .iter()
                .filter(|finding| is_meant(finding) && finding.file.as_deref() == file.path())
                .collect();
            if !meant.is_empty() {
                ensure!(!file.is_dropped(), "{}: mend the file first; Claude Code drops it", file.source);
                let text = sayso_audit::accept(&file.text, &meant, reason)
                    .with_context(|| file.source.to_string())?;
                replace(subject, &file, text)?;
                output::remark(format_args!(
                    "accepted {} in {}",
                    meant.len(),
                    file.source.locate(subject.policy.places(), 0)
                ));
                count += meant.len();
            }
        }
    }
    ensure!(
        count > 0,
        "no settings file has an open `{id}` finding{}",
        rule.map(|rule| format!(" about {rule}")).unwrap_or_default()
    );
    Ok(())
}

fn replace(subject: &mut Subject, file: &SettingsFile, text: String) -> anyhow::Result<SettingsFile> {
    let path = file.path().context("settings on the command line can't be changed")?;
    edit::update(path, |old| {
        ensure!(old == file.text, "{} has changed meanwhile; run the command again", path.display());
        Ok(text.clone())
    })?;
    let file = SettingsFile::parse(file.scope(), path, text);
    subject.policy = subject.policy.with_file(file.clone());
    Ok(file)
}
