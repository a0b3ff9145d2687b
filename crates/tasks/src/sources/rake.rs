//! The tasks of a Rakefile, as far as its lines tell: a task's own Ruby code is not read.

use std::path::Path;

use crate::files::Files;
use crate::task::{Task, TaskStep};

/// Libraries that define a task: how it is made, its usual name, and a command that does the same.
const LIBRARIES: &[(&str, &str, &str)] = &[
    ("Rake::TestTask.new", "test", "rspec"),
    ("Minitest::TestTask.create", "test", "rspec"),
    ("RSpec::Core::RakeTask.new", "spec", "rspec"),
    ("RuboCop::RakeTask.new", "rubocop", "rubocop"),
];

pub fn read(files: &Files, folder: &Path) -> Option<Vec<Task>> {
    let file = files.first(folder, &["Rakefile", "rakefile", "Rakefile.rb"])?;
    let text = files.text(&file).unwrap_or_default().replace(",\n", ", ");
    let mut tasks: Vec<Task> = Vec::new();
    let mut namespaces: Vec<(usize, &str)> = Vec::new();
    // The indentation of the task whose block is open.
    let mut open: Option<usize> = None;
    for whole in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')) {
        let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
        open = open.filter(|&open| open < indent);
        namespaces.retain(|&(start, _)| start < indent);
        let prefix: String = namespaces.iter().map(|(_, name)| format!("{name}:")).collect();
        let after = |start: &str| {
            line.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with([' ', '(']))
        };
        if let (Some(_), Some(task)) = (open, tasks.last_mut()) {
            task.steps.push(statement(line));
        } else if let Some(rest) = after("namespace") {
            namespaces.push((indent, names(rest).next().unwrap_or("")));
        } else if let Some(rest) = after("task").or_else(|| after("multitask")) {
            let (header, block) = rest
                .strip_suffix(" do")
                .map(|header| (header, ""))
                .or_else(|| rest.split_once(" do |"))
                .or_else(|| rest.split_once(" {"))
                .unzip();
            let header = header.unwrap_or(rest);
            let needs =
                header.split_once("=>").or_else(|| header.split_once(": ")).map_or("", |(_, needs)| needs);
            let mut steps: Vec<TaskStep> =
                names(needs).map(|name| TaskStep::Needs(name.to_owned())).collect();
            steps.extend(
                block.and_then(|block| block.trim().strip_suffix('}')).map(|code| statement(code.trim())),
            );
            open = block.map(|_| indent);
            // A name that Ruby computes can't be typed from here.
            let first = header.trim_start_matches([' ', '(']).split(' ').next().unwrap_or("");
            let hidden = !(first.starts_with([':', '\'', '"']) || first.ends_with(':'));
            tasks.extend(
                names(header).next().map(|name| Task {
                    hidden,
                    ..Task::new(format!("{prefix}{name}"), &file, folder, steps)
                }),
            );
        } else if line.starts_with("require") && line.contains("bundler/gem_tasks") {
            tasks.push(Task::new("release", &file, folder, vec![TaskStep::Shell("gem push".to_owned())]));
        } else if let Some((rest, usual, command)) =
            LIBRARIES.iter().find_map(|(start, usual, command)| Some((after(start)?, usual, command)))
        {
            let name = names(rest)
                .next()
                .filter(|_| rest.trim_start().starts_with(['(', ':', '\'', '"']))
                .unwrap_or(usual);
            tasks.push(Task::new(
                format!("{prefix}{name}"),
                &file,
                folder,
                vec![TaskStep::Shell((*command).to_owned())],
            ));
        }
    }
    if tasks.iter().any(|task| task.name == "default") {
        tasks.push(Task::new("", &file, folder, vec![TaskStep::Needs("default".to_owned())]));
    }
    Some(tasks)
}

/// The names in Ruby such as `:a`, `'a:b'` or `%i[a b]`.
fn names(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|c: char| c.is_whitespace() || "()[],'\"=>".contains(c));
    words.map(|word| word.trim_matches(':')).filter(|word| !word.is_empty() && !word.starts_with('%'))
}

fn statement(line: &str) -> TaskStep {
    let argument = line
        .strip_prefix("sh")
        .or_else(|| line.strip_prefix("system"))
        .map(|rest| rest.trim_matches([' ', '(', ')']));
    let literal =
        |quote| argument?.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
    match literal('\'').or_else(|| literal('"')) {
        Some(command) => TaskStep::Shell(command.replace("#{", "${")),
        None => TaskStep::Unread(line.to_owned()),
    }
}
