//! How much a command can do.

use std::fmt;

/// Ordered from harmless to anything: an option raises a command to the greater of two classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Changes nothing, prints no secret, and contacts no host that the command line chooses.
    Reads,
    /// Runs the project's own build, tests or linters.
    Builds,
    Changes,
    /// Contacts a host that the command line chooses.
    Fetches,
    Deletes,
    /// Changes something beyond this machine.
    Publishes,
    RunsAnything,
    #[default]
    Unknown,
}

impl Class {
    pub const ALL: [Self; 8] = [
        Self::Reads,
        Self::Builds,
        Self::Changes,
        Self::Fetches,
        Self::Deletes,
        Self::Publishes,
        Self::RunsAnything,
        Self::Unknown,
    ];

    /// The word for it in the catalog.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reads => "reads",
            Self::Builds => "builds",
            Self::Changes => "changes",
            Self::Fetches => "fetches",
            Self::Deletes => "deletes",
            Self::Publishes => "publishes",
            Self::RunsAnything => "runs",
            Self::Unknown => "unknown",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|class| class.name() == name)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
