//! The environments of tox: `tox.ini`, `tox.toml` or `[tool.tox]`.

use std::collections::BTreeMap;
use std::path::Path;

use configparser::ini::Ini;
use serde_json::{Value, json};

use crate::files::{Files, entries, file_name, items, strings};
use crate::task::{Task, TaskStep, UNKNOWN, fill, shell_line};

const COMMAND_KEYS: [&str; 3] = ["commands_pre", "commands", "commands_post"];

/// The name of the environment that stands for every one without a section of its own.
const BASE: &str = "py";

pub fn read(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let candidates = ["tox.ini", "pyproject.toml", "tox.toml"].map(|name| folder.join(name));
    let (file, config) = candidates.into_iter().find_map(|file| {
        let ini = |text: &str| from_ini(text).inspect_err(|error| files.note(&file, error)).ok();
        let config = match file_name(&file) {
            "tox.ini" => ini(&files.text(&file)?)?,
            "tox.toml" => files.toml(&file)?,
            _ => match files.toml(&file)?.pointer("/tool/tox")? {
                config if config["legacy_tox_ini"].is_string() => ini(config["legacy_tox_ini"].as_str()?)?,
                config => config.clone(),
            },
        };
        Some((file, config))
    })?;
    let base = &config["env_run_base"];
    let task = |name: &str, own: &Value| {
        let commands = COMMAND_KEYS.iter().flat_map(|key| items(own.get(key).unwrap_or(&base[key])));
        Task::new(name, &file, folder, commands.map(step).collect())
    };
    let mut tasks: Vec<Task> = entries(&config["env"]).map(|(name, own)| task(name, own)).collect();
    // A list with factors, such as `py{311,312}-lint`, may name any section.
    let listed: Vec<&str> = strings(&config["env_list"]).collect();
    let is_listed = |task: &&Task| {
        let mut pieces = task.name.split('-');
        task.name.contains('{') || pieces.all(|piece| listed.iter().any(|line| line.contains(piece)))
    };
    let needs = tasks.iter().filter(is_listed).map(|task| task.name.as_str()).chain([BASE]);
    let by_default =
        Task::new("", &file, folder, needs.map(|name| TaskStep::Needs(name.to_owned())).collect());
    tasks.extend([by_default, task(BASE, &Value::Null)]);
    Some(tasks)
}

fn step(command: &Value) -> TaskStep {
    let substitute = |text: &str| {
        fill(text, "{", "}", |name| match name {
            "envpython" | "env_python" => "python".to_owned(),
            "toxinidir" | "tox_root" => ".".to_owned(),
            "envtmpdir" | "env_tmp_dir" => ".tox/tmp".to_owned(),
            _ => UNKNOWN.to_owned(),
        })
    };
    match command {
        Value::String(line) => TaskStep::Shell(substitute(line.trim_start_matches(['-', '!', ' ']))),
        _ => {
            let words: Vec<String> = items(command)
                .iter()
                .map(|word| word.as_str().map_or(UNKNOWN.to_owned(), substitute))
                .collect();
            TaskStep::Shell(shell_line(words.iter().map(String::as_str).skip_while(|word| *word == "-")))
        }
    }
}

/// Gives the INI form the shape of the TOML form.
fn from_ini(text: &str) -> Result<Value, String> {
    let mut config = json!({"env": {}});
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&['#']));
    let sections = parser.read(text.replace("\\\n", " "))?;
    for (section, keys) in sections.into_iter().collect::<BTreeMap<_, _>>() {
        let table = match section.as_str() {
            "tox" => &mut config,
            "testenv" => &mut config["env_run_base"],
            _ => match section.strip_prefix("testenv:") {
                Some(name) => &mut config["env"][name],
                None => continue,
            },
        };
        for (key, value) in keys {
            let key = if key == "envlist" { "env_list" } else { key.as_str() };
            if key == "env_list" || COMMAND_KEYS.contains(&key) {
                let lines = value.iter().flat_map(|value| value.lines()).map(without_condition);
                table[key] = lines.filter(|line| !line.is_empty()).collect();
            }
        }
    }
    Ok(config)
}

/// `lint: ruff check` holds for some environments only; it is judged for all.
fn without_condition(line: &str) -> &str {
    let is_condition = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "-_,.!{}".contains(c));
    line.trim()
        .split_once(": ")
        .filter(|(start, _)| is_condition(start))
        .map_or(line, |(_, rest)| rest)
        .trim()
}
