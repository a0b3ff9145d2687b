//! pi, through an extension. It has no prompts of its own, so there is nothing to allow.

use sayso_policy::{Places, Scope};

use super::reply_to_plugin;
use crate::event::Fields;
use crate::files::{Files, json_at};
use crate::install::{Form, Hook};
use crate::tool::{Tool, decoded};
use crate::{Agent, Event, EventError, Installed};

pub static PI: Agent = Agent {
    name: "pi",
    title: "pi",
    types_unseen: false,
    gaps: &["with --no-extensions it loads no extension"],
    is_sender: |_| false,
    read,
    reply: reply_to_plugin,
    allows: |_| None,
    files: Files {
        folder: ".pi/agent",
        moved_by: ("PI_CODING_AGENT_DIR", ""),
        in_folder: &["settings.json", "trust.json", "extensions"],
        elsewhere: &[".pi/settings.json", ".pi/extensions"],
    },
    hook: Some(Hook {
        user_file: "extensions/sayso.js",
        project_file: ".pi/extensions/sayso.js",
        form: Form::Plugin(include_str!("../plugins/pi.js")),
    }),
    obstacle,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&["PreToolUse"], &[])? {
        return Ok(());
    }
    event.can_ask = fields.get(&["hasUI"])? == Some(true);
    event.project = event.cwd.clone();
    let tool = Tool { respell, ..Tool::of(fields)? };
    event.parts = match tool.name.as_str() {
        "bash" => tool.shell("Bash"),
        "powershell" => tool.shell("PowerShell"),
        "read" => tool.file("Read", "path"),
        "write" => tool.file("Write", "path"),
        "edit" => tool.file("Edit", "path"),
        "grep" => tool.search("path", &["--hidden", "--glob=glob"]),
        "find" | "ls" => tool.listing("path"),
        _ => tool.unknown(),
    }?;
    Ok(())
}

/// It takes `file://` addresses, and tries a plain space for any other kind.
fn respell(path: &str) -> String {
    let path = if path.starts_with("file://") { decoded(path) } else { path.to_owned() };
    path.replace(|it: char| it.is_whitespace() && !it.is_ascii(), " ")
}

fn obstacle(places: &Places, installed: &Installed) -> Option<String> {
    let trust = json_at(&PI.files.folder(places).join("trust.json"));
    let nearest = places.project.ancestors().find_map(|folder| trust[&*folder.to_string_lossy()].as_bool());
    (installed.scope == Scope::Project && nearest != Some(true))
        .then(|| "it loads a project's extensions only once you trust the project".into())
}
