//! The scripts of `composer.json`.

use std::path::Path;

use serde_json::Value;

use crate::files::{Files, entries, strings};
use crate::task::{Task, TaskStep};

pub fn read(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let file = files.first(folder, &["composer.json"])?;
    let manifest = files.json(&file).unwrap_or_default();
    let task = |(name, body): (&String, &Value)| Task {
        aliases: strings(&manifest["scripts-aliases"][name]).map(str::to_owned).collect(),
        hidden: name.starts_with("pre-") || name.starts_with("post-"),
        ..Task::new(name, &file, folder, strings(body).filter_map(step).collect())
    };
    Some(entries(&manifest["scripts"]).map(task).collect())
}

fn step(line: &str) -> Option<TaskStep> {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    Some(match first {
        "@putenv" | "Composer\\Config::disableProcessTimeout" => return None,
        // Composer's tools are PHP files, so this is the same as running the tool.
        "@php" if rest.trim_start_matches("./").starts_with("vendor/bin/") => TaskStep::Main(rest.to_owned()),
        "@php" | "@composer" => TaskStep::Main(line[1..].to_owned()),
        _ if first.starts_with('@') => {
            TaskStep::Main(format!("composer run-script {} -- {rest}", &first[1..]))
        }
        _ if first.contains("::") => TaskStep::Unread(line.to_owned()),
        _ => TaskStep::Main(line.to_owned()),
    })
}
