//! The names of the safeguards, and how strict each is.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Safeguard {
    LostWork,
    Data,
    Infrastructure,
    Publishing,
    Secrets,
    RemoteCode,
    System,
}

/// From the loosest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Off,
    #[default]
    Ask,
    Deny,
}

/// A level for each safeguard. By default all ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels([Level; Safeguard::ALL.len()]);

impl Safeguard {
    pub const ALL: [Self; 7] = [
        Self::LostWork,
        Self::Data,
        Self::Infrastructure,
        Self::Publishing,
        Self::Secrets,
        Self::RemoteCode,
        Self::System,
    ];
    /// The key that sets their levels in a settings file.
    pub const KEY: &str = "safeguards";
    /// In a setting, the name for every safeguard that the same file does not name.
    pub const EVERY: &str = "all";

    pub fn as_str(self) -> &'static str {
        match self {
            Self::LostWork => "lost-work",
            Self::Data => "data",
            Self::Infrastructure => "infrastructure",
            Self::Publishing => "publishing",
            Self::Secrets => "secrets",
            Self::RemoteCode => "remote-code",
            Self::System => "system",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|safeguard| safeguard.as_str() == name)
    }

    /// What it stops, in a few words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::LostWork => "deleting, overwriting or discarding what exists nowhere else",
            Self::Data => "dropping or resetting a database, volume, bucket or backup",
            Self::Infrastructure => "destroying resources in a cloud, cluster or hosted service",
            Self::Publishing => "publishing, deploying, merging, and pushes that can't be taken back",
            Self::Secrets => "printing or sending credentials",
            Self::RemoteCode => "running what was just downloaded or decoded",
            Self::System => "changing disks, power, owners, or files that run later",
        }
    }
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Off, Self::Ask, Self::Deny];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.as_str() == name)
    }
}

impl Levels {
    pub const OFF: Self = Self([Level::Off; Safeguard::ALL.len()]);

    pub fn from_fn(level: impl Fn(Safeguard) -> Level) -> Self {
        Self(Safeguard::ALL.map(level))
    }

    pub fn of(self, safeguard: Safeguard) -> Level {
        self.0[safeguard as usize]
    }
}

impl fmt::Display for Safeguard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.as_str())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.as_str())
    }
}
