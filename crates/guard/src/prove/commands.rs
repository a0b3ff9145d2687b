//! On what grounds each command may run.

use std::path::Path;

use sayso_programs::{Class, CodeSource, Effect, Language};
use sayso_rules::{Rule, Verdict, stars_match};
use sayso_shell::{Arg, Shape};

use super::Ground;
use crate::Context;
use crate::search::{Analysis, Run, Site};
use crate::search::{is_harmless_setting, spell};

const FOLDER_OPTIONS: [&str; 5] = ["-C", "--cwd", "--dir", "--directory", "--prefix"];

/// Whether the run itself changes nothing and shows no secret. What it starts is a run of its own.
pub fn only_reads(run: &Run) -> bool {
    let is_followed = |effect: &Effect| match effect {
        Effect::Path { .. } | Effect::MaybePath(_) => true,
        Effect::Runs(inner) => inner.transparent && !inner.elsewhere,
        Effect::Code(code) => {
            code.language == Language::Shell
                && !code.elsewhere
                && matches!(code.source, CodeSource::Inline(_))
        }
        Effect::Task { .. } => false,
    };
    let invocation = &run.invocation;
    invocation.understood
        && invocation.class == Class::Reads
        && !runs_script(run)
        && invocation.effects.iter().all(is_followed)
}

fn runs_script(run: &Run) -> bool {
    run.builtin && matches!(run.invocation.program.as_str(), "source" | ".")
}

/// The allow rule in force that covers the run's words, if there is one.
pub fn allowing_rule<'a>(context: &Context<'a>, run: &Run) -> Option<&'a Rule> {
    let steering = steering_settings(run);
    let assignments: String =
        steering.map(|(name, value)| format!("{name}={} ", spell(std::slice::from_ref(value)))).collect();
    let rule = rule_for(context, &format!("{assignments}{}", run.text()));
    // Only a rule that spells the assignments out covers them.
    let names_them = |rule: &&Rule| assignments.is_empty() || rule.text.contains(&format!("({assignments}"));
    rule.or_else(|| rule_for(context, &format!("{assignments}{}", spell(&without_harmless_options(run)?))))
        .filter(names_them)
}

/// The variables set for this run that may change what it does.
fn steering_settings(run: &Run) -> impl Iterator<Item = &(String, Arg)> {
    let is_in_project = |folders: &str| {
        folders.split(':').all(|folder| !folder.starts_with(['/', '~']) && !folder.contains(".."))
    };
    run.environment.iter().filter(move |(name, value)| match name.as_str() {
        "IFS" if run.builtin => run.invocation.program != "read",
        // A build runs the project's own code anyway.
        "PYTHONPATH" if run.invocation.class == Class::Builds => !value.literal().is_some_and(is_in_project),
        _ => !is_harmless_setting(name, value),
    })
}

fn rule_for<'a>(context: &Context<'a>, text: &str) -> Option<&'a Rule> {
    let rules = context.rules;
    let rule = rules
        .command(Verdict::Allow, text)
        .next()
        .or_else(|| rules.whole_tool(Verdict::Allow, "Bash").next());
    rule.filter(|_| !context.config.doubts_allow_rules)
        .or_else(|| super::tools::allowing_regex(context, "Bash", &[text.into()]))
}

/// `git -C src --no-pager add .` as `git add .`, since the folder is judged apart.
pub fn without_harmless_options(run: &Run) -> Option<Vec<Arg>> {
    // The same task of another package is what `cd` into that package would run.
    let is_package_task = matches!(run.invocation.program.as_str(), "npm" | "pnpm" | "bun")
        && run.invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. }));
    let leaves = |word: &Arg| {
        word.literal()
            .is_none_or(|text| text.contains("..") || text.contains("=/") || text.starts_with(['/', '{']))
    };
    let is_package_task = is_package_task && !run.argv.iter().any(leaves);
    let picks_packages = |option: &Arg, names: &[&str]| {
        is_package_task
            && option.literal().is_some_and(|option| names.iter().any(|name| stars_match(name, option)))
    };
    let mut rest = &run.argv[1..];
    loop {
        rest = match rest {
            [option, after @ ..] if option.literal() == Some("--no-pager") => after,
            [option, folder, after @ ..]
                if FOLDER_OPTIONS.contains(&option.prefix())
                    && run.invocation.directory.as_ref() == Some(folder) =>
            {
                after
            }
            [option, _, after @ ..] if picks_packages(option, &["--filter", "-F", "--workspace"]) => after,
            [option, after @ ..]
                if picks_packages(
                    option,
                    &["--filter=*", "--workspace=*", "--recursive", "-r", "--workspaces"],
                ) =>
            {
                after
            }
            _ => return (rest.len() + 1 < run.argv.len()).then(|| [&run.argv[..1], rest].concat()),
        };
    }
}

pub(super) fn ground<'a>(
    context: &Context<'a>,
    analysis: &Analysis,
    grounds: &[Ground<'a>],
    run: &Run,
) -> Result<Ground<'a>, String> {
    let invocation = &run.invocation;
    let steering = steering_settings(run).next();
    match run.site {
        Site::Script | Site::ScriptBranch => return Ok(Ground::Inherent),
        Site::Call if run.builtin && steering.is_none() && !runs_script(run) => return Ok(Ground::Inherent),
        Site::Call | Site::Elsewhere => {}
    }
    let folder = run.folder.as_deref().filter(|folder| context.is_in_working_directory(folder));
    let folder = folder.ok_or("it runs outside the working directories")?;
    if invocation.program == "git" && is_in_foreign_repository(context, folder) {
        return Err("it runs in another repository, whose configuration can start programs".into());
    }
    check_unknown_words(run)?;
    let moves = run.argv.iter().filter(|word| {
        ["-C", "--chdir", "--cwd", "--dir", "--prefix"].iter().any(|option| word.prefix().starts_with(option))
    });
    let starts_inner = |effect: &Effect| matches!(effect, Effect::Runs(inner) if inner.directory.is_some());
    if (invocation.directory.is_some() || invocation.effects.iter().any(starts_inner))
        && invocation.program != "git"
        && moves.count() > 1
    {
        return Err("programs differ on what several folders come to".into());
    }
    let inherited = || {
        let parent = run.parent?;
        let Ground::Rule(rule) = grounds[parent] else { return None };
        covers_inner(context, rule, &analysis.runs[parent], run).then_some(rule)
    };
    let is_plain = steering.is_none() && run.site == Site::Call;
    if is_plain && only_reads(run) && !invocation.runs_more() {
        return Ok(Ground::Reads);
    }
    match allowing_rule(context, run).filter(|_| run.site == Site::Call).or_else(inherited) {
        Some(_) if invocation.prints_secrets => Err("it may print a secret".into()),
        Some(rule) => Ok(Ground::Rule(rule)),
        None if is_plain && only_reads(run) => Ok(Ground::Inherent),
        None if is_plain && invocation.understood && invocation.only_files && !invocation.runs_more() => {
            Ok(Ground::Files)
        }
        None => Err(steering
            .map_or_else(|| "no rule allows it".into(), |(name, _)| format!("{name} can change what runs"))),
    }
}

/// Whether a rule for a runner is also about what that runs: it spells the command out, or running is all the runner is for.
fn covers_inner(context: &Context, rule: &Rule, outer: &Run, inner: &Run) -> bool {
    let name = &inner.argv[0];
    let Some(position) =
        outer.argv.iter().skip(1).position(|word| word.prefix().split(['@', ' ']).next() == name.literal())
    else {
        return false;
    };
    let mut changed = outer.argv.clone();
    changed[position + 1] = "other".into();
    let matches = |words: &[Arg]| rule_for(context, &spell(words)).is_some_and(|found| found.id == rule.id);
    let is_spelled_out = rule.text.contains(name.prefix()) && matches(&outer.argv) && !matches(&changed);
    let is_tail =
        outer.argv.ends_with(&inner.argv[1..]) && position + 1 + inner.argv.len() == outer.argv.len();
    let is_option_value = outer.invocation.options.iter().any(|option| option.value.as_ref() == Some(name));
    is_spelled_out || (!inner.transparent && is_tail && !is_option_value)
}

fn check_unknown_words(run: &Run) -> Result<(), &'static str> {
    let invocation = &run.invocation;
    for arg in &run.argv {
        let Arg::Unknown(word) = arg else { continue };
        let is_value =
            !word.splits && invocation.options.iter().any(|option| option.value.as_ref() == Some(arg));
        if word.shape == Shape::Text && (invocation.remote || invocation.class == Class::Fetches) {
            return Err("it sends text that can't be read");
        }
        if !invocation.understood
            && (word.prefix.starts_with('-') || (word.shape == Shape::Text && !is_value))
        {
            return Err("a word that can't be read could be an option or a path");
        }
    }
    let is_unknown_task = |effect: &Effect| matches!(effect, Effect::Task { name: Arg::Unknown(_), .. });
    if invocation.effects.iter().any(is_unknown_task) { Err("its task is not known") } else { Ok(()) }
}

/// Whether git would find another repository from `folder` than from where the shell stands.
fn is_in_foreign_repository(context: &Context, folder: &Path) -> bool {
    let is_own =
        |folder: &Path| context.cwd.starts_with(folder) || context.folders.iter().any(|root| root == folder);
    let has = |folder: &Path, name| context.disk.kind(&folder.join(name)).is_some();
    let found = folder.ancestors().find(|folder| has(folder, ".git") || has(folder, "HEAD"));
    found.is_some_and(|top| !is_own(top) || !has(top, ".git"))
}
