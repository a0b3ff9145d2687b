//! Putting a profile into the user's settings, and taking it out.

use anyhow::{Result, anyhow, ensure};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use sayso_policy::{Places, Scope, Verdict};
use sayso_profiles::{Drift, Lists, NORMAL, Profiles, timer};
use serde_json::json;

use super::Context;
use crate::commands::Outcome;
use crate::output::{self, profile as print};

const LONGEST: SignedDuration = SignedDuration::from_hours(365 * 24);

pub fn duration(text: &str) -> Result<SignedDuration> {
    let span = text.trim().to_lowercase().parse::<Span>();
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let duration = duration.ok().filter(|duration| duration.is_positive() && *duration <= LONGEST);
    duration.ok_or_else(|| anyhow!("write a time of up to 365 days, such as 45m, 2h, 1h30m or 3d"))
}

/// For `uninstall`: with the guard gone, nothing would end a timed profile.
pub fn end_if_unwatched(places: &Places) -> Result<()> {
    if places.profile_timer().exists() && !timer::is_watched(places) {
        let profiles = Profiles::open(places)?;
        if let Some(timed) = profiles.active()?.filter(|active| active.until.is_some()) {
            profiles.deactivate()?;
            output::remark(format_args!("{} is off now, since it needed the guard to lapse.", timed.profile));
        }
    }
    Ok(())
}

/// For `add`: a rule that was only there with the active profile must now outlast it.
pub fn keep_as_own(places: &Places, added: Lists) -> Result<()> {
    if !added.is_empty() && Profiles::has_store(places) {
        Profiles::open(places)?.edit(NORMAL, &Drift { added, ..Drift::default() }, &Default::default())?;
    }
    Ok(())
}

impl Context {
    pub fn activate(&self, name: &str, duration: Option<SignedDuration>) -> Result<()> {
        if name == NORMAL {
            ensure!(duration.is_none(), "`normal` is your own settings, and does not lapse");
            return self.deactivate();
        }
        let rules = self.profiles.get(name)?.rules;
        ensure!(
            duration.is_none() || timer::is_watched(&self.places),
            "--for needs the guard in your user settings, since that is what ends the profile; run `sayso install`"
        );
        let until = duration.map(|duration| Timestamp::now().checked_add(duration)).transpose()?;
        let servers = self.servers_for(&rules);
        self.profiles.activate(name, &servers, until)?;

        let file = self.places.file(Scope::User);
        let end = until.map_or_else(|| "`sayso profile deactivate`".to_owned(), print::moment);
        let text =
            format!("{name} is active in {}, for every session, until {end}.", self.places.shorten(&file));
        let expansions = servers.expansions(&rules);
        let record =
            json!({"active": name, "file": file.to_string_lossy(), "until": until, "expansions": expansions});
        print::outcome(self.format, &text, record)?;
        self.state_risks(name, &rules, self.policy().is_guarded());
        Ok(())
    }

    /// Says plainly what a profile hands over.
    pub fn state_risks(&self, name: &str, rules: &Lists, is_guarded: bool) {
        if self.policy().shuts_out(Scope::User) {
            return output::warning(format_args!(
                "the managed settings allow only their own rules, so {name} has no effect"
            ));
        }
        if let Some(statement) = print::statement(name, rules) {
            output::warning(statement);
            if !is_guarded && !rules[Verdict::Deny].is_empty() {
                output::warning(
                    "without the guard, another spelling gets past a deny rule; run `sayso install`",
                );
            }
        }
    }

    pub fn deactivate(&self) -> Result<()> {
        let ended = self.profiles.deactivate()?;
        let text = match &ended {
            Some(name) => format!("{name} is off, and your own settings are back."),
            None => "No profile was active.".to_owned(),
        };
        Ok(print::outcome(self.format, &text, json!({"active": NORMAL, "ended": ended}))?)
    }

    pub fn status(&self) -> Result<Outcome> {
        let (active, (live, drift)) = (self.profiles.active()?, self.profiles.live()?);
        let until = active.as_ref().and_then(|active| active.until);
        let status = print::Status {
            active: self.profiles.active_name()?,
            until,
            file: self.places.file(Scope::User),
            store: self.profiles.store_path().to_owned(),
            has_backup: active.is_some(),
            stored: active.map_or_else(|| live.clone(), |active| active.rules),
            live,
            drift,
        };
        print::status(self.format, &status, &self.places)?;
        let policy = self.policy();
        let own = policy.files().iter().find(|file| file.scope() == Scope::User);
        let is_stranded = until.is_some() && !timer::is_watched(&self.places);
        let stranded =
            is_stranded.then(|| "the guard is gone, so the profile will not lapse by itself".into());
        let problems: Vec<String> = own.and_then(|file| file.warning()).into_iter().chain(stranded).collect();
        problems.iter().for_each(output::warning);
        Ok(if status.drift.is_empty() && problems.is_empty() { Outcome::Fine } else { Outcome::Findings })
    }
}
