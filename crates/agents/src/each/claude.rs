//! Claude Code, and the Agent SDK that holds it. Its calls need no translation.

use sayso_policy::{Trust, Verdict};
use serde_json::{Value, json};

use crate::event::Fields;
use crate::files::Files;
use crate::{Agent, Call, Event, EventError, Moment};

pub static CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    types_unseen: false,
    gaps: &[],
    is_sender: |_| true,
    read,
    reply: |_, answer| answer.map(decision),
    allows: |_| Some(Trust::AsRecorded),
    // Its files hold the policy, which knows them.
    files: Files { folder: ".claude", moved_by: ("CLAUDE_CONFIG_DIR", ""), in_folder: &[], elsewhere: &[] },
    hook: None,
    obstacle: |_, _| None,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    event.transcript_path = fields.get(&["transcript_path"])?;
    match event.name.as_deref() {
        Some("PostToolUse") => event.moment = Moment::AfterCall,
        Some("SessionStart") => event.moment = Moment::Start,
        _ => drop(event.is_gate(&["PreToolUse"], &["PermissionRequest"])?),
    }
    let Some(tool) = fields.get(&["tool_name", "tool"])? else { return Ok(()) };
    let call = Call { tool, input: fields.get(&["tool_input", "input"])?.unwrap_or_default() };
    if event.moment == Moment::BeforeCall && call.tool == "Bash" && call.command().is_none() {
        return Err(EventError::Lacks("command".into()));
    }
    event.parts.push(call.into());
    Ok(())
}

/// Other agents have copied this shape.
pub fn decision((verdict, reason): (Verdict, &str)) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": verdict.as_str(),
        "permissionDecisionReason": reason,
    }})
}
