//! What `sayso init` shows.

use std::collections::HashSet;
use std::io::{self, Write};

use sayso_audit::Finding;
use sayso_builder::Proposed;
use sayso_builder::plan::Plan;
use sayso_builder::project::{Change, Effects, Findings, Tally};
use sayso_policy::{Policy, Scope, Verdict};
use serde_json::{Value, json};

use super::count::{Grouped, counted};
use super::{BOLD, DIM, Inert, YELLOW, clip, verdict_style};

/// Longer texts push the rest of their own line out instead of widening every line.
const WIDEST_COLUMN: usize = 44;
const LONGEST_REASON: usize = 50;
const BRIEF_LIST: usize = 5;

pub struct Report<'a> {
    pub found: &'a Findings,
    pub before: &'a Policy,
    pub after: &'a Policy,
    pub plan: &'a Plan<'a>,
    pub effects: Effects,
    /// On the user's own rules.
    pub broad: Vec<Finding>,
    /// With whether its entries for review are taken.
    pub sandbox: Option<(&'a sayso_builder::sandbox::Proposal<'a>, bool)>,
}

impl Report<'_> {
    pub fn print(&self, verbose: bool) -> io::Result<()> {
        let mut out = super::stdout();
        let has_changes = self.plan.changes().next().is_some();
        for scope in [Scope::Project, Scope::Local, Scope::User] {
            self.rules(&mut out, scope, verbose)?;
        }
        let stale = self
            .found
            .stale
            .iter()
            .map(|(verdict, rule)| (&**rule, format!("no longer {verdict} in your source")));
        list(&mut out, "Taken out", stale.collect(), usize::MAX)?;
        let places = self.after.places();
        if let Some((proposal, with_review)) = self.sandbox {
            super::sandbox::write_proposal(&mut out, proposal, with_review, places)?;
        }
        if !self.before.is_guarded()
            && let Some(guard) = self.after.guard_installations().first()
        {
            let file = guard.file.source.locate(places, 0);
            writeln!(out, "{BOLD}{}{BOLD:#}\n  + hook   {} hook\n", Inert(file), Inert(&guard.program))?;
        }
        for file in self.plan.changes().filter(|file| file.scope.is_none()) {
            let (name, lines) =
                (places.shorten(&file.path), file.new.lines().count() - file.old.lines().count());
            writeln!(out, "{BOLD}{}{BOLD:#}: {}\n", Inert(name), counted(lines as u64, "new line"))?;
        }
        for file in self.plan.changes().filter(|_| verbose) {
            super::write_diff(&mut out, places.shorten(&file.path), &file.old, &file.new)?;
            writeln!(out)?;
        }
        let most = if verbose { usize::MAX } else { BRIEF_LIST };
        let held_back = self.found.held_back.rules().iter().filter(|rule| rule.verdict == Verdict::Allow);
        let held_back = held_back
            .map(|rule| (&*rule.rule, format!("{}: {}", rule.origin, shortened(&rule.reason, verbose))));
        let title = "For review, so not written. Tick them in `sayso learn`, or add --include-review";
        list(&mut out, title, held_back.collect(), most)?;
        if has_changes || verbose {
            let undecided =
                self.found.undecided.iter().map(|task| (&*task.command, shortened(&task.why, verbose)));
            list(&mut out, "No rule, so these still prompt", undecided.collect(), most)?;
        }
        if has_changes || verbose {
            let safeguarded = self
                .found
                .safeguarded
                .rules()
                .iter()
                .filter_map(|left| Some((&*left.rule, left.safeguard?.to_string())));
            let title = "No ask rule, since the guard's safeguards stop these when they can't be undone";
            list(&mut out, title, safeguarded.collect(), most)?;
        }
        let left_out = self.found.left_out.iter().filter(|rule| has_changes || verbose || !rule.is_surplus);
        list(&mut out, "Left out", left_out.map(|rule| (&*rule.rule, rule.why.clone())).collect(), most)?;
        let broad =
            self.broad.iter().map(|finding| (finding.rule.as_deref().unwrap_or(""), finding.message.clone()));
        list(&mut out, "Rules of yours to look at with `sayso check`; they stay", broad.collect(), most)?;
        if has_changes {
            self.effects(&mut out)?;
        }
        out.flush()
    }

    fn is_new(&self) -> impl Fn(&Proposed) -> bool {
        let present: HashSet<_> =
            self.before.all_rules().map(|rule| (rule.source.scope, rule.verdict, &rule.text)).collect();
        move |ours| !present.contains(&(ours.scope, ours.verdict, &ours.rule))
    }

    /// The change to one settings file, a rule a line.
    fn rules(&self, out: &mut impl Write, scope: Scope, verbose: bool) -> io::Result<()> {
        let is_new = self.is_new();
        let mut rules: Vec<&Proposed> =
            self.found.proposal.rules().iter().filter(|ours| ours.scope == scope && is_new(ours)).collect();
        if rules.is_empty() {
            return Ok(());
        }
        rules.sort_by_key(|ours| std::cmp::Reverse(ours.verdict));
        let places = self.after.places();
        let kept = match self.before.all_rules().filter(|rule| rule.source.scope == scope).count() {
            0 => String::new(),
            kept => format!(", beside the {} there", Grouped(kept as u64)),
        };
        let name = places.shorten(&places.file(scope));
        writeln!(out, "{BOLD}{}{BOLD:#}: {}{kept}", Inert(name), counted(rules.len() as u64, "new rule"))?;
        let width = column(rules.iter().map(|ours| ours.rule.as_str()));
        for ours in rules {
            let (style, verdict) = (verdict_style(ours.verdict), ours.verdict.as_str());
            write!(
                out,
                "  {style}+ {verdict:<5}{style:#}  {:<width$}  {DIM}{}",
                Inert(&ours.rule),
                Inert(&ours.origin)
            )?;
            if !ours.reason.is_empty() {
                write!(out, ": {}", shortened(&ours.reason, verbose))?;
            }
            writeln!(
                out,
                "{DIM:#}{}",
                if ours.review { format!(" {YELLOW}(review){YELLOW:#}") } else { String::new() }
            )?;
        }
        writeln!(out)
    }

    fn effects(&self, out: &mut impl Write) -> io::Result<()> {
        let Effects { commands, history, own_mode, in_own_mode } = &self.effects;
        let heading = |out: &mut dyn Write, title: &str| {
            writeln!(out, "{BOLD}{title:<42} {:>7} {:>7}{BOLD:#}", "before", "after")
        };
        let row = |out: &mut dyn Write, label: &str, change: &Change, count: fn(Tally) -> u64| {
            writeln!(
                out,
                "  {label:<40} {:>7} {:>7}",
                Grouped(count(change.before)),
                Grouped(count(change.after))
            )
        };
        if commands.after.total() + history.after.total() > 0 {
            heading(out, "Prompts in default mode")?;
        }
        for (change, noun, which) in
            [(commands, "project command", " with a rule"), (history, "past call", "")]
        {
            if change.after.total() > 0 {
                row(out, &(counted(change.after.total(), noun) + which), change, |tally| {
                    tally.asked + tally.denied
                })?;
            }
        }
        heading(
            out,
            &format!(
                "\n{:<42}",
                format!("{} in {own_mode} mode", counted(in_own_mode.after.total(), "test call"))
            ),
        )?;
        row(out, "run at once", in_own_mode, |tally| tally.run)?;
        if in_own_mode.before.classified + in_own_mode.after.classified > 0 {
            row(out, "left to the classifier", in_own_mode, |tally| tally.classified)?;
        }
        row(out, "ask you", in_own_mode, |tally| tally.asked)?;
        row(out, "denied", in_own_mode, |tally| tally.denied)?;
        writeln!(out)
    }

    pub fn json(&self, written: bool) -> Value {
        let is_new = self.is_new();
        let rule = |ours: &Proposed| {
            json!({
                "list": ours.verdict, "rule": ours.rule, "scope": ours.scope, "origin": ours.origin.to_string(),
                "reason": ours.reason, "review": ours.review, "new": is_new(ours),
            })
        };
        let safeguarded =
            |left: &Proposed| json!({"rule": left.rule, "safeguard": left.safeguard.map(|one| one.as_str())});
        let rules = self.found.proposal.rules();
        let in_order = Verdict::ALL
            .into_iter()
            .flat_map(|verdict| rules.iter().filter(move |ours| ours.verdict == verdict));
        let broad = self
            .broad
            .iter()
            .map(|finding| json!({"rule": finding.rule, "check": finding.id(), "message": finding.message}));
        json!({
            "rules": in_order.map(rule).collect::<Vec<_>>(),
            "for_review": self.found.held_back.rules().iter().map(rule).collect::<Vec<_>>(),
            "undecided": self.found.undecided,
            "removed": Value::from_iter(self.found.stale.iter().map(|(list, rule)| json!({"list": list, "rule": rule}))),
            "left_out": self.found.left_out,
            "safeguarded": self.found.safeguarded.rules().iter().map(safeguarded).collect::<Vec<_>>(),
            "broad": broad.collect::<Vec<_>>(),
            "sandbox": self.sandbox.map(|(proposal, _)| super::sandbox::proposal_json(proposal)),
            "effects": self.effects,
            "files": self.plan.changes().map(|file| file.path.to_string_lossy()).collect::<Vec<_>>(),
            "written": written,
        })
    }
}

pub(super) fn column<'t>(texts: impl Iterator<Item = &'t str>) -> usize {
    texts.map(|text| text.chars().count()).filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
}

fn shortened(text: &str, in_full: bool) -> String {
    clip(text, if in_full { usize::MAX } else { LONGEST_REASON })
}

fn list(out: &mut impl Write, title: &str, rows: Vec<(&str, String)>, most: usize) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let (shown, more) = rows.split_at(if rows.len() - 1 > most { most } else { rows.len() });
    let width = column(shown.iter().map(|row| row.0));
    writeln!(out, "{BOLD}{title}{BOLD:#}")?;
    for (name, why) in shown {
        writeln!(out, "  {:<width$}  {DIM}{}{DIM:#}", Inert(name), Inert(why))?;
    }
    if !more.is_empty() {
        writeln!(out, "  and {} more (--verbose)", more.len())?;
    }
    writeln!(out)
}
