//! The recipes of a justfile, its imports and its modules.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use sayso_rules::paths::normalize_from as normalize;

use super::MAX_NESTING;
use super::just_lines::Token::{self, Assign, Backtick, Mark, Name, Text};
use super::just_lines::{Item, items, tokens};
use crate::files::Files;
use crate::task::{Task, TaskStep, UNKNOWN, fill, is_shell_script, script_step};

const NAMES: &[&str] = &["justfile", "Justfile", "JUSTFILE", ".justfile"];

pub fn read(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    Some(module(files, files.first(folder, NAMES)?, folder, &mut HashSet::new(), 0))
}

/// What holds for every recipe of one module.
#[derive(Default)]
struct Shared<'a> {
    values: HashMap<&'a str, &'a str>,
    /// Backticks in assignments run before any recipe.
    steps: Vec<TaskStep>,
    folder: PathBuf,
}

fn module(
    files: &Files,
    file: PathBuf,
    folder: &Path,
    seen: &mut HashSet<PathBuf>,
    depth: usize,
) -> Vec<Task> {
    let texts = with_imports(files, file, seen);
    let parsed: Vec<(&PathBuf, Item)> =
        texts.iter().flat_map(|(file, text)| items(text).into_iter().map(move |item| (file, item))).collect();
    let mut shared = Shared { folder: folder.to_owned(), ..Shared::default() };
    parsed.iter().for_each(|(_, item)| shared.take_in(&item.tokens));

    let (mut tasks, mut attributes, mut first) = (Vec::new(), Vec::new(), None);
    for (file, item) in &parsed {
        let here = file.parent().unwrap_or(folder);
        match item.tokens.as_slice() {
            [Mark('['), rest @ ..] => {
                attributes.extend(rest);
                continue;
            }
            [Name("alias"), Name(alias), Assign, Name(target)] => {
                let steps = vec![TaskStep::Needs((*target).to_owned())];
                tasks.push(Task { hidden: true, ..Task::new(*alias, file, folder, steps) });
            }
            [Name("mod"), Mark('?'), Name(name), path @ ..] | [Name("mod"), Name(name), path @ ..]
                if !path.contains(&Mark(':')) && depth < MAX_NESTING =>
            {
                let Some(file) = module_file(files, here, name, path) else { continue };
                let inner = module(files, file.clone(), file.parent().unwrap_or(folder), seen, depth + 1);
                tasks.extend(inner.into_iter().map(|task| in_module(name, task)));
            }
            _ => {
                if let Some(task) = shared.recipe(item, &attributes, file) {
                    if first.is_none() || attributes.contains(&Name("default")) {
                        first = Some(Task::new("", file, folder, vec![TaskStep::Needs(task.name.clone())]));
                    }
                    tasks.push(task);
                }
            }
        }
        attributes.clear();
    }
    tasks.extend(first);
    tasks
}

fn with_imports(files: &Files, file: PathBuf, seen: &mut HashSet<PathBuf>) -> Vec<(PathBuf, String)> {
    let (mut texts, mut pending) = (Vec::new(), vec![file]);
    while let Some(file) = pending.pop() {
        let Some(text) = files.text(&file).filter(|_| seen.insert(file.clone())) else { continue };
        for item in items(&text) {
            if let [Name("import"), Text(path)] | [Name("import"), Mark('?'), Text(path)] = item.tokens[..] {
                pending.push(normalize(&file.with_file_name(""), Path::new(path)));
            }
        }
        texts.push((file, text));
    }
    texts
}

fn module_file(files: &Files, here: &Path, name: &str, path: &[Token]) -> Option<PathBuf> {
    let (file, folder) =
        if let [Text(path)] = path { ((*path).to_owned(), *path) } else { (format!("{name}.just"), name) };
    let folder = normalize(here, Path::new(folder));
    files
        .first(here, &[&file])
        .or_else(|| files.first(&folder, &["mod.just"]))
        .or_else(|| files.first(&folder, NAMES))
}

fn in_module(module: &str, mut task: Task) -> Task {
    task.name = if task.name.is_empty() { module.to_owned() } else { format!("{module}::{}", task.name) };
    for step in &mut task.steps {
        if let TaskStep::Needs(name) = step {
            *name = format!("{module}::{name}");
        }
    }
    task
}

/// The commands in an expression: backticks, and calls of `shell`.
fn commands(tokens: &[Token]) -> Vec<TaskStep> {
    let command = |(at, token): (usize, &Token)| match (token, &tokens[at + 1..]) {
        (Backtick(text), _) | (Name("shell"), [Mark('('), Text(text), ..]) => {
            Some(TaskStep::Shell((*text).to_owned()))
        }
        (Name("shell"), [Mark('('), ..]) => Some(TaskStep::Unread("shell(…)".to_owned())),
        _ => None,
    };
    tokens.iter().enumerate().filter_map(command).collect()
}

impl<'a> Shared<'a> {
    fn take_in(&mut self, tokens: &[Token<'a>]) {
        match tokens {
            [Name("set"), Name("working-directory"), Assign, Text(path)] => {
                self.folder = normalize(&self.folder, Path::new(path));
            }
            [Name("set"), Name("shell"), Assign, Mark('['), Text(shell), ..]
                if !is_shell_script(&format!("#!{shell}")) =>
            {
                self.steps.push(TaskStep::Unread((*shell).to_owned()));
            }
            [.., Name(name), Assign, Text(value)] => drop(self.values.insert(name, value)),
            _ if tokens.contains(&Assign) => self.steps.extend(commands(tokens)),
            _ => {}
        }
    }

    fn recipe(&self, item: &Item, attributes: &[Token], file: &Path) -> Option<Task> {
        let header = item.tokens.strip_prefix(&[Mark('@')]).unwrap_or(&item.tokens);
        let colon =
            header.iter().position(|token| *token == Mark(':')).filter(|_| !header.contains(&Assign))?;
        let [Name(name), parameters @ ..] = &header[..colon] else { return None };
        let mut steps = [self.steps.clone(), commands(header)].concat();
        let mut depth = 0;
        for pair in header[colon..].windows(2) {
            match pair {
                [_, Mark('(')] => depth += 1,
                [_, Mark(')')] => depth -= 1,
                [before, Name(need)] if depth == i32::from(*before == Mark('(')) => {
                    steps.push(TaskStep::Needs((*need).to_owned()))
                }
                _ => {}
            }
        }
        let lines: Vec<&str> = item.body.iter().map(|line| line.trim_start()).collect();
        let body = fill(&lines.join("\n").trim().replace("{{{{", "{ {"), "{{", "}}", |mut expression| {
            let tokens = tokens(&mut expression);
            steps.extend(commands(&tokens));
            match tokens[..] {
                [Name(name)] if !parameters.contains(&Name(name)) => {
                    self.values.get(name).unwrap_or(&UNKNOWN)
                }
                [Name("just_executable"), ..] => "just",
                [Name("justfile_directory" | "justfile_dir"), Mark('('), Mark(')')] => {
                    file.parent().and_then(Path::to_str).unwrap_or(UNKNOWN)
                }
                _ => UNKNOWN,
            }
            .to_owned()
        });
        let value_of = |attribute| {
            attributes.windows(3).find_map(|tokens| match tokens {
                [Name(name), _, Text(value)] if *name == attribute => Some(*value),
                _ => None,
            })
        };
        match value_of("script") {
            Some(interpreter) => steps.push(script_step(format!("#!{interpreter}\n{body}"))),
            None if body.starts_with("#!") || attributes.contains(&Name("script")) => {
                steps.push(script_step(body))
            }
            None => steps.extend(
                (body.replace("\\\n", " ").lines())
                    .map(|line| TaskStep::Shell(line.trim_start_matches(['@', '-']).to_owned())),
            ),
        }
        let folder = normalize(&self.folder, Path::new(value_of("working-directory").unwrap_or("")));
        let parameters = parameters.iter().filter(|token| !matches!(token, Mark('$' | '+')));
        Some(Task {
            hidden: name.starts_with('_') || attributes.contains(&Name("private")),
            needs_arguments: matches!(
                parameters.take(2).collect::<Vec<_>>()[..],
                [Name(_)] | [Name(_), Name(_) | Mark('*')]
            ),
            ..Task::new(*name, file, &folder, steps)
        })
    }
}
