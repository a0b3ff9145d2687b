//! The faulty hooks for which the host drops a file: those that may have been meant to stop calls.

use jsonc_parser::ast::Value;

use super::shape::Misfit;
use super::shape::Shape::{self, *};
use crate::json;

/// The events whose hooks can stop a call. A fault in another event's costs only that hook.
const GATING_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];
#[rustfmt::skip]
const OTHER_EVENTS: &[&str] = &[
    "SessionStart", "Setup", "InstructionsLoaded", "UserPromptSubmit", "UserPromptExpansion",
    "MessageDisplay", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionDenied",
    "Notification", "SubagentStart", "SubagentStop", "TaskCreated", "TaskCompleted", "Stop", "StopFailure",
    "TeammateIdle", "ConfigChange", "CwdChanged", "DirectoryAdded", "FileChanged", "WorktreeCreate",
    "WorktreeRemove", "PreCompact", "PostCompact", "SessionEnd", "Elicitation", "ElicitationResult",
];

/// Whether it names an event of Claude Code's whose hooks can't stop a call.
pub fn is_other_hook_event(name: &str) -> bool {
    OTHER_EVENTS.contains(&name)
}

/// Top-level keys under which the names are the user's own.
const NOT_SEARCHED: [&str; 4] = ["env", "enabledPlugins", "mcpServers", "pluginConfigs"];
/// How deep the host looks for a hook outside its place.
const SEARCH_DEPTH: usize = 4;

#[rustfmt::skip]
const HANDLER: Shape = Both(
    &Record(&[
        ("type", Required(&OneOf(&["command", "prompt", "agent", "http", "mcp_tool"]))),
        ("timeout", Within(f64::MIN_POSITIVE..=f64::MAX, "above 0")),
        ("if", Text), ("statusMessage", Text), ("once", Flag),
    ]),
    &ByType(&[
        ("command", Record(&[
            ("command", Required(&Text)), ("args", List(&Text)), ("async", Flag), ("asyncRewake", Flag),
            ("shell", OneOf(&["bash", "powershell"])),
        ])),
        ("prompt", Record(&[("prompt", Required(&Text))])),
        ("agent", Record(&[("prompt", Required(&Text))])),
        ("http", Record(&[("url", Required(&Url))])),
        ("mcp_tool", Record(&[("server", Required(&Text)), ("tool", Required(&Text))])),
    ]),
);
const GROUPS: Shape =
    Either(&List(&Record(&[("matcher", Text), ("hooks", Required(&List(&HANDLER)))])), &Null);

/// The first such hook.
pub(super) fn misfit(root: &Value) -> Option<Misfit> {
    let in_place = |hooks| GATING_EVENTS.iter().find_map(|event| GROUPS.check_field(hooks, event).err());
    let misfit = json::get(root, "hooks").and_then(in_place).map(|misfit| misfit.under("hooks"));
    misfit.or_else(|| misplaced(root, None, 0, false))
}

/// Looks for a gating event outside `hooks`, and for a list of hooks that has no event.
fn misplaced(value: &Value, parent: Option<&str>, depth: usize, has_event: bool) -> Option<Misfit> {
    if depth > SEARCH_DEPTH || (depth == 1 && parent.is_some_and(|key| NOT_SEARCHED.contains(&key))) {
        return None;
    }
    let keys_are_events = depth == 1 && parent == Some("hooks");
    let in_object = json::entries(value).find_map(|(key, inner)| {
        let problem = |text: &str| Some(Misfit::new(inner, text.to_owned()));
        let misfit = if GATING_EVENTS.contains(&key) {
            let is_empty = inner.as_null_keyword().is_some() || json::one_or_many(inner).is_empty();
            problem("belongs directly under the top-level `hooks`").filter(|_| !keys_are_events && !is_empty)
        } else if key == "hooks"
            && !has_event
            && json::elements(inner).iter().any(|hook| hook.as_object().is_some())
        {
            problem("is a list of hooks that stands under no event's name")
        } else {
            let is_event = OTHER_EVENTS.contains(&key) || (keys_are_events && inner.as_array().is_some());
            misplaced(inner, Some(key), depth + 1, has_event || is_event)
        };
        misfit.map(|misfit| misfit.under(key))
    });
    in_object.or_else(|| {
        json::elements(value).iter().find_map(|entry| misplaced(entry, None, depth + 1, has_event))
    })
}
