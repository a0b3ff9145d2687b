//! A profile in a settings text: putting it in, changing it there, and taking it out. Nothing here has effects.

use jiff::Timestamp;
use sayso_policy::edit::{self, EditError};
use sayso_policy::{Scope, SettingsFile, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Lists;
use crate::lists::keys;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activation {
    pub profile: String,
    pub until: Option<Timestamp>,
    /// The profile's rules as the file got them, with MCP servers spelled out.
    pub rules: Lists,
    /// Those of them that go when the profile does: all but the user's own deny and ask rules.
    lent: Lists,
    /// The user's own file; `None` if there was none.
    backup: Option<String>,
    /// The file as it is if nobody but sayso has changed it.
    written: String,
}

/// How the file differs from the profile.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Drift {
    pub added: Lists,
    pub removed: Lists,
}

impl Drift {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

fn parse(text: &str) -> SettingsFile {
    SettingsFile::parse(Scope::User, "", text)
}

impl Activation {
    /// The settings with the profile in them, and the record that undoes it.
    pub(crate) fn begin(
        own: Option<String>,
        profile: &str,
        rules: Lists,
        until: Option<Timestamp>,
    ) -> Result<(String, Self), EditError> {
        let text = own.as_deref().unwrap_or_default();
        parse(text).ensure_sound()?;
        let present = Lists::read(text)?;
        let lent = rules.without(&present.restrictions());
        let written = lent.add_to(&present.grants().without(&rules).remove_from(text)?)?;
        // Which rules a `!` takes back depends on their order.
        let written = if Lists::read(&written)?.allow == rules.allow {
            written
        } else {
            edit::set_key(&written, &keys(Verdict::Allow), &json!(rules.allow))?
        };
        Ok((written.clone(), Self { profile: profile.to_owned(), until, rules, lent, backup: own, written }))
    }

    /// The user's own file, with what has been changed meanwhile.
    pub(crate) fn end(&self, current: &str) -> Result<Option<String>, EditError> {
        // Merged into an emptied file, the allow rules would come back without the deny rules.
        if current == self.written || current.trim().is_empty() {
            return Ok(self.backup.clone());
        }
        let backup = parse(self.backup.as_deref().unwrap_or_default());
        let drift = self.drift(current)?;
        let mut text = self.lent.withdraw_from(current)?;
        let allow = keys(Verdict::Allow);
        if let Some(own) = backup.span_of(&allow) {
            text = edit::set_key(&text, &allow, &json!([]))?;
            let places = parse(&text).span_of(&allow).map(|place| (place, &backup.text[own.clone()]));
            text = edit::replace_spans(&text, places.into_iter().collect());
            text = drift.added.grants().add_to(&drift.removed.grants().remove_from(&text)?)?;
        }
        let [deny, ask, allow] = Verdict::ALL.map(keys);
        for keys in [&deny[..], &ask, &allow, &["permissions"]] {
            let value = keys.iter().fold(parse(&text).value(), |value, key| value[key].clone());
            if (value == json!([]) || value == json!({})) && backup.span_of(keys).is_none() {
                text = edit::remove_key(&text, keys)?;
            }
        }
        Ok(Some(text))
    }

    pub(crate) fn drift(&self, current: &str) -> Result<Drift, EditError> {
        let live = Lists::read(current)?;
        let own = Lists::read(self.backup.as_deref().unwrap_or_default())?.restrictions();
        Ok(Drift { added: live.without(&self.rules).without(&own), removed: self.rules.without(&live) })
    }

    /// Follows a change of the profile. `also` is put in even if the user had taken it out by hand.
    pub(crate) fn revise(&mut self, current: &str, rules: Lists, also: &Lists) -> Result<String, EditError> {
        let gone = self.lent.without(&rules);
        let new = rules.without(&self.rules).with(also);
        let text = new.add_to(&gone.withdraw_from(current)?)?;
        self.lent = self.lent.without(&gone).with(&new.without(&Lists::read(current)?.restrictions()));
        self.rules = rules;
        Ok(self.rewritten(current, text))
    }

    /// Changes the user's own rules. Their deny and ask rules are in force, and their allow rules wait.
    pub(crate) fn revise_own(&mut self, current: &str, change: &Drift) -> Result<String, EditError> {
        let old = self.backup.as_deref().unwrap_or_default();
        let new = change.added.add_to(&change.removed.remove_from(old)?)?;
        if new != old {
            self.backup = Some(new);
        }
        let claimed = change.added.restrictions();
        self.lent = self.lent.without(&claimed).with(&change.removed.shared_with(&self.rules));
        let text = claimed.add_to(&change.removed.without(&self.rules).remove_from(current)?)?;
        Ok(self.rewritten(current, text))
    }

    fn rewritten(&mut self, old: &str, new: String) -> String {
        // After someone else's change, no text may pass for untouched again.
        self.written = if old == self.written { new.clone() } else { String::new() };
        new
    }
}
