//! Runs the `[examples]` of every catalog file.

mod asides;
mod extensions;
mod facts;
mod own_entries;
mod possible;
mod properties;
mod verified;

use std::fs;

use facts::{Facts, argv};
use sayso_programs::Catalog;

#[test]
fn every_example_holds() {
    let mut failures = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/catalog")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        let name = path.file_name().unwrap().display();
        let file: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
        let examples = file.get("examples").unwrap_or_else(|| panic!("{name} has no examples"));
        for (command, expected) in examples.as_table().unwrap() {
            let facts = Facts::of(&Catalog::builtin().describe(&argv(command)));
            if let Err(problem) = facts.check(expected.as_str().unwrap()) {
                failures.push(format!("{name}: {command}\n    {problem}"));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
