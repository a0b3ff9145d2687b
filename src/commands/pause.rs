//! `sayso pause` and `sayso resume`.

use std::path::PathBuf;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use sayso_engine::guard::pause;
use sayso_policy::install::Cover;
use sayso_policy::{Places, Policy, Sources};
use serde_json::json;

use super::Outcome;
use crate::output::{self, Format};

const LONGEST: SignedDuration = SignedDuration::from_hours(24);

#[derive(clap::Args)]
pub struct Args {
    /// How long, up to a day
    #[arg(default_value = "10m", value_parser = duration)]
    duration: SignedDuration,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn duration(text: &str) -> anyhow::Result<SignedDuration> {
    let duration = super::profile::duration(text).ok().filter(|duration| *duration <= LONGEST);
    duration.context("write a time of up to a day, such as 10m, 2h or 1h30m")
}

pub fn pause(args: Args) -> anyhow::Result<Outcome> {
    let places = Places::discover(args.target.project.as_deref())?;
    let until = Timestamp::now().checked_add(args.duration)?;
    pause::set(&places, Some(until))?;
    let text =
        format!("In {}, {}", output::log::folder(&places, places.workspace()), output::log::pause(until));
    args.target.report(&places, Some(until), &text)?;
    if Policy::load(&Sources::trusted(&places)).guard_cover() == Cover::None {
        output::warning("Claude Code runs no guard here, so the pause changes nothing for it");
    }
    Ok(Outcome::Fine)
}

pub fn resume(target: Target) -> anyhow::Result<Outcome> {
    let places = Places::discover(target.project.as_deref())?;
    let was_paused = pause::until(&places).is_some();
    if was_paused {
        pause::set(&places, None)?;
    }
    let state = if was_paused { "back in force" } else { "not paused" };
    let text = format!("The guard is {state} in {}.", output::log::folder(&places, places.workspace()));
    target.report(&places, None, &text)?;
    Ok(Outcome::Fine)
}

impl Target {
    fn report(&self, places: &Places, until: Option<Timestamp>, text: &str) -> std::io::Result<()> {
        let record = json!({"project": places.workspace().to_string_lossy(), "paused_until": until});
        output::profile::outcome(self.format, text, record)
    }
}
