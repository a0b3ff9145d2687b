//! The small file by which the hook knows of a timed profile without opening the store.
//!
//! It lies beside the settings, since the host may run with another `XDG_DATA_HOME` than the user's shell.
//! It is written before a timed profile goes in, and outlasts it.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use sayso_policy::edit::{self, WriteError};
use sayso_policy::{Places, Policy, Scope, Sources, read_text};
use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::journal::checkpoint;
use crate::{Activation, Error, Profiles};

/// How long a running host is taken to still hold rules that have left the file. It needs about a second.
const RELOAD_TIME: SignedDuration = SignedDuration::from_secs(60);
const SIZE_LIMIT: u64 = 64 << 10;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub until: Timestamp,
    data_dir: PathBuf,
    /// When the profile had left the file.
    pub ended: Option<Timestamp>,
}

/// A timed profile's time is up, and the host may not know yet.
pub enum Lapse {
    Restored,
    /// Its rules are still in the file.
    Stuck(Error),
}

/// Ends a profile whose time is up. With none timed, this costs one failed look-up.
pub fn check(places: &Places) -> Option<Lapse> {
    let timer = Timer::read(places)?;
    let now = Timestamp::now();
    if now < timer.until {
        return None;
    }
    if timer.is_reloading(now) {
        return Some(Lapse::Restored);
    }
    let opened = Profiles::open(&Places { data_dir: timer.data_dir, ..places.clone() }).map(drop);
    timer.ended.is_none().then(|| opened.map_or_else(Lapse::Stuck, |()| Lapse::Restored))
}

/// Whether a guard that can end a profile runs before every call, in every project.
pub fn is_watched(places: &Places) -> bool {
    let policy = Policy::load(&Sources { project: None, local: Vec::new(), ..Sources::new(places) });
    policy.guard_installations().iter().any(|guard| {
        matches!(guard.file.scope(), Scope::User | Scope::Managed) && guard.weakness(places).is_none()
    })
}

impl Timer {
    fn new(places: &Places, until: Timestamp) -> Self {
        Self { until, data_dir: places.data_dir.clone(), ended: None }
    }

    /// One that can't be read is due, so that the store decides.
    pub fn read(places: &Places) -> Option<Self> {
        let timer = match read_text(&places.profile_timer(), SIZE_LIMIT) {
            Err(error) if error.is_missing() => return None,
            text => text.ok().and_then(|text| serde_json::from_str(&text).ok()),
        };
        Some(timer.unwrap_or_else(|| Self::new(places, Timestamp::UNIX_EPOCH)))
    }

    fn is_reloading(&self, now: Timestamp) -> bool {
        self.ended.is_some_and(|ended| now.duration_since(ended) < RELOAD_TIME)
    }

    pub fn write(&self, places: &Places) -> Result<(), Error> {
        checkpoint()?;
        let path = places.profile_timer();
        let text = serde_json::to_string(self)
            .map_err(|cause| WriteError { path: path.clone(), cause: cause.into() })?;
        edit::update(&path, |_| Ok(format!("{text}\n"))).map(drop)
    }

    /// A new store would know of no profile, and so leave a timed one in for good.
    pub fn ensure_store_remains(places: &Places) -> Result<(), Error> {
        let is_running = |timer: Self| timer.ended.is_none() && timer.data_dir == places.data_dir;
        if Profiles::has_store(places) || !Self::read(places).is_some_and(is_running) {
            return Ok(());
        }
        refuse(format!(
            "the profile store is gone. Take the timed profile's rules out of {} by hand, then delete {}",
            places.shorten(&places.file(Scope::User)),
            places.shorten(&places.profile_timer()),
        ))
    }

    /// Makes sure that the hook wakes by `until`.
    pub fn arm(places: &Places, until: Timestamp) -> Result<(), Error> {
        let running = Self::read(places).filter(|timer| timer.ended.is_none());
        Self::new(places, running.map_or(until, |timer| timer.until.min(until))).write(places)
    }

    /// Brings the file in line with the store.
    pub fn follow(places: &Places, activation: Option<&Activation>) -> Result<(), Error> {
        let (old, now) = (Self::read(places), Timestamp::now());
        let new = match (activation.and_then(|activation| activation.until), old.clone()) {
            (Some(until), _) => Some(Self::new(places, until)),
            // Another store's profile is that store's to end.
            (None, Some(old)) if old.data_dir != places.data_dir => Some(old),
            (None, Some(old)) if old.until <= now => {
                Some(Self { ended: old.ended.or(Some(now)), ..old }).filter(|timer| timer.is_reloading(now))
            }
            (None, _) => None,
        };
        match new {
            _ if new == old => Ok(()),
            Some(timer) => timer.write(places),
            None => {
                checkpoint()?;
                let path = places.profile_timer();
                Ok(fs::remove_file(&path).map_err(|cause| WriteError { path, cause })?)
            }
        }
    }
}
