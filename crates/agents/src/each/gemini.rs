//! Gemini CLI. Its `allow` changes nothing.

use std::path::Path;

use sayso_policy::Places;
use sayso_policy::edit::Dialect;
use serde_json::{Value, json};

use super::stop;
use crate::event::Fields;
use crate::files::{Files, file_setting, json_at};
use crate::install::{Form, Hook, TIMEOUT_SECONDS, blocking_on_failure};
use crate::tool::{Parts, Tool, decoded};
use crate::{Agent, Event, EventError, Installed};

#[rustfmt::skip]
const IDLE: [&str; 7] =
    ["AfterTool", "BeforeAgent", "AfterAgent", "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress"];

pub static GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    types_unseen: false,
    gaps: &["it runs no hook in an untrusted folder, or for an editor that drives it (--acp)"],
    is_sender: |fields| {
        fields.get::<String>(&["hook_event_name"]).is_ok_and(|it| it.as_deref() == Some("BeforeTool"))
    },
    read,
    reply: |_, answer| {
        // A prompt shows only the message.
        stop(answer)
            .map(|(verdict, why)| json!({"decision": verdict.as_str(), "reason": why, "systemMessage": why}))
    },
    allows: |_| None,
    files: Files {
        folder: ".gemini",
        moved_by: ("GEMINI_CLI_HOME", ".gemini"),
        in_folder: &["settings.json", "trustedFolders.json", "policies", "extensions", ".env"],
        elsewhere: &[".gemini/settings.json", ".gemini/policies", ".gemini/.env", "/etc/gemini-cli"],
    },
    hook: Some(Hook {
        user_file: "settings.json",
        project_file: ".gemini/settings.json",
        form: Form::Entries {
            events: &["BeforeTool"],
            entry: |_, command| {
                let (command, timeout) = (blocking_on_failure(command), TIMEOUT_SECONDS * 1000);
                json!({"hooks": [{"name": "sayso", "type": "command", "command": command, "timeout": timeout}]})
            },
            version: None,
            dialect: Dialect::Commented,
        },
    }),
    obstacle,
};

fn read(fields: &Fields, event: &mut Event) -> Result<(), EventError> {
    if !event.is_gate(&["BeforeTool"], &IDLE)? {
        return Ok(());
    }
    event.project = event.cwd.clone();
    let tool = Tool { respell, ..Tool::of(fields)? };
    let mcp: Value = fields.get(&["mcp_context"])?.unwrap_or_default();
    event.parts = match (tool.name.as_str(), mcp["server_name"].as_str().zip(mcp["tool_name"].as_str())) {
        (_, Some((server, name))) => Ok(vec![tool.mcp(server, name)]),
        ("run_shell_command", _) => tool.shell_in("dir_path", &mut event.cwd),
        ("read_file", _) => tool.file("Read", "file_path"),
        ("write_file", _) => tool.file("Write", "file_path"),
        ("replace", _) => replace(&tool, event.cwd.as_deref().unwrap_or(Path::new(""))),
        ("grep_search", _) if tool.input.get("no_ignore") == Some(&true.into()) => {
            tool.search("dir_path", &["--glob=include_pattern", "--no-ignore"])
        }
        ("grep_search", _) => tool.search("dir_path", &["--glob=include_pattern"]),
        ("read_many_files", _) => {
            let by_glob = tool.search("", &["--hidden", "--no-ignore", "--glob=include"])?;
            Ok([by_glob, tool.search("include", &["--hidden", "--no-ignore"])?].concat())
        }
        ("glob" | "list_directory", _) => tool.listing("dir_path"),
        ("web_fetch", _) => {
            let words =
                tool.texts("prompt").into_iter().chain(tool.text("url")).flat_map(str::split_whitespace);
            let parts: Vec<_> =
                words.filter(|it| it.contains("://")).map(|it| tool.part("WebFetch", it)).collect();
            if parts.is_empty() { tool.like("WebFetch", "url") } else { Ok(parts) }
        }
        ("google_web_search", _) => tool.like("WebSearch", "query"),
        ("invoke_agent", _) => tool.like("Agent", "agent_name"),
        ("activate_skill", _) => tool.like("Skill", "name"),
        _ => tool.unknown(),
    }?;
    Ok(())
}

fn respell(path: &str) -> String {
    let path = path.replace('\0', "");
    decoded(path.strip_prefix('@').map_or(&path, |rest| rest.trim_start_matches(['/', '\\'])))
}

/// Given a relative path that is not there, the tool looks through the project for a file that ends so.
fn replace(tool: &Tool, cwd: &Path) -> Parts {
    let mut parts = tool.file("Edit", "file_path")?;
    let path = respell(tool.require("file_path")?);
    if Path::new(&path).is_relative() && tool.text("old_string").is_some() && !cwd.join(&path).exists() {
        let (name, ending) = (Path::new(&path).file_name(), path.replace('\\', "/"));
        let files = ignore::WalkBuilder::new(cwd).hidden(false).build().flatten();
        let found =
            files.filter(|file| Some(file.file_name()) == name).map(|it| it.path().display().to_string());
        parts.extend(found.filter(|file| file.ends_with(&ending)).map(|file| tool.part("Edit", &file)));
    }
    Ok(parts)
}

/// What the nearest entry of a `trustedFolders.json` says of the project.
pub fn is_trusted(folder: &Path, places: &Places) -> Option<bool> {
    let entries = json_at(&folder.join("trustedFolders.json"));
    let covers = |(path, level): &(&String, &Value)| {
        let path = Path::new(path);
        places.project.starts_with(path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path))
    };
    let (_, level) = entries.as_object()?.iter().filter(covers).max_by_key(|(path, _)| path.len())?;
    Some(level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

fn obstacle(places: &Places, _: &Installed) -> Option<String> {
    let folder = GEMINI.files.folder(places);
    let files = [folder.join("settings.json"), places.project.join(".gemini/settings.json")];
    let lists_it = |file: &&std::path::PathBuf| {
        json_at(file)["hooksConfig"]["disabled"]
            .as_array()
            .is_some_and(|names| names.contains(&"sayso".into()))
    };
    if let Some(file) =
        file_setting(&files, "/hooksConfig/enabled", false).or(files.iter().find(lists_it).cloned())
    {
        return Some(format!("`hooksConfig` in {} switches it off", places.shorten(&file)));
    }
    let needs_trust = file_setting(&files[..1], "/security/folderTrust/enabled", false).is_none();
    (needs_trust && is_trusted(&folder, places) != Some(true)).then(|| {
        "it runs no hook in a folder that you have not trusted; start `gemini` here and trust it".into()
    })
}
