//! Cursor, from its documentation: it has not been run. It also runs the hooks in Claude Code's settings.

use std::path::PathBuf;

use sayso_policy::edit::Dialect;
use serde_json::json;

use super::stop;
use crate::event::Fields;
use crate::files::Files;
use crate::install::{Form, Hook, TIMEOUT_SECONDS};
use crate::tool::Tool;
use crate::{Agent, Call, Event, EventError};

const GATES: [&str; 5] =
    ["preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile", "PreToolUse"];
#[rustfmt::skip]
const IDLE: [&str; 13] = [
    "postToolUse", "postToolUseFailure", "sessionStart", "sessionEnd", "beforeSubmitPrompt", "preCompact", "stop",
    "subagentStart", "subagentStop", "afterShellExecution", "afterMCPExecution", "afterFileEdit", "afterAgentResponse",
];

pub static CURSOR: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    types_unseen: true,
    gaps: &[
        "sayso has not been tested with it",
        "the guard does not see what it types into a running program",
        "only the rules of a workspace's first folder count",
    ],
    is_sender: |fields| fields.has("cursor_version") || fields.has("workspace_roots"),
    read,
    // With `failClosed`, no answer at all would block the call.
    reply: |_, answer| {
        Some(stop(answer).map_or(json!({}), |(verdict, why)| {
            json!({"permission": verdict.as_str(), "user_message": why, "agent_message": why})
        }))
    },
    allows: |_| None,
    files: Files {
        folder: ".cursor",
        moved_by: ("", ""),
        in_folder: &["hooks.json", "cli-config.json", "permissions.json"],
        elsewhere: &[".cursor/hooks.json", ".cursor/cli.json", ".cursor/permissions.json", "/etc/cursor"],
    },
    hook: Some(Hook {
        user_file: "hooks.json",
        project_file: ".cursor/hooks.json",
        form: Form::Entries {
            events: &["preToolUse", "beforeShellExecution", "beforeMCPExecution"],
            entry: |event, command| {
                let mut entry = json!({"command": command, "timeout": TIMEOUT_SECONDS, "failClosed": true});
                if event == "preToolUse" {
                    // Their own events do better: one can ask, and the other names the server.
                    entry["matcher"] = "^(?!Shell$|MCP:)".into();
                }
                entry
            },
            version: Some(1),
            dialect: Dialect::Commented,
        },
    }),
    obstacle: |_, _| None,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&GATES, &IDLE)? {
        return Ok(());
    }
    event.project = fields.get::<Vec<PathBuf>>(&["workspace_roots"])?.into_iter().flatten().next();
    event.can_ask = event.name.as_deref() == Some("beforeShellExecution");
    let alone = |tool, field: &str| {
        let content: String = fields.get(&[field])?.ok_or_else(|| EventError::Lacks(field.into()))?;
        Ok(vec![Call::new(tool, &content).into()])
    };
    event.parts = match event.name.as_deref() {
        Some("beforeShellExecution") => alone("Bash", "command"),
        Some("beforeReadFile") => alone("Read", "file_path"),
        Some("beforeMCPExecution") => {
            let (tool, server) = (Tool::of(fields)?, fields.get::<String>(&["mcp_server_name"])?);
            Ok(vec![tool.mcp(server.as_deref().unwrap_or("unknown"), &tool.name)])
        }
        _ => {
            let mut tool = Tool::of(fields)?;
            match tool.name.as_str() {
                "Shell" => tool.shell_in("cwd", &mut event.cwd),
                "Read" => tool.file("Read", "file_path"),
                "Write" => tool.file("Write", "file_path"),
                "Delete" => {
                    tool.input.insert("content".into(), "".into());
                    tool.file("Edit", "file_path")
                }
                "Grep" => tool.search("file_path", &["--hidden", "--glob=glob"]),
                "List" | "ReadLints" => tool.listing("file_path"),
                "Fetch" => tool.like("WebFetch", "url"),
                name => name
                    .strip_prefix("MCP:")
                    .map_or_else(|| tool.unknown(), |it| Ok(vec![tool.mcp("unknown", it)])),
            }
        }
    }?;
    Ok(())
}
