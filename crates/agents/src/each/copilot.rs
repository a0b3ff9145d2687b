//! GitHub Copilot CLI. Its `allow` overrides its own deny rules.
//!
//! It also runs the hooks in a project's `.claude` settings. Those events have Claude Code's names for the
//! tools, with Copilot's own fields, and take Claude Code's answer.

use std::path::Path;

use sayso_policy::edit::Dialect;
use sayso_policy::{Places, Scope};
use serde_json::{Value, json};

use super::{claude, stop};
use crate::event::Fields;
use crate::files::{Files, file_setting, json_at};
use crate::install::{Form, Hook, TIMEOUT_SECONDS};
use crate::tool::Tool;
use crate::{Agent, Event, EventError, Installed, patch};

pub static COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    types_unseen: false,
    gaps: &[],
    is_sender: |fields| {
        let is_borrowed =
            fields.has("timestamp") && !fields.has("transcript_path") && !fields.has("permission_mode");
        fields.has("toolArgs") || is_borrowed
    },
    read,
    reply: |event, answer| match event.name {
        Some(_) => stop(answer).map(claude::decision),
        None => stop(answer).map(
            |(verdict, why)| json!({"permissionDecision": verdict.as_str(), "permissionDecisionReason": why}),
        ),
    },
    allows: |_| None,
    files: Files {
        folder: ".copilot",
        moved_by: ("COPILOT_HOME", ""),
        in_folder: &["config.json", "settings.json", "permissions-config.json", "hooks", "installed-plugins"],
        elsewhere: &[".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json"],
    },
    hook: Some(Hook {
        user_file: "hooks/sayso.json",
        project_file: ".github/hooks/sayso.json",
        form: Form::Entries {
            events: &["preToolUse"],
            entry: |_, command| json!({"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS}),
            version: Some(1),
            dialect: Dialect::Strict,
        },
    }),
    obstacle,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&["PreToolUse"], &["PermissionRequest"])? {
        return Ok(());
    }
    let tool = Tool::of(fields)?;
    event.parts = match tool.name.as_str() {
        "bash" | "Bash" => tool.shell("Bash"),
        "powershell" => tool.shell("PowerShell"),
        "view" | "Read" => tool.file("Read", "path"),
        "create" | "Write" => tool.file("Write", "path"),
        "edit" | "Edit" if tool.input.contains_key("path") => tool.file("Edit", "path"),
        "apply_patch" | "Edit" => patch::parts(tool.require("input")?),
        "grep" | "rg" | "Grep" => {
            let paths = if tool.input.contains_key("paths") { "paths" } else { "path" };
            tool.search(paths, &["--hidden", "--glob=glob", "--type=type"])
        }
        "glob" | "Glob" => tool.listing("paths"),
        "web_fetch" => tool.like("WebFetch", "url"),
        "web_search" => tool.like("WebSearch", "query"),
        "task" | "Task" | "Agent" => tool.like("Agent", "agent_type"),
        "skill" => tool.like("Skill", "skill"),
        _ => tool.joined_mcp('-', &[]),
    }?;
    Ok(())
}

fn obstacle(places: &Places, installed: &Installed) -> Option<String> {
    let folder = COPILOT.files.folder(places);
    let own = ["config.json", "settings.json"].map(|name| folder.join(name));
    let shared =
        ["settings.json", "settings.local.json"].map(|it| places.project.join(".github/copilot").join(it));
    if let Some(file) = file_setting(&[own.clone(), shared].concat(), "/disableAllHooks", true) {
        return Some(format!("{} sets `disableAllHooks`", places.shorten(&file)));
    }
    let holds_project =
        |folder: &Value| folder.as_str().is_some_and(|it| places.project.starts_with(Path::new(it)));
    let is_trusted =
        json_at(&own[0])["trustedFolders"].as_array().is_some_and(|it| it.iter().any(holds_project));
    (installed.scope == Scope::Project && !is_trusted)
        .then(|| "it reads a project's hooks only once you trust the folder".into())
}
