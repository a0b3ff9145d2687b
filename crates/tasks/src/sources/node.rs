//! The scripts of `package.json` and the tasks of `deno.json`.

use std::path::Path;

use serde_json::Value;

use crate::files::{Files, entries, strings};
use crate::task::{Task, TaskStep};

/// Scripts that the package manager runs by itself.
const LIFECYCLE: &[&str] = &[
    "dependencies",
    "install",
    "postinstall",
    "postpack",
    "postpublish",
    "postversion",
    "preinstall",
    "prepack",
    "prepare",
    "prepublish",
    "prepublishOnly",
    "preversion",
    "version",
];

pub fn package(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let file = files.first(folder, &["package.json"])?;
    let package = files.json(&file).unwrap_or_default();
    let scripts = &package["scripts"];
    let exists = |name: &str| scripts[name].is_string();
    let task = |(name, body): (&String, &Value)| {
        let mut steps = vec![TaskStep::Main(body.as_str()?.to_owned())];
        let hooks = [format!("pre{name}"), format!("post{name}")];
        steps.extend(hooks.into_iter().filter(|hook| exists(hook)).map(TaskStep::Needs));
        let is_hook = ["pre", "post"].iter().any(|start| name.strip_prefix(start).is_some_and(exists));
        Some(Task {
            hidden: is_hook || LIFECYCLE.contains(&name.as_str()),
            ..Task::new(name, &file, folder, steps)
        })
    };
    Some(entries(scripts).filter_map(task).collect())
}

pub fn deno(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let file = files.first(folder, &["deno.json", "deno.jsonc"])?;
    let config = files.json_with_comments(&file).unwrap_or_default();
    let task = |(name, task): (&String, &Value)| {
        let command = task.as_str().or(task["command"].as_str()).map(|text| TaskStep::Main(text.to_owned()));
        let needs = strings(&task["dependencies"]).map(|name| TaskStep::Needs(name.to_owned()));
        Task::new(name, &file, folder, needs.chain(command).collect())
    };
    Some(entries(&config["tasks"]).map(task).collect())
}
