//! `sayso learn`.

use std::io::Write;

use sayso_builder::history::{Asking, Change, Counts, Learnt, Skipped, Suggestion, Tidying, tidy};
use sayso_builder::plan::Plan;
use sayso_policy::{Places, Scope, SettingsFile, secrets};
use serde::Serialize;

use super::history::{self, Replayed};
use super::{Outcome, rules::writable_scope};
use crate::output::count::counted;
use crate::output::learn::{Detail, clipped, extent, write_learnt, write_tidying};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: history::Args,
    /// Add the proposed rules without asking
    #[arg(long)]
    write: bool,
    /// Whose settings to change
    #[arg(long, default_value = "local", value_parser = writable_scope())]
    scope: Scope,
    /// Also replace one-off allow rules with general ones, and list those that were never used
    #[arg(long)]
    tidy: bool,
    /// Also remove the allow rules that were never used
    #[arg(long, requires = "tidy")]
    drop_unused: bool,
    /// Also add the suggested working directories
    #[arg(long)]
    add_directories: bool,
    /// Also add the rules that are marked for review
    #[arg(long)]
    include_review: bool,
    /// Print every row and example
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Answer<'a> {
    transcripts: usize,
    skipped: &'a Skipped,
    total: Counts,
    rules: &'a [Suggestion],
    directories: &'a [Suggestion],
    keeps_asking: &'a [Asking],
    #[serde(skip_serializing_if = "Option::is_none")]
    tidy: Option<&'a Tidying>,
    sandbox: serde_json::Value,
    written: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.history.replay(args.scope, |replayed| {
        let Replayed { session, history, learnt, .. } = &replayed;
        let tidying = args.tidy.then(|| args.tidying(&replayed));
        let changes = Change::all(learnt, tidying.as_ref());
        let chosen: Vec<Change> = changes.iter().copied().filter(|change| args.takes(change)).collect();
        let refused = sayso_builder::sandbox::Proposal::from_refusals(session.policy, history);
        let widen = || super::sandbox::write(&refused, args.include_review, session.policy);
        if args.format == Format::Json {
            let written = args.write && (write(session.places, args.scope, &chosen)? | widen()?);
            let Learnt { total, rules, directories, keeps_asking, .. } = learnt;
            let (transcripts, skipped, tidy) = (history.transcripts, &history.skipped, tidying.as_ref());
            let total = *total;
            output::print_json(&Answer {
                transcripts,
                skipped,
                total,
                rules,
                directories,
                keeps_asking,
                tidy,
                sandbox: output::sandbox::proposal_json(&refused),
                written,
            })?;
            return Ok(Outcome::Fine);
        }
        args.print(&replayed, tidying.as_ref())?;
        output::sandbox::write_proposal(
            &mut output::stdout(),
            &refused,
            args.include_review,
            session.places,
        )?;
        let widens = refused.settings.iter().any(|setting| args.include_review || !setting.review);
        if widens && (args.write || output::confirm("Add this to the sandbox?")) {
            widen()?;
        }
        if args.write {
            write(session.places, args.scope, &chosen)?;
        } else if output::can_ask() && !changes.is_empty() {
            write(session.places, args.scope, &args.ask(&changes, session.places))?;
            return Ok(Outcome::Fine);
        } else if !chosen.is_empty() {
            let file = session.places.shorten(&session.places.file(args.scope));
            output::remark(format_args!("Nothing was changed. --write puts this into {file}."));
        }
        let held_back = changes.iter().filter(|change| change.needs_review() && !args.takes(change)).count();
        if held_back > 0 {
            let rules = counted(held_back as u64, "rule");
            output::remark(format_args!(
                "--write leaves out {rules} for review, unless you add --include-review."
            ));
        }
        Ok(Outcome::Fine)
    })
}

impl Args {
    fn tidying(&self, Replayed { session, generaliser, history, learnt, .. }: &Replayed) -> Tidying {
        let path = session.places.file(self.scope);
        let file = session.policy.files().iter().find(|file| file.path() == Some(&path));
        let mut tidying =
            file.map(|file| tidy(session, generaliser, history, learnt, file)).unwrap_or_default();
        if self.scope == Scope::User && !self.history.all_projects && !tidying.unused.is_empty() {
            output::remark(
                "Other projects may use your own rules; with --all-projects the unused ones are listed.",
            );
            tidying.unused.clear();
        }
        tidying
    }

    /// What `--write` takes, and what starts out ticked.
    fn takes(&self, change: &Change) -> bool {
        match change {
            Change::Allow(_) | Change::Replace(_) => self.include_review || !change.needs_review(),
            Change::Directory(_) => self.add_directories,
            Change::Drop(_) => self.drop_unused,
        }
    }

    fn print(&self, replayed: &Replayed, tidying: Option<&Tidying>) -> std::io::Result<()> {
        let detail = if self.all {
            Detail { rows: usize::MAX, examples: 3 }
        } else {
            Detail { rows: 12, examples: 1 }
        };
        let mut out = output::stdout();
        if !replayed.history.entries.is_empty() {
            let extent = extent(&replayed.learnt, replayed.history.transcripts);
            writeln!(out, "{extent}, replayed {}.", replayed.conditions())?;
            write_learnt(&mut out, &replayed.learnt, detail)?;
        }
        tidying.map_or(Ok(()), |tidying| write_tidying(&mut out, tidying, detail))?;
        out.flush()
    }

    fn ask<'a>(&self, changes: &[Change<'a>], places: &Places) -> Vec<Change<'a>> {
        let question = format!("What shall go into {}?", places.shorten(&places.file(self.scope)));
        let ticked: Vec<usize> = (0..changes.len()).filter(|&at| self.takes(&changes[at])).collect();
        let answer = inquire::MultiSelect::new(&question, changes.iter().map(label).collect())
            .with_default(&ticked)
            .with_page_size(15)
            .with_help_message("space ticks, → all, ← none, enter writes, esc cancels")
            .with_formatter(&|picked| counted(picked.len() as u64, "change"))
            .raw_prompt();
        answer.unwrap_or_default().into_iter().map(|option| changes[option.index]).collect()
    }
}

fn label(change: &Change) -> String {
    let (verb, text, count) = match change {
        Change::Allow(rule) => {
            let refusals = rule.refusals().map(|ratio| format!(", {ratio}")).unwrap_or_default();
            ("allow", &rule.text, counted(rule.prompts, "prompt") + &refusals)
        }
        Change::Directory(folder) => ("work in", &folder.text, counted(folder.prompts, "prompt")),
        Change::Replace(heap) => ("allow", &heap.rule, format!("replaces {}", heap.replaces.len())),
        Change::Drop(rule) => ("drop", *rule, "never used".to_owned()),
    };
    format!(
        "{verb} {}  {count}{}",
        clipped(&secrets::mask(text)),
        if change.needs_review() { ", review" } else { "" }
    )
}

fn write(places: &Places, scope: Scope, changes: &[Change]) -> anyhow::Result<bool> {
    if changes.is_empty() {
        return Ok(false);
    }
    let path = places.file(scope);
    let mut plan = Plan::default();
    plan.edit(&path, Some(scope), |text| {
        Change::apply(changes, &SettingsFile::parse(scope, &path, text), places)
    })?;
    plan.keep_local_file_out_of_git(places)?;
    plan.apply()?;
    output::remark(format_args!(
        "Made {} in {}.",
        counted(changes.len() as u64, "change"),
        places.shorten(&path)
    ));
    Ok(true)
}
