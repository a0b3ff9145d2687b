//! OpenCode, through a plugin. A plugin can't ask, and to answer a prompt would override the user's ask rules.

use super::reply_to_plugin;
use crate::event::Fields;
use crate::files::Files;
use crate::install::{Form, Hook};
use crate::tool::Tool;
use crate::{Agent, Event, EventError, patch};

pub static OPENCODE: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    types_unseen: false,
    gaps: &["with --pure it loads no plugin"],
    is_sender: |_| false,
    read,
    reply: reply_to_plugin,
    allows: |_| None,
    files: Files {
        folder: ".config/opencode",
        moved_by: ("XDG_CONFIG_HOME", "opencode"),
        in_folder: &["opencode.json", "opencode.jsonc", "config.json", "plugins", "plugin", "tools", "tool"],
        elsewhere: &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
            ".opencode/plugins",
            ".opencode/plugin",
            ".opencode/tools",
            ".opencode/tool",
            "~/.opencode",
        ],
    },
    hook: Some(Hook {
        user_file: "plugins/sayso.js",
        project_file: ".opencode/plugins/sayso.js",
        form: Form::Plugin(include_str!("../plugins/opencode.js")),
    }),
    obstacle: |_, _| None,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&["PreToolUse"], &[])? {
        return Ok(());
    }
    event.can_ask = false;
    event.project = event.cwd.clone();
    let tool = Tool::of(fields)?;
    event.parts = match tool.name.as_str() {
        "bash" => tool.shell_in("workdir", &mut event.cwd),
        "read" => tool.file("Read", "filePath"),
        "write" => tool.file("Write", "filePath"),
        "edit" | "multiedit" => tool.file("Edit", "filePath"),
        "apply_patch" => patch::parts(tool.require("patchText")?),
        "grep" => tool.search("path", &["--hidden", "--glob=include"]),
        "glob" | "list" => tool.listing("path"),
        "webfetch" => tool.like("WebFetch", "url"),
        "websearch" => tool.like("WebSearch", "query"),
        "task" => tool.like("Agent", "subagent_type"),
        "skill" => tool.like("Skill", "name"),
        "plan_enter" | "plan_exit" => tool.unknown(),
        _ => tool.joined_mcp('_', &fields.get::<Vec<String>>(&["servers"])?.unwrap_or_default()),
    }?;
    Ok(())
}
