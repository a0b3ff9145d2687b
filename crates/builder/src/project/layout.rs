//! The top of a project: which manifests it has, and so how its tools are started.

use std::path::PathBuf;

use sayso_tasks::files::file_name;
use sayso_tasks::task::fill;
use sayso_tasks::{Runner, is_subcommand};

use crate::tasks::Tasks;

pub struct Layout {
    root: PathBuf,
    /// Those of every package of the workspace.
    pub manifests: Vec<PathBuf>,
    /// What the root holds, then the files of each part.
    pub entries: Vec<PathBuf>,
    /// `npm`, `pnpm`, `yarn` or `bun`.
    package_manager: &'static str,
}

impl Layout {
    pub fn read(tasks: &Tasks) -> Self {
        let (files, parts) = (&tasks.defined.files, &tasks.parts);
        let root = files.root.clone();
        let manifests =
            tasks.folders().iter().filter_map(|folder| files.first(folder, &["package.json"])).collect();
        let mut entries = [files.files_in(&root), files.folders_in(&root)].concat();
        entries.extend(parts.iter().flat_map(|part| files.files_in(part)));

        let package = files.json(&root.join("package.json")).unwrap_or_default();
        let declared = package["packageManager"].as_str().and_then(|name| name.split('@').next());
        let declared = ["npm", "pnpm", "yarn", "bun"].into_iter().find(|&name| declared == Some(name));
        let locked = entries.iter().find_map(|entry| match file_name(entry) {
            "pnpm-lock.yaml" | "pnpm-workspace.yaml" => Some("pnpm"),
            "yarn.lock" => Some("yarn"),
            "bun.lock" | "bun.lockb" => Some("bun"),
            "package-lock.json" => Some("npm"),
            _ => None,
        });
        Self { root, manifests, entries, package_manager: declared.or(locked).unwrap_or("npm") }
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| file_name(entry) == name)
    }

    /// Fills in `{node}` and the like with the project's way to start a tool.
    pub fn spell(&self, pattern: &str) -> String {
        fill(pattern, "{", "}", |name| {
            match (name, self.package_manager) {
                ("node", "pnpm") => "pnpm exec ",
                ("node", "yarn") => "yarn ",
                ("node", "bun") => "bunx ",
                ("node", _) => "npx ",
                ("publisher", "yarn") if self.has(".yarnrc.yml") => "yarn npm",
                ("publisher", manager) => manager,
                ("python", _) if self.has("uv.lock") => "uv run ",
                ("python", _) if self.has("poetry.lock") => "poetry run ",
                ("python", _) if self.has("pdm.lock") => "pdm run ",
                ("gradle", _) if self.has("gradlew") => "./gradlew",
                ("gradle", _) => "gradle",
                ("maven", _) if self.has("mvnw") => "./mvnw",
                ("maven", _) => "mvn",
                _ => "",
            }
            .to_owned()
        })
    }

    /// The command that people type for a task.
    pub fn command(&self, runner: Runner, name: &str) -> String {
        let start = match (runner, self.package_manager) {
            (Runner::Node, "npm") if matches!(name, "test" | "start") => "npm",
            (Runner::Node, manager @ ("pnpm" | "yarn"))
                if name == "test" || !is_subcommand(manager, name) =>
            {
                manager
            }
            (Runner::Node, manager) => &format!("{manager} run"),
            (Runner::Deno, _) => "deno task",
            (Runner::Make, _) => "make",
            (Runner::Just, _) => "just",
            (Runner::Task, _) => "task",
            (Runner::Mise, _) => "mise run",
            (Runner::Cargo, _) => "cargo",
            (Runner::Composer, _) if is_subcommand("composer", name) => "composer run-script",
            (Runner::Composer, _) => "composer",
            (Runner::Rake, _) if self.entries.contains(&self.root.join("Gemfile")) => "bundle exec rake",
            (Runner::Rake, _) => "rake",
            (Runner::Tox, _) if name.is_empty() => "{python}tox",
            (Runner::Tox, _) => "{python}tox -e",
            (Runner::Poe, _) => "{python}poe",
            (Runner::Pdm, _) => "pdm run",
        };
        format!("{} {name}", self.spell(start)).trim_end().to_owned()
    }
}
