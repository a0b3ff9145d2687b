//! The sandbox as text and as JSON.

use std::io::{self, Write};

use sayso_builder::sandbox::{Key, Proposal, Setting};
use sayso_engine::host::sandbox::{self, Placement};
use sayso_engine::test_file::Answer;
use sayso_engine::{Call, Session};
use sayso_policy::{Places, Scope, Verdict};
use serde_json::{Value, json};

use super::init::column;
use super::{BOLD, DIM, GREEN, Inert, YELLOW};

/// Where a command runs, and what becomes of its connections to the addresses in it.
pub fn write_placement(
    out: &mut impl Write,
    session: &Session,
    call: &Call,
    answer: &Answer,
) -> io::Result<()> {
    let may_run = answer.outcome().verdict != Verdict::Deny;
    let Some(placement) = answer.sandbox.as_ref().filter(|_| may_run) else { return Ok(()) };
    writeln!(out, "\n{placement}")?;
    let confined = call.command().filter(|_| *placement == Placement::Inside);
    for (host, port) in confined.map(sandbox::hosts_in).unwrap_or_default() {
        let fate = match sandbox::reach(session, &host, port) {
            Verdict::Allow => "is allowed",
            Verdict::Ask => "gets a prompt of its own",
            Verdict::Deny => "is refused",
        };
        writeln!(out, "A connection to {} {fate}.", Inert(host))?;
    }
    Ok(())
}

/// The changes to the sandbox's settings, one a line, and then the notes.
pub fn write_proposal(
    out: &mut impl Write,
    proposal: &Proposal,
    with_review: bool,
    places: &Places,
) -> io::Result<()> {
    let is_taken = |setting: &&Setting| with_review || !setting.review;
    for scope in [Scope::Local, Scope::User] {
        let settings = proposal.settings.iter().filter(is_taken).filter(|setting| setting.scope == scope);
        let title = format!("{}: the sandbox", places.shorten(&places.file(scope)));
        write_settings(out, &title, "+ ", settings.collect())?;
    }
    let held_back = proposal.settings.iter().filter(|setting| !is_taken(setting));
    write_settings(
        out,
        "For the sandbox, but not written without --include-review",
        "",
        held_back.collect(),
    )?;
    if !proposal.notes.is_empty() {
        writeln!(out, "{BOLD}In the sandbox{BOLD:#}")?;
        proposal.notes.iter().try_for_each(|note| writeln!(out, "  {}", Inert(note)))?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_settings(out: &mut impl Write, title: &str, mark: &str, settings: Vec<&Setting>) -> io::Result<()> {
    if settings.is_empty() {
        return Ok(());
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", Inert(title))?;
    let texts: Vec<String> = settings.iter().map(ToString::to_string).collect();
    let width = column(texts.iter().map(String::as_str));
    for (setting, text) in settings.iter().zip(&texts) {
        let style = if setting.review { YELLOW } else { GREEN };
        let gap = if setting.reason.is_empty() { "" } else { ": " };
        let (origin, reason) = (Inert(&setting.origin), Inert(&setting.reason));
        writeln!(out, "  {style}{mark}{style:#}{:<width$}  {DIM}{origin}{gap}{reason}{DIM:#}", Inert(text))?;
    }
    writeln!(out)
}

pub fn proposal_json(proposal: &Proposal) -> Value {
    let setting = |setting: &Setting| {
        let value = if let Key::Entry(_, entry) = &setting.key { json!(entry) } else { json!(true) };
        json!({
            "key": setting.keys().join("."), "value": value, "scope": setting.scope,
            "origin": setting.origin.to_string(), "reason": setting.reason, "review": setting.review,
        })
    };
    json!({"settings": proposal.settings.iter().map(setting).collect::<Vec<_>>(), "notes": proposal.notes})
}
