//! The guard's log as a timeline.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use sayso_policy::{Places, Verdict};

use super::count::{Grouped, counted};
use super::{BOLD, DIM, Inert, clip, verdict_style};
use crate::log::Entry;

const WIDEST_CALL: usize = 140;
const SHOWN_ID: usize = 8;

/// Writes entries, with a heading wherever the project, the conversation or the day changes.
pub struct Timeline<'a> {
    places: &'a Places,
    zone: TimeZone,
    project: Option<PathBuf>,
    heading: Option<(String, Date)>,
}

impl<'a> Timeline<'a> {
    pub fn new(places: &'a Places) -> Self {
        Self { places, zone: TimeZone::system(), project: None, heading: None }
    }

    /// By project and conversation, with the latest last. The entries come in the order of their times.
    pub fn write_grouped(&mut self, out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
        let projects: HashMap<_, _> = entries.iter().map(Entry::project).zip(0_usize..).collect();
        let talks: HashMap<_, _> =
            entries.iter().map(|entry| (&entry.agent, &entry.conversation)).zip(0_usize..).collect();
        let mut grouped: Vec<&Entry> = entries.iter().collect();
        grouped.sort_by_cached_key(|entry| {
            (projects[entry.project()], talks[&(&entry.agent, &entry.conversation)])
        });
        grouped.iter().try_for_each(|entry| self.write(out, entry))?;
        if entries.is_empty() {
            return Ok(());
        }
        let count =
            |verdict| Grouped(entries.iter().filter(|entry| entry.answer == Some(verdict)).count() as u64);
        let [denied, asked, allowed] = Verdict::ALL.map(count);
        let left = Grouped(entries.len() as u64 - denied.0 - asked.0 - allowed.0);
        let calls = counted(entries.len() as u64, "call");
        writeln!(
            out,
            "\n{calls}: {denied} denied, {asked} asked about, {allowed} allowed, {left} left to the agent (-)."
        )?;
        match entries.iter().rev().find_map(|entry| entry.number) {
            Some(number) => writeln!(out, "`sayso why {number}` explains a stop, and how to end it."),
            None => Ok(()),
        }
    }

    pub fn write(&mut self, out: &mut impl Write, entry: &Entry) -> io::Result<()> {
        let time = entry.time.to_zoned_datetime(self.zone.clone());
        if self.project.as_deref() != Some(entry.project()) {
            let gap = if self.project.replace(entry.project().into()).is_some() { "\n" } else { "" };
            writeln!(out, "{gap}{BOLD}{}{BOLD:#}", Inert(folder(self.places, entry.project())))?;
            self.heading = None;
        }
        let heading = (format!("{} {:?}", entry.agent, entry.conversation), time.date());
        if self.heading.as_ref() != Some(&heading) {
            writeln!(out, "  {}, {}", time.date(), Inert(speaker(entry)))?;
            self.heading = Some(heading);
        }
        let (style, answer) = match entry.answer {
            Some(verdict) => (verdict_style(verdict), verdict.as_str()),
            None => (DIM, "-"),
        };
        let number = entry.number.map(|number| format!("#{number}  ")).unwrap_or_default();
        let (clock, call) = (time.strftime("%H:%M:%S"), clip(&entry.call, WIDEST_CALL));
        writeln!(out, "    {DIM}{clock}{DIM:#}  {style}{answer:5}{style:#}  {call}")?;
        if entry.is_stop() || entry.paused {
            let observed = if entry.observed { " (only observed)" } else { "" };
            writeln!(out, "{:21}{BOLD}{number}{BOLD:#}{}{observed}", "", Inert(grounds(entry)))?;
        }
        Ok(())
    }
}

/// `claude, conversation 1f0c9a2e`.
pub fn speaker(entry: &Entry) -> String {
    match &entry.conversation {
        Some(id) => format!("{}, conversation {}", entry.agent, &id[..id.floor_char_boundary(SHOWN_ID)]),
        None => entry.agent.clone(),
    }
}

/// The reason, and the rule if there is one.
pub fn grounds(entry: &Entry) -> String {
    let reason = entry.reason.replace(&format!(" {}/", entry.project().display()), " ");
    let Some(rule) = &entry.rule else { return reason };
    let reason = reason.trim_end_matches("a rule matches").trim_end_matches(": ");
    let joint = if reason.is_empty() { "" } else { "; " };
    format!("{reason}{joint}rule {rule}, {}", entry.source.as_deref().unwrap_or_default())
}

/// A project's folder, from `~`.
pub fn folder(places: &Places, folder: &Path) -> String {
    match folder.strip_prefix(&places.home) {
        Ok(rest) if rest.as_os_str().is_empty() => "~".into(),
        Ok(rest) => Path::new("~").join(rest).display().to_string(),
        Err(_) => folder.display().to_string(),
    }
}

/// To follow the name of a project, or `sayso:`.
pub fn pause(until: Timestamp) -> String {
    format!(
        "the guard's asks and safeguards are paused until {}. Deny rules and managed settings still hold. `sayso resume` ends the pause.",
        super::profile::moment(until)
    )
}
