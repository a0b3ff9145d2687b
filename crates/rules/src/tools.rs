//! The host's tools, as far as rules need to know them.

/// The built-in tools' canonical names.
#[rustfmt::skip]
pub const KNOWN: &[&str] = &[
    "Agent", "Artifact", "AskUserQuestion", "Bash", "Cd", "CronCreate", "CronDelete", "CronList", "Edit",
    "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep",
    "ListAgents", "ListMcpResourcesTool", "LSP", "Monitor", "NotebookEdit", "PowerShell", "PushNotification",
    "Read", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings", "ScheduleWakeup", "SendMessage",
    "SendUserFile", "ShareOnboardingGuide", "Skill", "TaskCreate", "TaskGet", "TaskList", "TaskOutput",
    "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WaitForMcpServers", "WebFetch", "WebSearch",
    "Workflow", "Write",
];

/// Today's name for a tool that was renamed; any other name as it is.
pub fn canonical(tool: &str) -> &str {
    match tool {
        "Task" => "Agent",
        "KillShell" | "KillBash" => "TaskStop",
        "BashOutput" | "BashOutputTool" | "AgentOutputTool" => "TaskOutput",
        other => other,
    }
}

/// The input field that a rule's own specifier stands for, and a parameter rule therefore can't.
pub fn primary_field(tool: &str) -> Option<&'static str> {
    match tool {
        "Bash" | "PowerShell" => Some("command"),
        "Read" | "Edit" | "Write" => Some("file_path"),
        "Grep" | "Glob" => Some("path"),
        "NotebookEdit" => Some("notebook_path"),
        "WebFetch" => Some("url"),
        _ => None,
    }
}

/// The server and, if there is one, the tool in `mcp__server__tool`.
pub fn mcp_parts(tool: &str) -> Option<(&str, Option<&str>)> {
    let rest = tool.strip_prefix("mcp__")?;
    Some(rest.split_once("__").map_or((rest, None), |(server, tool)| (server, Some(tool))))
}

/// The tool whose rules cover what a retired tool did.
pub fn heir(tool: &str) -> Option<&'static str> {
    match tool {
        "MultiEdit" => Some("Edit"),
        "LS" | "NotebookRead" => Some("Read"),
        _ => None,
    }
}

/// Whether `name` is an input field of a tool whose rules have a syntax of their own. Of an MCP tool, any may be.
pub fn has_parameter(tool: &str, name: &str) -> bool {
    let fields: &[&str] = match tool {
        "Bash" | "PowerShell" => {
            &["description", "timeout", "run_in_background", "dangerouslyDisableSandbox"]
        }
        "Read" => &["offset", "limit", "pages"],
        "Edit" => &["old_string", "new_string", "replace_all"],
        "Write" => &["content"],
        "NotebookEdit" => &["cell_id", "cell_type", "edit_mode", "new_source"],
        "Glob" => &["pattern"],
        "Grep" => &["pattern", "glob", "type", "output_mode", "multiline", "head_limit", "offset", "-i"],
        "WebFetch" => &["prompt"],
        "WebSearch" => &["query"],
        _ => return mcp_parts(tool).is_some(),
    };
    fields.contains(&name)
}
