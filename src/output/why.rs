//! A stop from the log, and the ways to end it.

use std::io::{self, Write};

use sayso_policy::{Places, Verdict};
use serde_json::{Value, json};

use super::log::{folder, grounds, speaker};
use super::{BOLD, DIM, Inert, verdict_style};
use crate::commands::why::{Advice, Offer};
use crate::log::Entry;

pub fn write(out: &mut impl Write, places: &Places, entry: &Entry, advice: &Advice) -> io::Result<()> {
    let number = entry.number.map(|number| format!(" {number}")).unwrap_or_default();
    let (time, project) = (super::profile::moment(entry.time), folder(places, entry.project()));
    writeln!(
        out,
        "{BOLD}Stop{number}{BOLD:#} at {time} in {} ({})\n",
        Inert(project),
        Inert(speaker(entry))
    )?;
    let verdict = entry.answer.unwrap_or(Verdict::Ask);
    let style = verdict_style(verdict);
    writeln!(out, "{style}{verdict:5}{style:#}  {BOLD}{}{BOLD:#}", Inert(&entry.call))?;
    if let Some(part) = entry.part.as_ref().filter(|part| !entry.call.ends_with(&format!("({part})"))) {
        writeln!(out, "       because of `{}`", Inert(part))?;
    }
    writeln!(out, "       {}", Inert(grounds(entry)))?;
    advice.note.iter().try_for_each(|note| writeln!(out, "\n{}", Inert(note)))?;
    if !advice.offers.is_empty() {
        writeln!(out, "\n{BOLD}Ways to end this stop, the narrowest first{BOLD:#}")?;
    }
    for (offer, number) in advice.offers.iter().zip(1..) {
        let outcome = match offer.outcome {
            Verdict::Allow => "",
            Verdict::Ask => " You would still be asked.",
            Verdict::Deny => " The call would still be denied, for another reason.",
        };
        writeln!(
            out,
            "  {number}. {}.{DIM}{outcome}{DIM:#}\n     {}",
            Inert(&offer.effect),
            Inert(command_line(offer))
        )?;
    }
    Ok(())
}

pub fn to_json(entry: &Entry, advice: &Advice) -> Value {
    let way = |offer: &Offer| json!({"effect": offer.effect, "command": command_line(offer), "outcome": offer.outcome});
    json!({"stop": entry, "note": advice.note, "ways": Value::from_iter(advice.offers.iter().map(way))})
}

fn command_line(offer: &Offer) -> String {
    shlex::try_join(offer.words.iter().map(String::as_str)).unwrap_or_default()
}
