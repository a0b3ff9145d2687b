//! The tasks that Poe the Poet and PDM keep in `pyproject.toml`.

use std::path::Path;

use sayso_rules::paths::normalize_from as normalize;
use serde_json::Value;

use crate::files::{Files, entries, items, strings};
use crate::task::{Task, TaskStep, UNKNOWN, fill, shell_line};

pub fn read(files: &Files, folder: &Path, table: &str) -> Option<Vec<Task>> {
    let file = files.first(folder, &["pyproject.toml"])?;
    let manifest = files.toml(&file).unwrap_or_default();
    let tasks = manifest.pointer(table).unwrap_or(&Value::Null);
    let task = |(name, task): (&String, &Value)| {
        let mut steps = steps(task, tasks);
        let hooks = [format!("pre_{name}"), format!("post_{name}"), "pre_run".into(), "post_run".into()];
        steps.extend(hooks.into_iter().filter(|hook| tasks.get(hook).is_some()).map(TaskStep::Needs));
        let moves_to = task["cwd"].as_str().or(task["working_dir"].as_str()).unwrap_or("");
        let hidden = ["_", "pre_", "post_"].iter().any(|start| name.starts_with(start));
        Task { hidden, ..Task::new(name, &file, &normalize(folder, Path::new(moves_to)), steps) }
    };
    Some(entries(tasks).map(task).collect())
}

fn steps(task: &Value, tasks: &Value) -> Vec<TaskStep> {
    let shell = |text: &str| fill(text, "{args", "}", |_| UNKNOWN.to_owned());
    // An item of a list names another task, with or without arguments, or is a task itself.
    let item = |item: &Value| match item.as_str().map(|text| text.split_once(' ').unwrap_or((text, ""))) {
        Some((name, "")) if tasks.get(name).is_some() => vec![TaskStep::Needs(name.to_owned())],
        Some((name, arguments)) if tasks.get(name).is_some() => {
            let command = tasks[name].as_str().or(tasks[name]["cmd"].as_str());
            let with_arguments =
                command.map(|command| TaskStep::Shell(shell(&format!("{command} {arguments}"))));
            with_arguments.into_iter().chain([TaskStep::Needs(name.to_owned())]).collect()
        }
        _ => steps(item, tasks),
    };
    let field = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        ("cmd", Value::Array(_)) => vec![TaskStep::Main(shell(&shell_line(strings(value))))],
        ("cmd" | "shell", Value::String(text)) => vec![TaskStep::Main(shell(text.trim()))],
        ("sequence" | "parallel" | "composite" | "deps" | "ref", _) => {
            items(value).iter().flat_map(item).collect()
        }
        ("uses", _) => entries(value).flat_map(|(_, task)| item(task)).collect(),
        ("script" | "call" | "expr" | "switch" | "interpreter", _) => {
            vec![TaskStep::Unread(format!("{key} = {value}"))]
        }
        _ => Vec::new(),
    };
    match task {
        Value::String(text) => vec![TaskStep::Main(shell(text.trim()))],
        Value::Array(list) => list.iter().flat_map(item).collect(),
        _ => entries(task).flat_map(field).collect(),
    }
}
