//! The input is a settings file. It is loaded, and each edit of it must change only its own bytes.

#![no_main]

use std::hint::black_box;

use sayso_fuzz::project_settings;
use sayso_policy::{BOM, Verdict, edit, install};
use serde_json::{Value, json};

const RULE: &str = "Bash(a \"new\" rule, é)";

libfuzzer_sys::fuzz_target!(|old: &str| {
    let file = project_settings(old);
    black_box((file.warning(), file.value(), file.outline(), install::remove(old).ok()));
    let keys = ["permissions", "deny"];
    let Ok(mut entries) = edit::entries(old, &keys) else { return };
    if entries.contains(&json!(RULE)) {
        return;
    }

    let new = edit::add_rules(old, Verdict::Deny, &[RULE]).unwrap();
    assert_eq!(edit::entries(&new, &keys).unwrap(), [&entries[..], &[json!(RULE)]].concat());
    assert!(difference(old, &new).0.replace(BOM, "").trim().is_empty(), "adding took bytes away");
    if !entries.is_empty() {
        assert_eq!(edit::remove_rules(&new, Verdict::Deny, &[RULE]).unwrap(), old);
    }

    let Some(first) = entries.iter().find_map(Value::as_str).map(str::to_owned) else { return };
    let new = edit::remove_rules(old, Verdict::Deny, &[&first]).unwrap();
    let count = entries.len();
    entries.retain(|entry| *entry != first);
    let mut wanted = file.value();
    wanted["permissions"]["deny"] = json!(entries);
    assert_eq!(project_settings(&new).value(), wanted);
    assert!(count - entries.len() > 1 || difference(old, &new).1.is_empty(), "removing put bytes in");
});

/// What is left of each text without the start and the end that they share.
fn difference(old: &str, new: &str) -> (String, String) {
    let (old, new): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (old[..old.len() - end].iter().collect(), new[..new.len() - end].iter().collect())
}
