//! Profiles, their changes and their state.

use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use sayso_policy::{Pattern, Places, Specifier, Verdict, secrets};
use sayso_profiles::{Drift, Expansion, Lists, Profile, REMOTE_CONTROL, is_builtin};
use serde_json::{Value, json};

use super::{BOLD, DIM, Format, GREEN, Inert, print_json, stdout, verdict_style};

/// A result of one sentence.
pub fn outcome(format: Format, text: &str, record: Value) -> io::Result<()> {
    if format == Format::Json {
        print_json(&record)
    } else {
        writeln!(super::raw_stdout(), "{}", Inert(text))
    }
}

pub fn counts(rules: &Lists) -> String {
    format!("{} allow, {} ask, {} deny", rules.allow.len(), rules.ask.len(), rules.deny.len())
}

fn counts_record(rules: &Lists) -> Value {
    json!({"allow": rules.allow.len(), "ask": rules.ask.len(), "deny": rules.deny.len()})
}

pub fn moment(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S %Z").to_string()
}

pub fn expansion(expansion: &Expansion) -> String {
    let meaning = match &expansion.into[..] {
        [] => "matches no configured server, and allows nothing".to_owned(),
        rules => format!("becomes {}", rules.join(", ")),
    };
    format!("Claude Code ignores `*` in a server's name, so {} {meaning}.", expansion.rule)
}

/// For a profile that hands over the shell.
pub fn statement(name: &str, rules: &Lists) -> Option<String> {
    let has_shell = |verdict| {
        let mut patterns = rules[verdict].iter().map(|rule| Pattern::parse(rule));
        patterns.any(|pattern| pattern.tool == "Bash" && pattern.specifier == Specifier::Any)
    };
    let grant = if name == REMOTE_CONTROL {
        "use every tool without asking: run any command, change your files and reach the network"
    } else {
        "run any command without asking"
    };
    (has_shell(Verdict::Allow) && !has_shell(Verdict::Ask) && !has_shell(Verdict::Deny)).then(|| {
        format!("{name} lets Claude {grant}. Only deny and ask rules stop it, and they are no sandbox.")
    })
}

pub fn list(format: Format, profiles: &[Profile], active: &str) -> io::Result<()> {
    if format == Format::Json {
        let record = |profile: &Profile| {
            json!({
                "name": profile.name,
                "description": profile.description,
                "active": profile.name == active,
                "builtin": is_builtin(&profile.name),
                "rules": counts_record(&profile.rules),
            })
        };
        return print_json(&json!({"profiles": Vec::from_iter(profiles.iter().map(record))}));
    }
    let width = profiles.iter().map(|profile| profile.name.chars().count()).max().unwrap_or(0);
    let mut out = stdout();
    writeln!(out, "{DIM}{:width$}  allow  ask  deny{DIM:#}", "profile")?;
    for Profile { name, description, rules } in profiles {
        let [deny, ask, allow] = Verdict::ALL.map(|verdict| rules[verdict].len());
        let note = format!("{}{}", Inert(description), active_mark(name == active));
        let line = format!("{:width$}  {allow:5}  {ask:3}  {deny:4}  {}", Inert(name), note.trim_start());
        writeln!(out, "{}", line.trim_end())?;
    }
    out.flush()
}

fn active_mark(is_active: bool) -> String {
    if is_active { format!(" {GREEN}[ACTIVE]{GREEN:#}") } else { String::new() }
}

pub fn show(format: Format, profile: &Profile, is_active: bool) -> io::Result<()> {
    let profile = Profile { rules: masked(&profile.rules), ..profile.clone() };
    if format == Format::Json {
        let mut record = json!(profile);
        record["active"] = json!(is_active);
        return print_json(&record);
    }
    let mut out = stdout();
    writeln!(out, "{BOLD}{}{BOLD:#}{}", Inert(&profile.name), active_mark(is_active))?;
    if !profile.description.is_empty() {
        writeln!(out, "{}", Inert(&profile.description))?;
    }
    write_rules(&mut out, " ", &profile.rules)?;
    out.flush()
}

fn masked(rules: &Lists) -> Lists {
    rules.iter().map(|(verdict, rule)| (verdict, secrets::mask(rule))).collect()
}

fn masked_drift(drift: &Drift) -> Drift {
    Drift { added: masked(&drift.added), removed: masked(&drift.removed) }
}

fn write_rules(out: &mut impl Write, sign: &str, rules: &Lists) -> io::Result<()> {
    rules.iter().try_for_each(|(verdict, rule)| {
        let style = verdict_style(verdict);
        writeln!(out, "{sign} {style}{verdict:5}{style:#}  {}", Inert(rule))
    })
}

fn write_drift(out: &mut impl Write, drift: &Drift) -> io::Result<()> {
    write_rules(out, "+", &drift.added)?;
    write_rules(out, "-", &drift.removed)
}

pub fn edited(format: Format, name: &str, change: &Drift) -> io::Result<()> {
    let change = masked_drift(change);
    if format == Format::Json {
        return print_json(&json!({"profile": name, "added": change.added, "removed": change.removed}));
    }
    let mut out = stdout();
    writeln!(out, "{} {}", Inert(name), if change.is_empty() { "is unchanged." } else { "has changed:" })?;
    write_drift(&mut out, &change)?;
    out.flush()
}

pub struct Status {
    pub active: String,
    pub until: Option<Timestamp>,
    pub file: PathBuf,
    pub store: PathBuf,
    pub has_backup: bool,
    pub stored: Lists,
    pub live: Lists,
    pub drift: Drift,
}

pub fn status(format: Format, status: &Status, places: &Places) -> io::Result<()> {
    let drift = masked_drift(&status.drift);
    if format == Format::Json {
        return print_json(&json!({
            "active": status.active,
            "until": status.until,
            "file": status.file.to_string_lossy(),
            "store": status.store.to_string_lossy(),
            "file_rules": counts_record(&status.live),
            "profile_rules": counts_record(&status.stored),
            "in_sync": drift.is_empty(),
            "drift": drift,
            "backup": status.has_backup,
        }));
    }
    let until = status.until.map(|until| format!(", until {}", moment(until))).unwrap_or_default();
    let agreement =
        if drift.is_empty() { "yes" } else { "no; `sayso profile sync` takes these into the profile" };
    let mut out = stdout();
    for (label, value) in [
        ("Active", format!("{}{until}", status.active)),
        ("Settings", format!("{} ({})", places.shorten(&status.file), counts(&status.live))),
        ("Profile", format!("{} ({})", places.shorten(&status.store), counts(&status.stored))),
        ("Backup", if status.has_backup { "yes" } else { "none needed" }.to_owned()),
        ("In sync", agreement.to_owned()),
    ] {
        writeln!(out, "{BOLD}{label:8}{BOLD:#}  {}", Inert(value))?;
    }
    write_drift(&mut out, &drift)?;
    out.flush()
}
