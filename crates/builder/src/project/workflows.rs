//! The shell steps of CI workflows: GitHub Actions, GitLab CI and CircleCI.

use std::path::Path;

use sayso_engine::paths::normalize;
use sayso_tasks::files::{Files, entries, items, strings};
use sayso_tasks::task::{UNKNOWN, fill};
use serde_json::Value;

use super::mentions::Mention;

pub fn mentions(files: &Files) -> Vec<Mention> {
    let mut paths = files.files_in(&files.root.join(".github/workflows"));
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "yml" || ending == "yaml"));
    paths.extend([".gitlab-ci.yml", ".circleci/config.yml"].map(|name| files.root.join(name)));
    let mut found = Vec::new();
    for path in paths {
        let document = files.yaml(&path).unwrap_or_default();
        let mut mention = |text: &str, folder: Option<&str>| {
            let text = fill(text, "${{", "}}", |_| UNKNOWN.to_owned());
            let folder = normalize(&files.root, Path::new(folder.unwrap_or("")));
            found.push(Mention { text, folder, file: files.short(&path) });
        };
        for (_, job) in entries(&document["jobs"]) {
            for step in items(&job["steps"]) {
                let setting = |key: &str| {
                    [step, &job["defaults"]["run"], &document["defaults"]["run"]]
                        .into_iter()
                        .find_map(|owner| owner[key].as_str())
                };
                let text = step["run"].as_str().or(step["run"]["command"].as_str());
                if let Some(text) = text.filter(|_| {
                    setting("shell").is_none_or(|shell| shell.starts_with("bash") || shell == "sh")
                }) {
                    mention(text, setting("working-directory"));
                }
            }
        }
        let gitlab_jobs = entries(&document).map(|(_, job): (_, &Value)| &job["script"]);
        gitlab_jobs.flat_map(strings).for_each(|text| mention(text, None));
    }
    found
}
