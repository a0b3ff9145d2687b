//! The targets of a Makefile and of the files that it includes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use makefile_lossless::{Makefile, MakefileVariant};
use sayso_rules::paths::normalize_from as normalize;
use sayso_rules::stars_match;

use super::Location;
use super::make_variables::{Variables, stem};
use crate::files::Files;
use crate::task::{Task, TaskStep, UNKNOWN, fill};

const MAX_TARGETS: usize = 20_000;
/// The name of the task that holds what make does before any target.
const START: &str = " start";

#[derive(Default)]
struct Rule {
    file: PathBuf,
    targets: Vec<String>,
    /// The `%.o` of `a.o b.o: %.o: %.c`.
    static_pattern: Option<String>,
    prerequisites: String,
    recipe: Vec<String>,
}

#[derive(Default)]
struct Project {
    variables: Variables,
    rules: Vec<Rule>,
    /// Make text that is expanded while the file is read, whatever the target.
    at_start: Vec<String>,
    unread: Option<String>,
}

pub fn read(files: &Files, location: &Location) -> Option<Vec<Task>> {
    let folder = &location.folder;
    let named = location.file.as_ref().map(|file| normalize(folder, file));
    let file = named.or_else(|| files.first(folder, &["GNUmakefile", "Makefile", "makefile"]))?;
    let mut project = Project::default();
    project.load(files, &file, folder);
    location.variables.iter().for_each(|(name, value)| project.variables.force(name, value));
    for position in 0..project.rules.len() {
        project.rules[position].targets = project.words(&project.rules[position].targets.join(" "));
    }
    Some(project.tasks(&file, folder))
}

impl Project {
    fn load(&mut self, files: &Files, first: &Path, folder: &Path) {
        let (mut pending, mut seen) = (vec![first.to_owned()], HashSet::new());
        while let Some(file) = pending.pop() {
            let Some(text) = files.text(&file).filter(|_| seen.insert(file.clone())) else { continue };
            let (makefile, errors) = Makefile::from_str_relaxed(&text);
            if let Some(error) = errors.first() {
                files.note(&file, format_args!("{} at line {}", error.message, error.line));
                self.unread = Some(format!("line {} of {}", error.line, files.short(&file).display()));
            }
            self.take_in(&makefile, &file);
            for include in makefile.includes() {
                for name in self.words(&include.path().unwrap_or_default()) {
                    let path = normalize(folder, Path::new(&name));
                    let mut found = files.files_in(&path.with_file_name(""));
                    found.retain(|file| stars_match(&path.to_string_lossy(), &file.to_string_lossy()));
                    if found.is_empty() && !include.is_optional() && !name.contains('*') {
                        self.unread = Some(format!("include {name}"));
                    }
                    pending.extend(found);
                }
            }
        }
    }

    fn take_in(&mut self, makefile: &Makefile, file: &Path) {
        let scoped = makefile.rules().filter_map(|rule| rule.scoped_assignment());
        for definition in makefile.variable_definitions().chain(scoped) {
            let (Some(name), Some(value)) =
                (definition.name(), definition.value_for(MakefileVariant::GNUMake))
            else {
                continue;
            };
            let operator = definition.assignment_operator().unwrap_or_default();
            self.variables.assign(&name, &operator, &value);
            match operator.as_str() {
                "!=" => self.at_start.push(format!("$(shell {value})")),
                ":=" | "::=" => self.at_start.push(value),
                _ => {}
            }
        }
        for statement in makefile.expression_statements().map(|statement| statement.expression()) {
            // `$(eval …)` can give any target more prerequisites.
            if statement.contains("eval ") {
                self.unread = Some(statement.clone());
            }
            self.at_start.push(statement);
        }
        self.rules.extend(makefile.rules().map(|rule| Rule {
            file: file.to_owned(),
            targets: rule.targets().collect(),
            static_pattern: rule.static_pattern(),
            prerequisites:
                rule.prerequisites().chain(rule.order_only_prerequisites()).collect::<Vec<_>>().join(" "),
            recipe: rule.recipe_nodes().map(|line| line.shell_text()).collect(),
        }));
    }

    /// The names in make text. What `$(shell …)` adds is taken to be a list of files.
    fn words(&self, text: &str) -> Vec<String> {
        let texts = self.variables.expand(text, &[]);
        let names = fill(&texts.join(" "), "$( ", " )", |_| String::new());
        let mut seen = HashSet::new();
        let names = names.split_whitespace().map(|name| name.trim_start_matches("./"));
        names.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
    }

    /// A task for every target, and for every prerequisite, which a pattern rule may make.
    fn tasks(&self, file: &Path, folder: &Path) -> Vec<Task> {
        let mut named: HashMap<&str, Vec<&Rule>> = HashMap::new();
        let mut patterns: Vec<(&str, &Rule)> = Vec::new();
        let mut names: Vec<String> = Vec::new();
        for (target, rule) in
            self.rules.iter().flat_map(|rule| rule.targets.iter().map(move |target| (target, rule)))
        {
            if target.contains('%') {
                patterns.push((target, rule));
            } else if named.entry(target).and_modify(|rules| rules.push(rule)).or_insert(vec![rule]).len()
                == 1
            {
                names.push(target.clone());
            }
        }
        let goal = self.words("$(.DEFAULT_GOAL)").into_iter().rfind(|name| name != UNKNOWN);
        let goal = goal.or_else(|| names.iter().find(|name| !name.starts_with('.')).cloned());
        let mut tasks = vec![self.start(file, folder)];
        let mut seen: HashSet<String> = names.iter().cloned().collect();
        let mut next = 0;
        while let Some(name) = names.get(next).filter(|_| next < MAX_TARGETS).cloned() {
            next += 1;
            let own = named.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            let mut steps: Vec<TaskStep> = (own.iter())
                .flat_map(|rule| {
                    self.steps(
                        rule,
                        &name,
                        rule.static_pattern.as_ref().and_then(|pattern| stem(pattern, &name)),
                    )
                })
                .collect();
            // `%: %.c` would match its own prerequisite for ever.
            if own.iter().all(|rule| rule.recipe.is_empty()) && name.matches('.').count() < 4 {
                let matching =
                    patterns.iter().filter_map(|(pattern, rule)| Some((rule, stem(pattern, &name)?)));
                steps.extend(matching.flat_map(|(rule, stem)| self.steps(rule, &name, Some(stem))));
            }
            for step in &steps {
                if let TaskStep::Needs(need) = step
                    && seen.insert(need.clone())
                {
                    names.push(need.clone());
                }
            }
            let hidden = own.is_empty()
                || steps.is_empty()
                || name.contains(['.', '/'])
                || name.starts_with(['_', '-']);
            steps.push(TaskStep::Needs(START.to_owned()));
            tasks.push(Task {
                hidden,
                ..Task::new(name, own.first().map_or(file, |rule| &rule.file), folder, steps)
            });
        }
        tasks.extend(goal.map(|goal| Task::new("", file, folder, vec![TaskStep::Needs(goal)])));
        tasks
    }

    fn start(&self, file: &Path, folder: &Path) -> Task {
        let mut steps: Vec<TaskStep> = self.unread.iter().cloned().map(TaskStep::Unread).collect();
        for text in self
            .at_start
            .iter()
            .filter(|text| text.contains("shell"))
            .flat_map(|text| self.variables.expand(text, &[]))
        {
            if let (Some(start), Some(end)) = (text.find("$( "), text.rfind(" )"))
                && start < end
            {
                steps.push(TaskStep::Shell(format!(": {} )", &text[start..end])));
            }
        }
        Task { hidden: true, ..Task::new(START, file, folder, steps) }
    }

    fn steps(&self, rule: &Rule, target: &str, stem: Option<&str>) -> Vec<TaskStep> {
        let mut needs = self.words(&rule.prerequisites);
        if let Some(stem) = stem {
            needs.iter_mut().for_each(|need| *need = need.replacen('%', stem, 1));
        }
        let all = needs.join(" ");
        let first = needs.first().map_or("", String::as_str);
        let parent = target.rsplit_once('/').map_or(".", |(parent, _)| parent);
        let locals = [
            ("@", target),
            ("@D", parent),
            ("<", first),
            ("^", &all),
            ("+", &all),
            ("?", &all),
            ("*", stem.unwrap_or("")),
        ];
        let lines = rule.recipe.iter().flat_map(|line| self.variables.expand(line, &locals));
        let shell = |text: String| {
            let lines = text.replace("\\\n", " ");
            let lines = lines.lines().map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']));
            TaskStep::Shell(lines.collect::<Vec<_>>().join("\n"))
        };
        let need = |name: &String| match name.contains(UNKNOWN) {
            true => TaskStep::Unread(format!("{target}: {}", rule.prerequisites)),
            false => TaskStep::Needs(name.clone()),
        };
        needs.iter().map(need).chain(lines.map(shell)).collect()
    }
}
