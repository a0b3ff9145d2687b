//! The levels of the safeguards, and the user's exceptions.

use std::io::{self, Write};

use sayso_audit::exceptions::{describe, why_idle};
use sayso_engine::guard::{Exception, config_path};
use sayso_policy::{Level, Policy, Safeguard, Verdict};
use serde_json::{Value, json};

use super::{DIM, Inert, RED, verdict_style};

pub fn write_table(out: &mut impl Write, policy: &Policy) -> io::Result<()> {
    for safeguard in Safeguard::ALL {
        let (level, file) = policy.safeguard(safeguard);
        let style = match level {
            Level::Off => DIM,
            Level::Ask => verdict_style(Verdict::Ask),
            Level::Deny => verdict_style(Verdict::Deny),
        };
        let source =
            file.map(|file| format!("  ({})", file.source.locate(policy.places(), 0))).unwrap_or_default();
        writeln!(
            out,
            "{safeguard:14}  {style}{level:4}{style:#}  {}{DIM}{}{DIM:#}",
            safeguard.summary(),
            Inert(source)
        )?;
    }
    Ok(())
}

pub fn to_json(policy: &Policy) -> Value {
    let record = |safeguard: Safeguard| {
        let (level, file) = policy.safeguard(safeguard);
        json!({
            "name": safeguard.as_str(), "level": level.as_str(), "stops": safeguard.summary(),
            "scope": file.map(|file| file.scope()), "source": file.map(|file| file.source.to_string()),
        })
    };
    Value::from_iter(Safeguard::ALL.map(record))
}

pub fn write_exceptions(out: &mut impl Write, exceptions: &[Exception], policy: &Policy) -> io::Result<()> {
    let file = policy.places().shorten(&config_path(policy.places()));
    for exception in exceptions {
        let reach = if exception.project.is_some() { "this project" } else { "every project" };
        writeln!(
            out,
            "  {}  {DIM}{reach}, {}:{}{DIM:#}",
            Inert(describe(exception)),
            Inert(&file),
            exception.line
        )?;
        if let Some(why) = why_idle(exception, policy) {
            writeln!(out, "        {RED}no effect: {}{RED:#}", Inert(why))?;
        }
    }
    Ok(())
}

pub fn exceptions_json(exceptions: &[Exception], policy: &Policy) -> Value {
    let record = |exception: &Exception| {
        let why = why_idle(exception, policy);
        json!({
            "rule": exception.rule, "command": exception.command(), "only_reads": exception.only_reads,
            "project": exception.project.as_ref().map(|folder| folder.to_string_lossy()),
            "line": exception.line, "in_force": why.is_none(), "why_not": why,
        })
    };
    Value::from_iter(exceptions.iter().map(record))
}
