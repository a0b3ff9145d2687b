//! The tasks of `Taskfile.yml` and of the files that it includes.

use std::path::{Path, PathBuf};

use sayso_rules::paths::normalize_from as normalize;
use serde_json::Value;

use super::MAX_NESTING;
use crate::files::{Files, entries, items, strings};
use crate::task::{Task, TaskStep, UNKNOWN, fill};

const NAMES: &[&str] = &[
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "taskfile.dist.yml",
    "Taskfile.dist.yaml",
    "taskfile.dist.yaml",
];
const MAX_INCLUDES: usize = 500;

struct Included {
    file: PathBuf,
    folder: PathBuf,
    /// Each with its `:`. The first is the name; the others are aliases.
    namespaces: Vec<String>,
    hidden: bool,
}

pub fn read(files: &Files, root: &Path) -> Option<Vec<Task>> {
    let file = files.first(root, NAMES)?;
    let mut pending =
        vec![Included { file, folder: root.to_owned(), namespaces: vec![String::new()], hidden: false }];
    let mut tasks = Vec::new();
    for _ in 0..MAX_INCLUDES {
        let Some(included) = pending.pop() else { break };
        let document = files.yaml(&included.file).unwrap_or_default();
        tasks.extend(
            entries(&document["tasks"]).map(|(name, task)| {
                Reader { included: &included, document: &document, task, root }.task(name)
            }),
        );
        pending.extend(
            entries(&document["includes"]).filter_map(|(name, how)| included.include(files, name, how)),
        );
    }
    let by_default = tasks.iter().find(|task| task.name == "default");
    tasks.extend(
        by_default.map(|task| Task::new("", &task.file, root, vec![TaskStep::Needs("default".into())])),
    );
    Some(tasks)
}

impl Included {
    fn include(&self, files: &Files, name: &str, how: &Value) -> Option<Self> {
        let here = self.file.parent()?;
        let path = normalize(here, Path::new(how.as_str().or(how["taskfile"].as_str())?));
        let outer = &self.namespaces[0];
        let names = [name].into_iter().chain(strings(&how["aliases"]));
        Some(Self {
            file: files.first(&path, NAMES).unwrap_or(path),
            folder: how["dir"].as_str().map_or(self.folder.clone(), |dir| normalize(here, Path::new(dir))),
            namespaces: match how["flatten"] == true {
                true => self.namespaces.clone(),
                false => names.map(|name| format!("{outer}{name}:")).collect(),
            },
            hidden: self.hidden || how["internal"] == true,
        })
    }
}

struct Reader<'a> {
    included: &'a Included,
    document: &'a Value,
    task: &'a Value,
    root: &'a Path,
}

impl Reader<'_> {
    fn task(&self, name: &str) -> Task {
        let (task, included) = (self.task, self.included);
        let commands = if task.is_object() { [&task["cmds"], &task["cmd"]] } else { [task, &Value::Null] };
        let lists = commands.into_iter().chain([&task["status"], &task["preconditions"], &task["if"]]);
        let mut steps: Vec<TaskStep> =
            lists.flat_map(items).filter_map(|command| self.step(command)).collect();
        steps.extend(
            items(&task["deps"]).iter().filter_map(|need| self.needs(need.get("task").unwrap_or(need))),
        );
        let variables = [self.document, task].into_iter().flat_map(|owner| [&owner["vars"], &owner["env"]]);
        steps.extend(variables.flat_map(entries).filter_map(|(_, variable)| self.step(variable.get("sh")?)));

        let own: Vec<&str> = [name].into_iter().chain(strings(&task["aliases"])).collect();
        let mut names =
            included.namespaces.iter().flat_map(|space| own.iter().map(move |name| format!("{space}{name}")));
        let folder =
            normalize(&included.folder, Path::new(&self.fill(task["dir"].as_str().unwrap_or(""), 0)));
        let named = Task::new(names.next().unwrap_or_default(), &included.file, &folder, steps);
        Task {
            aliases: names.collect(),
            hidden: included.hidden || task["internal"] == true,
            needs_arguments: !task["requires"]["vars"].is_null(),
            ..named
        }
    }

    fn step(&self, command: &Value) -> Option<TaskStep> {
        match command {
            Value::String(text) => Some(TaskStep::Shell(self.fill(text, 0))),
            _ if command.get("task").is_some() => self.needs(&command["task"]),
            _ => self.step(["cmd", "sh", "defer"].iter().find_map(|key| command.get(key))?),
        }
    }

    fn needs(&self, name: &Value) -> Option<TaskStep> {
        let name = self.fill(name.as_str()?, 0).replace(UNKNOWN, "*");
        let namespace = &self.included.namespaces[0];
        Some(TaskStep::Needs(
            name.strip_prefix(':').map_or_else(|| format!("{namespace}{name}"), str::to_owned),
        ))
    }

    fn fill(&self, text: &str, depth: usize) -> String {
        fill(text, "{{", "}}", |action| match action.trim_matches(['-', ' ']) {
            // Without arguments after `--` it is empty, and a rule for a task allows none.
            ".CLI_ARGS" | "exeExt" => String::new(),
            ".ROOT_DIR" => self.root.display().to_string(),
            ".TASKFILE_DIR" => self.included.file.with_file_name("").display().to_string(),
            // The text of every branch stays, and is judged.
            action if matches!(action.split(' ').next(), Some("if" | "else" | "end" | "range" | "with")) => {
                " ".to_owned()
            }
            action => {
                let name = action.strip_prefix('.').unwrap_or("");
                let value = self.task["vars"].get(name).unwrap_or(&self.document["vars"][name]).as_str();
                // One reference at most below the top, so that the text can't double at each level.
                let is_bounded =
                    |value: &&str| depth == 0 || (depth < MAX_NESTING && value.matches("{{").count() < 2);
                value.filter(is_bounded).map_or(UNKNOWN.to_owned(), |value| self.fill(value, depth + 1))
            }
        })
    }
}
