//! `sayso log`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use sayso_engine::guard::{self, config_edit};
use sayso_policy::Places;
use serde_json::json;

use super::Outcome;
use crate::log::{self, Entry, Log, Tail};
use crate::output::count::counted;
use crate::output::log::Timeline;
use crate::output::{self, Format};

const POLL: Duration = Duration::from_millis(200);
const USUAL_SPAN: SignedDuration = SignedDuration::from_hours(24);

#[derive(clap::Args)]
pub struct Args {
    /// Only calls since a date (2026-03-01) or within a span (12h, 7d) [default: 24h]
    #[arg(long, value_name = "WHEN", value_parser = super::history::parse_since)]
    since: Option<Timestamp>,
    /// Only the calls that the guard denied or asked about
    #[arg(long)]
    stopped: bool,
    /// Go on showing calls as they are made; as JSON, one object a line
    #[arg(short, long)]
    follow: bool,
    /// Only the calls made in this folder or below it [default: every project]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Only this agent's calls
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Show the whole of a file that `--log` wrote instead
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    upkeep: Upkeep,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with_all = ["since", "stopped", "follow", "project", "agent", "from"])]
struct Upkeep {
    /// Keep no log from now on
    #[arg(long)]
    off: bool,
    /// Keep the log again
    #[arg(long)]
    on: bool,
    /// Delete what has been logged
    #[arg(long)]
    clear: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.project.as_deref())?;
    match args.upkeep {
        Upkeep { clear: true, .. } => clear(&places, args.format)?,
        Upkeep { on, off, .. } if on || off => switch(&places, on, args.format)?,
        _ => show(&args, &places)?,
    }
    Ok(Outcome::Fine)
}

fn show(args: &Args, places: &Places) -> anyhow::Result<()> {
    let Log { mut entries, tail } = Log::read(places, args.from.as_deref())?;
    let is_wanted = |entry: &Entry| {
        (!args.stopped || entry.is_stop())
            && args.agent.as_ref().is_none_or(|agent| *agent == entry.agent)
            && (args.project.is_none() || entry.project().starts_with(&places.project))
    };
    entries.retain(is_wanted);
    let usual = Timestamp::now().checked_sub(USUAL_SPAN).ok().filter(|_| args.from.is_none());
    let (since, all) = (args.since.or(usual), entries.len());
    entries.retain(|entry| since.is_none_or(|since| entry.time >= since));
    entries.sort_by_key(|entry| entry.time);

    if args.from.is_none() && !guard::load_config(places).map_or(true, |config| config.logs) {
        output::remark("The log is off; `sayso log --on` starts it again.");
    }
    if args.follow {
        return follow(args.format, places, entries, tail, is_wanted);
    }
    if args.format == Format::Json {
        output::print_json(&entries)?;
    } else {
        let mut out = output::stdout();
        Timeline::new(places).write_grouped(&mut out, &entries)?;
        out.flush()?;
    }
    match (all - entries.len(), all) {
        (_, 0) if args.stopped => output::remark("The log has no such stops."),
        (_, 0) => output::remark("The log has no such calls. `sayso doctor` shows whether the guard runs."),
        (earlier @ 1.., _) if args.since.is_none() || entries.is_empty() => output::remark(format_args!(
            "The log also has {} from before that time; --since reaches further back.",
            counted(earlier as u64, if args.stopped { "stop" } else { "call" })
        )),
        _ => {}
    }
    Ok(())
}

fn follow(
    format: Format,
    places: &Places,
    mut entries: Vec<Entry>,
    mut tail: Tail,
    is_wanted: impl Fn(&Entry) -> bool,
) -> anyhow::Result<()> {
    let (mut out, mut timeline) = (output::stdout(), Timeline::new(places));
    while !output::has_reader_left() {
        for entry in entries.iter().filter(|entry| is_wanted(entry)) {
            if format == Format::Json {
                output::write_json(&mut out, &serde_json::to_string(entry)?)?;
                writeln!(out)?;
            } else {
                timeline.write(&mut out, entry)?;
            }
        }
        out.flush()?;
        std::thread::sleep(POLL);
        entries = tail.more()?;
    }
    Ok(())
}

fn switch(places: &Places, logs: bool, format: Format) -> anyhow::Result<()> {
    guard::update_config::<anyhow::Error>(places, |path, text| config_edit::set_log(path, text, logs))?;
    let text = if logs {
        let (folder, days, size) =
            (places.shorten(&log::folder(places)), log::DAYS_KEPT, log::MOST_BYTES >> 20);
        format!("The guard logs to {folder}, and keeps up to {days} days and {size} MiB.")
    } else {
        "The guard keeps no log from now on. `sayso log --clear` deletes what it has.".into()
    };
    Ok(output::profile::outcome(format, &text, json!({"log": logs}))?)
}

fn clear(places: &Places, format: Format) -> anyhow::Result<()> {
    let files = log::all_files(places)?;
    for file in &files {
        std::fs::remove_file(file).with_context(|| file.display().to_string())?;
    }
    Ok(output::profile::outcome(format, "The log is empty now.", json!({"deleted": files.len()}))?)
}
