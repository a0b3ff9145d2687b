//! A task as every runner's file is read into: a name and the steps that it takes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sayso_rules::stars_match;

/// Stands in shell text for a value that only running the task would tell.
pub const UNKNOWN: &str = "${unknown}";

#[derive(Clone, Debug, Default)]
pub struct Task {
    /// Empty for what the runner does when no task is named.
    pub name: String,
    pub aliases: Vec<String>,
    pub file: PathBuf,
    /// Where its shell text starts.
    pub folder: PathBuf,
    pub steps: Vec<TaskStep>,
    /// A helper, a hook or a file target: nobody types it.
    pub hidden: bool,
    pub needs_arguments: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskStep {
    Shell(String),
    /// Shell text to which the runner appends the call's arguments.
    Main(String),
    /// Another task of the same runner. `*` stands for any text.
    Needs(String),
    /// Something whose effect can't be told, in a few words.
    Unread(String),
}

impl Task {
    pub fn new(name: impl Into<String>, file: &Path, folder: &Path, steps: Vec<TaskStep>) -> Self {
        Self { name: name.into(), file: file.to_owned(), folder: folder.to_owned(), steps, ..Self::default() }
    }
}

/// The tasks that one runner knows in one folder.
#[derive(Debug, Default)]
pub struct TaskList {
    pub tasks: Vec<Task>,
    by_name: HashMap<String, Vec<usize>>,
}

impl TaskList {
    pub fn new(tasks: Vec<Task>) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, task) in tasks.iter().enumerate() {
            for name in task.aliases.iter().chain([&task.name]) {
                by_name.entry(name.clone()).or_default().push(position);
            }
        }
        Self { tasks, by_name }
    }

    /// Every definition of the name, since which one holds may depend on the machine.
    pub fn find(&self, name: &str) -> Vec<usize> {
        match self.by_name.get(name) {
            Some(positions) => positions.clone(),
            None if name.contains('*') => (0..self.tasks.len())
                .filter(|&position| stars_match(name, &self.tasks[position].name))
                .collect(),
            None => Vec::new(),
        }
    }
}

/// Replaces each `open … close` with what `value` makes of the text between them.
pub fn fill(text: &str, open: &str, close: &str, mut value: impl FnMut(&str) -> String) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(open)
        && let Some((inside, after)) = after.split_once(close)
    {
        filled.push_str(before);
        filled.push_str(&value(inside.trim()));
        rest = after;
    }
    filled + rest
}

/// Words as shell text. [`UNKNOWN`] stays an expansion.
pub fn shell_line<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let quote = |piece: &str| match piece {
        "" => String::new(),
        _ => shlex::try_quote(piece).map_or_else(|_| UNKNOWN.to_owned(), String::from),
    };
    let word = |word: &str| match word {
        "" => "''".to_owned(),
        _ => word.split(UNKNOWN).map(quote).collect::<Vec<_>>().join(UNKNOWN),
    };
    words.into_iter().map(word).collect::<Vec<_>>().join(" ")
}

/// Whether a script's `#!` line, if it has one, names a shell that bash's grammar reads.
pub fn is_shell_script(text: &str) -> bool {
    let Some(shebang) = text.strip_prefix("#!") else { return !text.contains('\0') };
    let mut words = shebang.lines().next().unwrap_or("").split([' ', '/']);
    words.any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh"))
}

/// A script that is written out in a task file.
pub fn script_step(text: String) -> TaskStep {
    match is_shell_script(&text) {
        true => TaskStep::Shell(text),
        false => TaskStep::Unread(text.lines().next().unwrap_or("").to_owned()),
    }
}
