mod editing;
pub mod faults;
mod switching;

use std::fs;

use sayso_policy::{Places, Scope};
use tempfile::TempDir;

use crate::{Drift, Lists, Profile, Profiles, Servers};

/// Laid out as no program would write it.
const OWN: &str = "\u{feff}{\r\n\t\"model\" : \"opus\",\r\n\t\"permissions\": {\r\n\t\t\"allow\": [ \"Bash(make *)\",  \"Read\", 7 ],\r\n\t\t\"deny\": [\"Bash(sudo *)\", \"Read(./private/**)\"]\r\n\t}\r\n}";

struct Home {
    _root: TempDir,
    places: Places,
}

impl Home {
    fn empty() -> Self {
        let root = TempDir::new().unwrap();
        Self { places: Places::new(root.path(), root.path().join("project")), _root: root }
    }

    /// With the user's settings and a profile, `work`.
    fn new() -> Self {
        let home = Self::empty();
        home.write(OWN);
        let rules = lists("allow=WebSearch; allow=Read; ask=Edit; deny=Bash(sudo *); deny=WebFetch");
        let work = Profile { name: "work".into(), description: "For work".into(), rules };
        home.open().create(work, false, &servers()).unwrap();
        home
    }

    fn with_active(name: &str) -> Self {
        let home = Self::new();
        home.open().activate(name, &servers(), None).unwrap();
        home
    }

    fn open(&self) -> Profiles {
        Profiles::open(&self.places).unwrap()
    }

    fn write(&self, text: &str) {
        fs::create_dir_all(&self.places.claude_dir).unwrap();
        fs::write(self.places.file(Scope::User), text).unwrap();
    }

    fn text(&self) -> String {
        fs::read_to_string(self.places.file(Scope::User)).unwrap()
    }

    fn rules(&self) -> Lists {
        Lists::read(&self.text()).unwrap()
    }

    fn edit_by_hand(&self, added: &str, removed: &str) {
        self.write(&lists(added).add_to(&lists(removed).remove_from(&self.text()).unwrap()).unwrap());
    }
}

fn servers() -> Servers {
    Servers::from_iter(["bach-files", "bach-code", "slack"])
}

fn lists(entries: &str) -> Lists {
    let parted = entries.split("; ").filter_map(|entry| entry.split_once('='));
    parted.map(|(verdict, rule)| (verdict.parse().unwrap(), rule)).collect()
}

fn change(added: &str, removed: &str) -> Drift {
    Drift { added: lists(added), removed: lists(removed) }
}
