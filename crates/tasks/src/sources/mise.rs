//! The tasks of mise: tables in its configuration, and scripts in its task folders.

use std::path::Path;

use sayso_rules::paths::normalize_from as normalize;
use serde_json::Value;

use super::MAX_NESTING;
use crate::files::{Files, entries, file_name, items, strings};
use crate::task::{Task, TaskStep, UNKNOWN, fill, is_shell_script, script_step, shell_line};

const CONFIGS: &[&str] = &[
    "mise.toml",
    ".mise.toml",
    "mise.local.toml",
    ".mise.local.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
];
const TASK_FOLDERS: &[&str] =
    &["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];

pub fn read(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let mut tasks = Vec::new();
    let mut included: Vec<String> = TASK_FOLDERS.iter().map(|&name| name.to_owned()).collect();
    for file in CONFIGS.iter().map(|name| folder.join(name)) {
        let Some(config) = files.toml(&file) else { continue };
        tasks
            .extend(entries(&config["tasks"]).map(|(name, table)| task(name, table, &config, &file, folder)));
        included.extend(strings(&config["task_config"]["includes"]).map(str::to_owned));
    }
    for path in included.iter().map(|name| normalize(folder, Path::new(name))) {
        scripts(files, &path, "", folder, &mut tasks);
        let tables = files.toml(&path).unwrap_or_default();
        tasks.extend(entries(&tables).map(|(name, table)| task(name, table, &Value::Null, &path, folder)));
    }
    (!tasks.is_empty()).then_some(tasks)
}

fn task(name: &str, table: &Value, config: &Value, file: &Path, folder: &Path) -> Task {
    let filled = |text: &str| {
        let text = fill(text, "{{", "}}", |expression| match expression.strip_prefix("vars.") {
            Some(name) => config["vars"][name].as_str().unwrap_or(UNKNOWN).to_owned(),
            None if expression == "config_root" => folder.display().to_string(),
            None if expression.contains("exec(") => format!("$({UNKNOWN})"),
            None => UNKNOWN.to_owned(),
        });
        fill(&text, "{%", "%}", |_| "\n".to_owned())
    };
    let mut steps: Vec<TaskStep> =
        ["depends", "depends_post"].iter().flat_map(|key| items(&table[key])).flat_map(needs).collect();
    for run in items(if table.is_object() { &table["run"] } else { table }) {
        match run.as_str().map(filled) {
            Some(text) if text.starts_with("#!") => steps.push(script_step(text)),
            Some(text) => steps.push(TaskStep::Main(text.trim_end().to_owned())),
            None => steps.extend(needs(run)),
        }
    }
    steps.extend(
        table["file"]
            .as_str()
            .map(|path| TaskStep::Main(shell_line([&*folder.join(path).to_string_lossy()]))),
    );
    let other_shell = table["shell"].as_str().filter(|shell| !is_shell_script(&format!("#!{shell}")));
    steps.extend(other_shell.map(|shell| TaskStep::Unread(shell.to_owned())));
    let moves_to = filled(table["dir"].as_str().unwrap_or(""));
    Task {
        aliases: strings(&table["alias"]).map(str::to_owned).collect(),
        hidden: table["hide"] == true,
        ..Task::new(name, file, &normalize(folder, Path::new(&moves_to)), steps)
    }
}

/// A dependency is `"name arguments"`, its words as a list, or a table with `task` or `tasks`.
fn needs(dependency: &Value) -> Vec<TaskStep> {
    match dependency {
        Value::String(text) if !text.contains(' ') => vec![TaskStep::Needs(text.clone())],
        Value::String(text) => vec![TaskStep::Shell(format!("mise run {text}"))],
        Value::Array(_) => vec![TaskStep::Shell(format!("mise run {}", shell_line(strings(dependency))))],
        _ => ["task", "tasks"].iter().flat_map(|key| items(&dependency[key])).flat_map(needs).collect(),
    }
}

/// A script's folders and name make the task's name; its `#MISE` comments are TOML.
fn scripts(files: &Files, path: &Path, prefix: &str, folder: &Path, tasks: &mut Vec<Task>) {
    for file in files.files_in(path) {
        let Some(text) = files.text_if_any(&file).filter(|text| text.starts_with("#!")) else { continue };
        let marks = ["#MISE ", "# MISE ", "# [MISE] ", "//MISE ", "# mise "];
        let header = text.lines().filter_map(|line| marks.iter().find_map(|mark| line.strip_prefix(mark)));
        let table: Result<Value, _> = toml::from_str(&header.collect::<Vec<_>>().join("\n"));
        let stem = file_name(&file).split('.').next().unwrap_or("");
        let name = if stem == "_default" {
            prefix.trim_end_matches(':').to_owned()
        } else {
            format!("{prefix}{stem}")
        };
        let mut task = task(&name, table.as_ref().unwrap_or(&Value::Null), &Value::Null, &file, folder);
        task.steps.push(TaskStep::Shell(shell_line([&*file.to_string_lossy()])));
        task.steps.extend(table.is_err().then(|| TaskStep::Unread("its #MISE header".to_owned())));
        tasks.push(task);
    }
    if prefix.matches(':').count() < MAX_NESTING {
        for inner in files.folders_in(path) {
            scripts(files, &inner, &format!("{prefix}{}:", file_name(&inner)), folder, tasks);
        }
    }
}
