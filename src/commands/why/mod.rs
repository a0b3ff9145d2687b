//! `sayso why`.

mod ways;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use sayso_engine::guard;
use sayso_policy::{Places, Sources};

pub use self::ways::{Advice, Offer};
use super::sources::load_and_warn;
use super::{Cli, Outcome};
use crate::log::{Entry, Log};
use crate::output::{self, Format, Inert};

#[derive(clap::Args)]
pub struct Args {
    /// The stop's number in `sayso log` [default: the latest]
    #[arg(value_parser = |text: &str| text.trim_start_matches('#').parse::<u64>())]
    number: Option<u64>,
    /// Take the stop from a file that `--log` wrote
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let here = Places::discover(None)?;
    let mut stops = Log::read(&here, args.from.as_deref())?.entries.into_iter().filter(Entry::is_stop);
    let entry = match args.number {
        Some(number) => (stops.rfind(|entry| entry.number == Some(number)))
            .with_context(|| format!("the log has no stop {number}; `sayso log --stopped` lists them"))?,
        None => match stops.next_back() {
            Some(entry) => entry,
            None => return nothing_stopped(args.format),
        },
    };
    let advice = match Places::discover(Some(entry.project())) {
        Ok(places) => {
            let policy = load_and_warn(&Sources::trusted(&places));
            ways::advise(&entry, &policy, guard::load_config(&places)?, places.project == here.project)
        }
        Err(error) => Advice::none(format!("sayso can't judge the call again: {error}.")),
    };
    if args.format == Format::Json {
        output::print_json(&output::why::to_json(&entry, &advice))?;
        return Ok(Outcome::Fine);
    }
    let mut out = output::stdout();
    output::why::write(&mut out, &here, &entry, &advice)?;
    out.flush()?;
    drop(out);
    choose(&advice.offers).map_or(Ok(Outcome::Fine), |offer| Cli::try_parse_from(&offer.words)?.run())
}

fn nothing_stopped(format: Format) -> anyhow::Result<Outcome> {
    if format == Format::Json {
        output::print_json(&())?;
    }
    output::remark("The log has no stop. If Claude Code itself asked, `sayso explain 'COMMAND'` shows why.");
    Ok(Outcome::Fine)
}

/// Enter alone changes nothing.
fn choose(offers: &[Offer]) -> Option<&Offer> {
    if offers.is_empty() || !output::can_ask() {
        return None;
    }
    let labels = offers.iter().zip(1..).map(|(offer, number)| format!("{number}. {}", Inert(&offer.effect)));
    let choices = ["Change nothing".to_owned()].into_iter().chain(labels).collect();
    let chosen = inquire::Select::new("What should sayso do?", choices).raw_prompt().ok()?;
    offers.get(chosen.index.checked_sub(1)?)
}
