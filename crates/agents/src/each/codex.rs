//! Codex CLI. It runs the call on an `ask`, and its `allow` also lets the call leave the sandbox.

use sayso_policy::edit::Dialect;
use sayso_policy::{Places, SETTINGS_LIMIT, Scope, install, read_text};
use serde_json::{Value, json};

use super::{claude, stop};
use crate::approval::sha256;
use crate::event::Fields;
use crate::files::{Files, json_at};
use crate::install::{Form, Hook, TIMEOUT_SECONDS};
use crate::tool::Tool;
use crate::{Agent, Event, EventError, Installed, patch};

pub static CODEX: Agent = Agent {
    name: "codex",
    title: "Codex CLI",
    types_unseen: true,
    gaps: &[
        "the guard does not see what it types into a running program, which shell a call picks, or its web searches",
    ],
    is_sender: |fields| fields.has("turn_id") && fields.has("model"),
    read,
    reply: |_, answer| stop(answer).map(claude::decision),
    allows: |_| None,
    files: Files {
        folder: ".codex",
        moved_by: ("CODEX_HOME", ""),
        in_folder: &["config.toml", "hooks.json", "rules", "plugins"],
        elsewhere: &[".codex/config.toml", ".codex/hooks.json", ".codex/rules", "/etc/codex"],
    },
    hook: Some(Hook {
        user_file: "hooks.json",
        project_file: ".codex/hooks.json",
        form: Form::Entries {
            events: &["PreToolUse"],
            entry: |_, command| json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}]}),
            version: None,
            dialect: Dialect::Strict,
        },
    }),
    obstacle,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&["PreToolUse"], &["PermissionRequest"])? {
        return Ok(());
    }
    event.can_ask = false;
    // The event's `cwd` is the call's, which the model chooses. The hook is started in the session's.
    event.project = Some(".".into());
    let tool = Tool::of(fields)?;
    event.parts = match tool.name.as_str() {
        "Bash" => tool.shell("Bash"),
        "apply_patch" => patch::parts(tool.require("command")?),
        "view_image" => tool.file("Read", "path"),
        "spawn_agent" => tool.like("Agent", "agent_type"),
        _ => tool.unknown(),
    }?;
    Ok(())
}

fn obstacle(places: &Places, installed: &Installed) -> Option<String> {
    let text = read_text(&CODEX.files.folder(places).join("config.toml"), SETTINGS_LIMIT).unwrap_or_default();
    let config: Value = toml::from_str(&text).unwrap_or_default();
    let is_trusted =
        |folder: &std::path::Path| config["projects"][&*folder.to_string_lossy()]["trust_level"] == "trusted";
    if config["features"]["hooks"] == false {
        return Some("`features.hooks` is off in its config.toml".into());
    }
    if installed.scope == Scope::Project && !is_trusted(&places.project) && !is_trusted(places.workspace()) {
        return Some("it reads a project's hooks only once you trust the project".into());
    }
    let groups = json_at(&installed.file)["hooks"]["PreToolUse"].take();
    let (place, group, handler) = groups.as_array()?.iter().enumerate().find_map(|(number, group)| {
        let handlers = group["hooks"].as_array()?;
        let at = handlers.iter().position(|handler| install::guard_in(handler).is_some())?;
        Some((format!("{number}:{at}"), group, &handlers[at]))
    })?;
    let state = &config["hooks"]["state"][format!("{}:pre_tool_use:{place}", installed.file.display())];
    if state["enabled"] == false {
        return Some("the hook is switched off; start `codex` and switch it on in /hooks".into());
    }
    (state["trusted_hash"] != review_hash(group, handler)?)
        .then(|| "it skips a hook that you have not reviewed; start `codex` and trust it in /hooks".into())
}

/// What Codex records at a review: a hash of the entry, with its defaults filled in and its keys in order.
fn review_hash(group: &Value, handler: &Value) -> Option<String> {
    let mut whole = json!({"async": false, "timeout": 600});
    whole.as_object_mut()?.extend(handler.as_object()?.clone());
    let mut identity = json!({"event_name": "pre_tool_use", "hooks": [whole]});
    identity.as_object_mut()?.extend(group.get("matcher").map(|it| ("matcher".to_owned(), it.clone())));
    identity.sort_all_objects();
    Some(format!("sha256:{}", sha256(&identity)))
}
