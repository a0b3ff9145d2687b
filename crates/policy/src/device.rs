//! The policy that a Mac's device management delivers, as a property list with the keys of a settings file.

use std::path::Path;

use serde_json::Value;

use crate::{Scope, SettingsFile};

const FOLDER: &str = "/Library/Managed Preferences";
const NAME: &str = "com.anthropic.claudecode.plist";

/// The one for this user, or else the one for the whole machine.
pub fn policy() -> Option<SettingsFile> {
    let own = std::env::var_os("USER").map(|user| Path::new(FOLDER).join(user).join(NAME));
    own.into_iter().chain([Path::new(FOLDER).join(NAME)]).find(|path| path.exists()).map(|path| read(&path))
}

fn read(path: &Path) -> SettingsFile {
    match plist::from_file::<_, Value>(path) {
        Ok(keys) => SettingsFile::parse(Scope::Managed, path, format!("{keys:#}")),
        Err(error) => SettingsFile::unreadable(Scope::Managed, path, &std::io::Error::other(error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_rules_of_a_property_list() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(NAME);
        plist::to_file_binary(&path, &serde_json::json!({"permissions": {"deny": ["Read(.env)"]}})).unwrap();
        assert_eq!(read(&path).rules[0].text, "Read(.env)");
        std::fs::write(&path, "<plist><dict>").unwrap();
        assert!(read(&path).is_unreadable());
    }
}
