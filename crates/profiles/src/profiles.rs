//! What a user can do with profiles.

use std::path::Path;

use jiff::Timestamp;
use sayso_policy::{Places, Scope, SettingsFile, did_you_mean};

use crate::error::refuse;
use crate::journal::{Change, Journal};
use crate::profile::takes_back;
use crate::store::{self, Table};
use crate::timer::Timer;
use crate::{Activation, Drift, Error, Lists, NORMAL, Profile, Servers, builtin};

/// The store and the user's settings, in agreement. Other commands wait until it is dropped.
pub struct Profiles {
    journal: Journal,
    places: Places,
    /// The profile whose time had run out when this was opened.
    pub lapsed: Option<String>,
}

impl Profiles {
    /// Also finishes what a killed command left, and ends a profile whose time is up.
    pub fn open(places: &Places) -> Result<Self, Error> {
        Timer::ensure_store_remains(places)?;
        let mut profiles = Self { journal: Journal::open(places)?, places: places.clone(), lapsed: None };
        let active = profiles.active()?;
        if active.as_ref().and_then(|active| active.until).is_some_and(|until| until <= Timestamp::now()) {
            profiles.lapsed = profiles.deactivate()?;
        } else {
            Timer::follow(places, active.as_ref())?;
        }
        Ok(profiles)
    }

    pub fn has_store(places: &Places) -> bool {
        store::path(&places.data_dir).exists()
    }

    pub fn store_path(&self) -> &Path {
        &self.journal.store.path
    }

    /// `None` under `normal`.
    pub fn active(&self) -> Result<Option<Activation>, Error> {
        self.journal.activation()
    }

    pub fn active_name(&self) -> Result<String, Error> {
        Ok(self.active()?.map_or_else(|| NORMAL.to_owned(), |active| active.profile))
    }

    /// The built-in ones first.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let stored = self.journal.store.keys(Table::Profiles)?;
        let own = stored.into_iter().filter(|name| !builtin::is_builtin(name));
        Ok(builtin::NAMES.into_iter().map(str::to_owned).chain(own).collect())
    }

    pub fn get(&self, name: &str) -> Result<Profile, Error> {
        let Some(mut profile) =
            self.journal.store.get(Table::Profiles, name)?.or_else(|| builtin::profile(name))
        else {
            let names = self.names()?;
            return refuse(match did_you_mean(name, names.iter().map(String::as_str)) {
                Some(near) => format!("there is no profile `{name}`; did you mean `{near}`?"),
                None => format!("there is no profile `{name}`; `sayso profile create {name}` makes it"),
            });
        };
        if name == NORMAL {
            profile.rules = self.journal.in_file(Lists::read(&self.own_text()?))?;
        }
        Ok(profile)
    }

    fn own_text(&self) -> Result<String, Error> {
        let text = self.journal.text()?;
        let Some(active) = self.active()? else { return Ok(text) };
        Ok(self.journal.in_file(active.end(&text))?.unwrap_or_default())
    }

    /// The user's settings as they would be under a profile.
    pub fn preview(&self, name: &str, servers: &Servers) -> Result<SettingsFile, Error> {
        let mut text = self.own_text()?;
        if name != NORMAL {
            let rules = servers.expand(&self.get(name)?.rules);
            text = self.journal.in_file(Activation::begin(Some(text), name, rules, None))?.0;
        }
        Ok(SettingsFile::parse(Scope::User, &self.journal.file, text))
    }

    /// The rules in the file now, and how they differ from the active profile's.
    pub fn live(&self) -> Result<(Lists, Drift), Error> {
        let text = self.journal.text()?;
        let drift = self.active()?.map(|active| active.drift(&text)).transpose();
        Ok((self.journal.in_file(Lists::read(&text))?, self.journal.in_file(drift)?.unwrap_or_default()))
    }

    pub fn activate(&self, name: &str, servers: &Servers, until: Option<Timestamp>) -> Result<(), Error> {
        if name == NORMAL {
            return self.deactivate().map(drop);
        }
        let (rules, active) = (servers.expand(&self.get(name)?.rules), self.active()?);
        until.map_or(Ok(()), |until| Timer::arm(&self.places, until))?;
        let changed = self.journal.change(|current| {
            let own = match &active {
                Some(active) => active.end(current.unwrap_or_default())?,
                None => current.map(str::to_owned),
            };
            let (text, activation) = Activation::begin(own, name, rules.clone(), until)?;
            Ok(Change { text: Some(text), activation: Some(activation), profile: None })
        });
        self.tidy_timer();
        changed
    }

    /// Returns the profile that was active.
    pub fn deactivate(&self) -> Result<Option<String>, Error> {
        let Some(active) = self.active()? else { return Ok(None) };
        self.journal.change(|current| {
            Ok(Change { text: active.end(current.unwrap_or_default())?, activation: None, profile: None })
        })?;
        self.tidy_timer();
        Ok(Some(active.profile))
    }

    /// If this fails, the timer only wakes the hook for nothing.
    fn tidy_timer(&self) {
        let active = self.journal.settle().and_then(|()| self.active());
        let _ = active.and_then(|active| Timer::follow(&self.places, active.as_ref()));
    }

    /// Adds and removes rules, and returns what that changed.
    pub fn edit(&self, name: &str, wanted: &Drift, servers: &Servers) -> Result<Drift, Error> {
        let is_own_exception = |&(_, rule): &(_, &str)| name == NORMAL && takes_back(rule);
        Lists::from_iter(wanted.added.iter().filter(|entry| !is_own_exception(entry))).ensure_usable()?;
        let mut profile = self.get(name)?;
        let added = if name == NORMAL { servers.expand(&wanted.added) } else { wanted.added.clone() };
        let done = Drift {
            added: added.without(&profile.rules),
            removed: wanted.removed.shared_with(&profile.rules),
        };
        if name == NORMAL {
            self.edit_own(&done)?;
        } else {
            profile.rules = profile.rules.without(&done.removed).with(&added);
            self.save(profile, servers, &added)?;
        }
        Ok(done)
    }

    fn edit_own(&self, change: &Drift) -> Result<(), Error> {
        let active = self.active()?;
        self.journal.change(|current| {
            let mut activation = active.clone();
            let current = current.unwrap_or_default();
            SettingsFile::parse(Scope::User, "", current).ensure_sound()?;
            let text = match &mut activation {
                Some(active) => active.revise_own(current, change)?,
                None => change.added.add_to(&change.removed.remove_from(current)?)?,
            };
            Ok(Change { text: Some(text), activation, profile: None })
        })
    }

    /// Stores a profile, and if it is active passes on what changed. `also` goes into the file in any case.
    fn save(&self, profile: Profile, servers: &Servers, also: &Lists) -> Result<(), Error> {
        let name = profile.name.clone();
        let (old, new) = (self.get(&name).map(|old| old.rules), profile.rules.clone());
        let record = Some(profile).filter(|profile| Some(profile) != builtin::profile(&name).as_ref());
        let Some(active) = self.active()?.filter(|active| active.profile == name) else {
            return self.journal.store.put(Table::Profiles, &name, record.as_ref());
        };
        // The servers are those of the folder where the profile was activated, and of any new rule.
        let known = Servers::named_in(&active.rules);
        let kept = active.rules.shared_with(&known.expand(&new));
        let rules = kept.with(&servers.expand(&new.without(&old.unwrap_or_default()).with(also)));
        self.journal.change(|current| {
            let mut active = active.clone();
            let text = active.revise(current.unwrap_or_default(), rules.clone(), &servers.expand(also))?;
            SettingsFile::parse(Scope::User, "", &*text).ensure_sound()?;
            Ok(Change {
                text: Some(text),
                activation: Some(active),
                profile: Some((name.clone(), record.clone())),
            })
        })
    }

    /// Takes the file's changes into the active profile, and returns them.
    pub fn sync(&self) -> Result<Drift, Error> {
        let Some(active) = self.active()? else { return Ok(Drift::default()) };
        let (mut profile, mut drift) = (self.get(&active.profile)?, self.live()?.1);
        drift.added = drift.added.usable();
        // A pattern for several servers gives way to its rules, once the user has taken one of them out.
        let servers = Servers::named_in(&active.rules);
        for expansion in servers.expansions(&profile.rules) {
            if expansion.into.iter().any(|rule| drift.removed.allow.contains(rule)) {
                profile.rules.allow.retain(|rule| *rule != expansion.rule);
                profile.rules = profile.rules.with(&Lists { allow: expansion.into, ..Lists::default() });
            }
        }
        profile.rules = profile.rules.without(&drift.removed).with(&drift.added);
        self.save(profile, &Servers::default(), &Lists::default())?;
        Ok(drift)
    }

    pub fn reset(&self, name: &str, servers: &Servers) -> Result<(), Error> {
        match builtin::profile(name) {
            _ if name == NORMAL => Ok(()),
            Some(profile) => self.save(profile.clone(), servers, &profile.rules),
            None => refuse(format!("`{}` is not built in, so it has no defaults", self.get(name)?.name)),
        }
    }

    pub fn create(&self, profile: Profile, replaces: bool, servers: &Servers) -> Result<(), Error> {
        if profile.name == NORMAL {
            return refuse("`normal` is your own settings file; choose another name");
        }
        if !replaces && self.names()?.contains(&profile.name) {
            return refuse(format!("there is a profile `{}` already; --force replaces it", profile.name));
        }
        profile.rules.ensure_usable()?;
        self.save(profile.clone(), servers, &profile.rules)
    }

    pub fn delete(&self, name: &str) -> Result<(), Error> {
        if builtin::is_builtin(&self.get(name)?.name) {
            return refuse(format!("`{name}` is built in, and can only be reset"));
        }
        if self.active_name()? == name {
            return refuse(format!("`{name}` is active; run `sayso profile deactivate` first"));
        }
        self.journal.store.delete(Table::Profiles, name)
    }
}
