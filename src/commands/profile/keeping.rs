//! Showing, making and changing profiles.

use std::path::Path;

use anyhow::Result;
use sayso_engine::guard::load_config;
use sayso_policy::{Policy, secrets};
use sayso_profiles::{Drift, Lists, NORMAL, Name, Profile, exchange};
use serde_json::json;

use super::Context;
use crate::output::{self, Format, changes, profile as print};

impl Context {
    pub fn init(&self) -> Result<()> {
        let (store, names) = (self.profiles.store_path(), self.profiles.names()?);
        let text = format!("The store is {}. Profiles: {}.", self.places.shorten(store), names.join(", "));
        Ok(print::outcome(self.format, &text, json!({"store": store.to_string_lossy(), "profiles": names}))?)
    }

    pub fn list(&self) -> Result<()> {
        let all: Result<Vec<_>, _> =
            self.profiles.names()?.iter().map(|name| self.profiles.get(name)).collect();
        Ok(print::list(self.format, &all?, &self.profiles.active_name()?)?)
    }

    pub fn show(&self, name: &str) -> Result<()> {
        let profile = self.profiles.get(name)?;
        print::show(self.format, &profile, self.profiles.active_name()? == name)?;
        self.servers_for(&profile.rules);
        Ok(())
    }

    pub fn create(
        &self,
        name: &str,
        rules: Lists,
        from: Option<Name>,
        description: Option<String>,
        force: bool,
    ) -> Result<()> {
        let copied = from.map(|from| self.copy(&from)).transpose()?.map(|model| model.rules);
        let rules = copied.unwrap_or_default().with(&rules);
        self.store(
            Profile { name: name.to_owned(), description: description.unwrap_or_default(), rules },
            force,
        )
    }

    pub fn import(&self, file: &Path, name: Option<Name>, force: bool) -> Result<()> {
        let (profile, ignored) = exchange::read(file, name)?;
        if !ignored.is_empty() {
            output::warning(format_args!("a profile holds only rules; left out: {}", ignored.join(", ")));
        }
        self.store(profile, force)
    }

    fn store(&self, profile: Profile, force: bool) -> Result<()> {
        self.profiles.create(profile.clone(), force, &self.servers_for(&profile.rules))?;
        let text = format!("Created {}: {}.", profile.name, print::counts(&profile.rules));
        Ok(print::outcome(self.format, &text, json!({"created": profile}))?)
    }

    /// The user's own file may have rules that no profile can hold.
    fn copy(&self, name: &str) -> Result<Profile> {
        let profile = self.profiles.get(name)?;
        let rules = profile.rules.usable();
        for (verdict, rule) in profile.rules.without(&rules).iter() {
            output::warning(format_args!("a profile can't hold {verdict}={}; left out", secrets::mask(rule)));
        }
        Ok(Profile { rules, ..profile })
    }

    pub fn export(&self, name: &str) -> Result<()> {
        let profile = self.copy(name)?;
        for (_, rule) in profile.rules.iter().filter(|(_, rule)| secrets::contains(rule)) {
            output::warning(format_args!("{} seems to hold a secret", secrets::mask(rule)));
        }
        Ok(output::print_json(&profile)?)
    }

    pub fn set(&self, name: &str, added: Lists) -> Result<()> {
        let servers = self.servers_for(&added);
        let done = self.profiles.edit(name, &Drift { added, ..Drift::default() }, &servers)?;
        let rules = self.profiles.get(name)?.rules;
        for (verdict, rule) in done.added.iter() {
            if let Some((stricter, _)) = rules.iter().find(|&(other, same)| other > verdict && same == rule) {
                output::warning(format_args!("{rule} is also in the {stricter} list, which wins"));
            }
        }
        Ok(print::edited(self.format, name, &done)?)
    }

    pub fn remove(&self, name: &str, removed: Lists) -> Result<()> {
        let wanted = Drift { removed, ..Drift::default() };
        let done = self.profiles.edit(name, &wanted, &Default::default())?;
        for (verdict, rule) in wanted.removed.without(&done.removed).iter() {
            output::warning(format_args!("{rule} is not in the {verdict} list of {name}"));
        }
        Ok(print::edited(self.format, name, &done)?)
    }

    pub fn sync(&self) -> Result<()> {
        Ok(print::edited(self.format, &self.profiles.active_name()?, &self.profiles.sync()?)?)
    }

    pub fn reset(&self, name: &str) -> Result<()> {
        let old = self.profiles.get(name)?.rules;
        self.profiles.reset(name, &sayso_profiles::Servers::approved(&self.policy()).0)?;
        if name == NORMAL {
            output::remark("normal is your own settings file, so it has no defaults to go back to.");
        }
        let new = self.profiles.get(name)?.rules;
        Ok(print::edited(self.format, name, &Drift { added: new.without(&old), removed: old.without(&new) })?)
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        self.profiles.delete(name)?;
        Ok(print::outcome(self.format, &format!("Deleted {name}."), json!({"deleted": name}))?)
    }

    pub fn diff(&self, from: Option<Name>, to: &str) -> Result<()> {
        let policy = |name: &str| -> Result<Policy> {
            let servers = self.servers_for(&self.profiles.get(name)?.rules);
            Ok(Policy::from_files(&self.places, [self.profiles.preview(name, &servers)?]))
        };
        let from = from.map_or_else(|| self.profiles.active_name(), |name| Ok(name.to_string()))?;
        let guard = load_config(&self.places)?;
        let context = sayso_audit::Context { guard, with_guard: Some(false), ..Default::default() };
        let format = if self.format == Format::Json { changes::Format::Json } else { changes::Format::Text };
        Ok(changes::print(&sayso_audit::diff(&policy(&from)?, &policy(to)?, &context), format)?)
    }
}
