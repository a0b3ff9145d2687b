//! The servers that installed and enabled plugins bring.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Configured, Origin, items, speaks_for_user};
use crate::Policy;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plugin {
    /// From its manifest, which may differ from its name in the marketplace.
    pub name: String,
    /// The values of `CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA`.
    pub root: PathBuf,
    pub data: PathBuf,
}

pub(super) fn add(found: &mut Configured, policy: &Policy) {
    let moved = std::env::var_os("CLAUDE_CODE_PLUGIN_CACHE_DIR").filter(|folder| !folder.is_empty());
    let folder = moved.map_or_else(|| policy.places().claude_dir.join("plugins"), PathBuf::from);
    let installed = found.read(&folder.join("installed_plugins.json"));
    for (id, installs) in installed["plugins"].as_object().into_iter().flatten() {
        if let Some(root) = root_for(installs, &policy.places().project).filter(|_| is_enabled(policy, id)) {
            let data_name = id.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
            add_plugin(found, id, root, folder.join("data").join(data_name));
        }
    }
}

fn is_enabled(policy: &Policy, id: &str) -> bool {
    policy.accepted_files().find_map(|file| {
        let (_, enabled) = file.keys.enabled_plugins.iter().find(|(named, _)| named == id)?;
        (!enabled || speaks_for_user(policy, file.scope())).then_some(*enabled)
    }) == Some(true)
}

/// The copy installed for this project, else the one for all projects, else any.
fn root_for<'a>(installs: &'a Value, project: &Path) -> Option<&'a Path> {
    let fit = |install: &&Value| match install["projectPath"].as_str() {
        Some(path) if project.starts_with(path) => 0,
        None => 1,
        Some(_) => 2,
    };
    items(installs).min_by_key(fit).unwrap_or(installs)["installPath"].as_str().map(Path::new)
}

fn add_plugin(found: &mut Configured, id: &str, root: &Path, data: PathBuf) {
    let manifest_file = root.join(".claude-plugin/plugin.json");
    let manifest = found.read(&manifest_file);
    let name = manifest["name"].as_str().or(id.split('@').next()).unwrap_or(id).to_owned();
    let origin = Origin::Plugin(Plugin { name, root: root.to_owned(), data });
    let declared = &manifest["mcpServers"];
    let declared = declared.as_array().map_or(std::slice::from_ref(declared), Vec::as_slice);
    for entry in declared.iter().chain([&Value::from(".mcp.json")]) {
        match entry.as_str() {
            None => found.add(entry, &origin, &manifest_file),
            // A bundle is an archive that the host unpacks elsewhere.
            Some(path) if path.ends_with(".mcpb") || path.ends_with(".dxt") => {}
            Some(path) => {
                let file = root.join(path);
                let listed = found.read(&file);
                found.add(listed.get("mcpServers").unwrap_or(&listed), &origin, &file);
            }
        }
    }
}
