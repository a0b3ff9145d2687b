//! `data`: dropping, emptying or resetting a database, a volume, a bucket or a backup.

use std::path::{Path, PathBuf};

use sayso_programs::{ActKind, CodeSource, Language, PathUse};
use sayso_rules::Safeguard;
use sayso_shell::Arg;

use super::Danger;
use super::scene::{Finding, Scene, codes, inline_code, is_among};
use crate::search::{Run, Target};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;
/// What `DROP` takes that holds data. An index or a view can be made again.
const HOLDERS: &str =
    "table database schema keyspace owned user role collection measurement series tablespace dataset";
/// In MongoDB's shell and in ORMs, without blanks and in lower case.
const DESTRUCTIVE_CALLS: &str = ".dropdatabase( .drop() .deletemany({}) .deletemany() .remove({}) .drop_all( .flushall( \
    .flushdb( .objects.all().delete( .delete_all .destroy_all ::truncate(";
/// A string after one of these is a statement.
const EXECUTORS: [&str; 5] = ["execute(", "executescript(", "exec(", "query(", "statement("];

pub fn find(scene: &Scene) -> Vec<Finding> {
    let finding = |(index, run)| {
        let act = scene.act(index, ActKind::Data).map(|act| act.does);
        let does = act.or_else(|| of_statements(scene, index, run))?;
        (!is_for_tests(scene, index)).then(|| scene.at(index, Danger::new(Safeguard::Data, does)))
    };
    scene.runs().filter_map(finding).collect()
}

/// Test suites make their database anew all the time.
fn is_for_tests(scene: &Scene, index: usize) -> bool {
    let says_so = |word: &str| {
        is_among("*_env=test *_env=testing --env=test --env=testing --environment=test", &word.to_lowercase())
    };
    let run = scene.run(index);
    let names_database = ["dropdb", "psql", "mysql", "mariadb", "mysqladmin"]
        .contains(&run.invocation.program.as_str())
        && run
            .argv
            .iter()
            .filter_map(Arg::literal)
            .any(|word| word.ends_with("_test") && !word.contains(' '));
    names_database
        || scene.lineage(index).any(|run| {
            run.environment.iter().any(|(name, value)| says_so(&format!("{name}={value}")))
                || run.argv.iter().any(|word| says_so(word.prefix()))
        })
}

fn of_statements(scene: &Scene, index: usize, run: &Run) -> Option<&'static str> {
    if !scene.does(index, ActKind::Queries) {
        return inline_code(run)
            .filter(|_| codes(run).any(|code| code.language != Language::Shell))
            .find_map(of_one_liner);
    }
    // The value of an option may stand in the same word.
    let values = run.invocation.options.iter().filter_map(|option| option.value.as_ref());
    let texts = run.argv[1..].iter().chain(values).chain(&run.input).map(Arg::to_string);
    let scripts = scripts_of(scene, run).filter_map(|path| scene.context.disk.read(&path, MAX_SCRIPT_BYTES));
    let does = texts.chain(scripts).find_map(|text| of_text(&text))?;
    (!has_scratch_database(scene, index, run)).then_some(does)
}

/// The files of statements that a client runs. A migration goes forward, whatever it drops on its way.
fn scripts_of(scene: &Scene, run: &Run) -> impl Iterator<Item = PathBuf> {
    let named = codes(run).filter_map(|code| match &code.source {
        CodeSource::File(name) => Some(name),
        _ => None,
    });
    let named = named.chain(run.invocation.values("--file")).filter_map(Arg::literal);
    let named = named
        .filter_map(|name| crate::paths::resolve(scene.context.disk, run.folder.as_ref()?, Path::new(name)));
    named.chain(run.input_file.clone()).filter(|path| !scene.context.shorten(path).contains("migrat"))
}

/// Whether the database is a file that is in memory, in a temporary folder, or yet to be made.
fn has_scratch_database(scene: &Scene, index: usize, run: &Run) -> bool {
    let is_scratch = |path: &Path| {
        let is_missing = scene.context.disk.kind(path).is_none() && path.starts_with(scene.context.project);
        is_missing
            || scene.shared.is_scratch(path)
            || scene.context.conversation.is_some_and(|past| past.made(path))
    };
    let mut files =
        scene.touches().filter(|touch| touch.run == Some(index) && touch.access == PathUse::Write);
    ["sqlite3", "duckdb"].contains(&run.invocation.program.as_str())
        && files.any(|touch| matches!(&touch.target, Target::Path { real, .. } if is_scratch(real)))
}

/// Longer code often edits source files, and then only mentions a statement.
fn of_one_liner(code: &Arg) -> Option<&'static str> {
    let code = code.literal().filter(|code| !code.contains(":memory:") && !code.contains("replace("))?;
    let strings = EXECUTORS.iter().flat_map(|name| code.match_indices(name)).filter_map(|(at, name)| {
        let rest = &code[at + name.len()..];
        let quote = rest.chars().next().filter(|first| "'\"`".contains(*first))?;
        rest[1..].split(quote).next()
    });
    strings.filter(|_| code.trim().lines().count() <= 8).find_map(of_text)
}

fn of_text(text: &str) -> Option<&'static str> {
    let bare = without_strings_and_comments(&text.to_lowercase());
    let squeezed: String = bare.split_whitespace().collect();
    if DESTRUCTIVE_CALLS.split_ascii_whitespace().any(|call| squeezed.contains(call)) {
        return Some("drops or empties a database");
    }
    // A client's own commands, such as `\c shop`, end with their line.
    let is_own = |line: &str| line.trim_start().starts_with(['\\', '.']) || line.trim() == "go";
    let sql: Vec<&str> = bare.lines().map(|line| if is_own(line) { ";" } else { line }).collect();
    sql.join(" ")
        .split(';')
        .chain(bare.lines().filter(|line| line.trim_start().starts_with("flush")))
        .find_map(of_statement)
}

fn of_statement(statement: &str) -> Option<&'static str> {
    let opens_block = |word: &&str| matches!(*word, "begin" | "do" | "$$");
    let words: Vec<&str> = statement.split_whitespace().skip_while(opens_block).collect();
    let condition = words
        .iter()
        .position(|word| *word == "where" || word.starts_with("where("))
        .map(|at| words[at + 1..].concat());
    let is_for_every_row =
        condition.is_none_or(|condition| ["1=1", "true", "1"].contains(&condition.as_str()));
    match words.as_slice() {
        ["drop", what, ..] if is_among(HOLDERS, what) => Some("drops a table or a database"),
        ["truncate", _, ..] => Some("empties a table"),
        ["flushall" | "flushdb", ..] => Some("drops or empties a database"),
        ["delete", "from", ..] if is_for_every_row => Some("deletes every row of a table"),
        ["update", _, "set", ..] if is_for_every_row => Some("overwrites every row of a table"),
        ["match", "(n)", "detach", "delete", ..] => Some("drops or empties a database"),
        ["alter", "table", rest @ ..] => {
            let drops_data = |pair: &[&str]| pair[0] == "drop" && matches!(pair[1], "column" | "partition");
            rest.windows(2).any(drops_data).then_some("drops a column with its data")
        }
        _ => None,
    }
}

fn without_strings_and_comments(text: &str) -> String {
    let (mut bare, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let enclosed =
            [("'", "'"), ("-- ", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| rest.starts_with(start));
        match enclosed {
            Some((start, end)) => {
                bare += if start == "'" { "''" } else { "\n" };
                rest = rest[start.len()..].split_once(end).map_or("", |(_, after)| after);
            }
            None => {
                bare.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    bare
}
