//! Qwen Code. It takes an `allow` only when it is about to prompt.

use std::path::PathBuf;

use sayso_policy::edit::Dialect;
use sayso_policy::{Places, Scope, Trust, Verdict};
use serde_json::{Value, json};

use super::{claude, gemini, stop};
use crate::event::Fields;
use crate::files::{Files, file_setting, json_at};
use crate::install::{Form, Hook, TIMEOUT_SECONDS, blocking_on_failure};
use crate::tool::Tool;
use crate::{Agent, Answer, Event, EventError, Installed, Moment};

const EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];
/// In a path, it drops a backslash before one of these.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

pub static QWEN: Agent = Agent {
    name: "qwen",
    title: "Qwen Code",
    types_unseen: false,
    gaps: &[],
    is_sender: |fields| {
        fields.has("tool_call_id") && fields.has("timestamp") && fields.has("permission_mode")
    },
    read,
    reply,
    allows,
    files: Files {
        folder: ".qwen",
        moved_by: ("QWEN_HOME", ""),
        in_folder: &["settings.json", "trustedFolders.json", "extensions", ".env"],
        elsewhere: &[".qwen/settings.json", ".qwen/.env", "/etc/qwen-code"],
    },
    hook: Some(Hook {
        user_file: "settings.json",
        project_file: ".qwen/settings.json",
        form: Form::Entries {
            events: &EVENTS,
            entry: |_, command| json!({"hooks": [{"type": "command", "command": blocking_on_failure(command), "timeout": TIMEOUT_SECONDS}]}),
            version: None,
            dialect: Dialect::Commented,
        },
    }),
    obstacle,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&EVENTS, &[])? {
        return Ok(());
    }
    if event.name.as_deref() == Some("PermissionRequest") {
        event.moment = Moment::BeforePrompt;
    }
    event.project = event.cwd.clone();
    match event.mode_name.as_deref() {
        Some("yolo") => event.mode_name = Some("bypassPermissions".into()),
        Some("auto_edit" | "auto-edit") => event.mode_name = Some("acceptEdits".into()),
        _ => {}
    }
    let tool = Tool { respell, ..Tool::of(fields)? };
    event.parts = match tool.name.as_str() {
        "run_shell_command" | "monitor" => tool.shell_in("directory", &mut event.cwd),
        "read_file" | "zoom_image" => tool.file("Read", "file_path"),
        "write_file" => tool.file("Write", "file_path"),
        "edit" => tool.file("Edit", "file_path"),
        "notebook_edit" => tool.file("NotebookEdit", "notebook_path"),
        "grep_search" => tool.search("path", &["--glob=glob"]),
        "glob" | "list_directory" => tool.listing("path"),
        "web_fetch" => tool.like("WebFetch", "url"),
        "web_search" => tool.like("WebSearch", "query"),
        "agent" => tool.like("Agent", "subagent_type"),
        "skill" => tool.like("Skill", "skill"),
        _ => tool.unknown(),
    }?;
    Ok(())
}

fn respell(path: &str) -> String {
    ESCAPED.chars().fold(path.trim().to_owned(), |path, it| path.replace(&format!("\\{it}"), &it.to_string()))
}

fn reply(event: &Event, answer: Answer) -> Option<Value> {
    let decision = match (event.moment, answer?) {
        (Moment::BeforePrompt, (Verdict::Allow, _)) => json!({"behavior": "allow"}),
        (Moment::BeforePrompt, (Verdict::Deny, reason)) => json!({"behavior": "deny", "message": reason}),
        (Moment::BeforePrompt, (Verdict::Ask, _)) => return None,
        _ => return stop(answer).map(claude::decision),
    };
    Some(json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
}

fn settings(places: &Places) -> [PathBuf; 3] {
    let user = QWEN.files.folder(places).join("settings.json");
    [user, places.project.join(".qwen/settings.json"), "/etc/qwen-code/settings.json".into()]
}

/// An `allow` also answers the prompts of its own ask rules, so there must be none.
fn allows(places: &Places) -> Option<Trust> {
    let asks =
        |file: &PathBuf| json_at(file)["permissions"]["ask"].as_array().is_some_and(|it| !it.is_empty());
    (!settings(places).iter().any(asks)).then(|| {
        match gemini::is_trusted(&QWEN.files.folder(places), places) {
            Some(true) => Trust::Trusted,
            Some(false) => Trust::Untrusted,
            None => Trust::AsRecorded,
        }
    })
}

fn obstacle(places: &Places, installed: &Installed) -> Option<String> {
    let files = settings(places);
    if let Some(file) = file_setting(&files, "/disableAllHooks", true) {
        return Some(format!("{} sets `disableAllHooks`", places.shorten(&file)));
    }
    let is_trusted = file_setting(&files[..1], "/security/folderTrust/enabled", true).is_some()
        && gemini::is_trusted(&QWEN.files.folder(places), places) == Some(true);
    (installed.scope == Scope::Project && !is_trusted)
        .then(|| "a project's hooks need `security.folderTrust.enabled` and a folder that you trust".into())
}
