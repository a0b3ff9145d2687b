//! `sayso` alone: whether this project is protected, and what to do next.

use std::io::Write;

use sayso_engine::guard::pause;
use sayso_policy::install::Cover;
use sayso_policy::{Level, Places, Policy, Safeguard, SettingsFile, Sources, Verdict};

use super::Outcome;
use crate::output::{self, BOLD, Inert};

pub fn run() -> anyhow::Result<Outcome> {
    let policy = Policy::load(&Sources::new(&Places::discover(None)?));
    let [deny, ask, allow] =
        Verdict::ALL.map(|verdict| policy.as_meant().iter().filter(|rule| rule.verdict == verdict).count());
    let safeguards = Safeguard::ALL.iter().filter(|&&one| policy.safeguard(one).0 != Level::Off).count();
    let mut warnings = policy.guard_warnings();
    warnings.extend(policy.files().iter().filter_map(SettingsFile::warning));
    let (state, next, purpose) = match policy.guard_cover() {
        Cover::None if warnings.is_empty() => (
            "is not protected: the guard is not installed",
            "sayso init --with-hook",
            "propose rules and install it",
        ),
        Cover::None => ("is not protected: the guard does not run", "sayso doctor", "see how to mend it"),
        Cover::Some => ("is partly protected: the guard misses some tools", "sayso install", "mend its hook"),
        Cover::All if pause::until(policy.places()).is_some() => {
            ("is partly protected: the guard is paused", "sayso resume", "end the pause")
        }
        Cover::All if safeguards + deny + ask == 0 => (
            "is not protected: the guard has nothing to enforce",
            "sayso safeguards",
            "see what it could stop",
        ),
        Cover::All if !warnings.is_empty() => {
            ("is protected, but has a fault", "sayso doctor", "see how to mend it")
        }
        Cover::All if allow == 0 => {
            ("is protected by the guard", "sayso init", "end the prompts for harmless work")
        }
        Cover::All => ("is protected by the guard", "sayso log --stopped", "see what it has stopped"),
    };
    let mut out = output::stdout();
    writeln!(out, "{BOLD}This project {state}.{BOLD:#}")?;
    writeln!(out, "Rules: {allow} allow, {ask} ask, {deny} deny.")?;
    if policy.guard_cover() != Cover::None {
        writeln!(out, "Safeguards: {safeguards} of {} are on.", Safeguard::ALL.len())?;
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "{}", Inert(warning)))?;
    writeln!(out, "\nRun `{next}` to {purpose}. `sayso --help` lists all commands.")?;
    out.flush()?;
    Ok(Outcome::Fine)
}
