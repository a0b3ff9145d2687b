//! The aliases of `.cargo/config.toml`.

use std::path::Path;

use serde_json::Value;

use crate::files::{Files, entries, strings};
use crate::task::{Task, TaskStep, shell_line};

pub fn read(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let file = files.first(folder, &[".cargo/config", ".cargo/config.toml"])?;
    let config = files.toml(&file).unwrap_or_default();
    let task = |(name, alias): (&String, &Value)| {
        let words = match alias.as_str() {
            Some(text) => shell_line(text.split_whitespace()),
            None => shell_line(strings(alias)),
        };
        Task::new(name, &file, folder, vec![TaskStep::Main(format!("cargo {words}"))])
    };
    Some(entries(&config["alias"]).map(task).collect())
}
