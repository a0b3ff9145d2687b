//! The JSON Schema agrees with the code that reads settings.

use sayso_policy::{Level, Mode, Safeguard, Scope, SettingsFile};
use serde_json::{Value, json};

use crate::scratch::Scratch;

const SCHEMA: &str = include_str!("../../schema/settings.schema.json");

fn schema() -> Value {
    serde_json::from_str(SCHEMA).unwrap()
}

/// Values that fit a part of the schema: each choice once, and objects with every key.
fn samples(part: &Value) -> Vec<Value> {
    if let Some(pointer) = part["$ref"].as_str() {
        return samples(schema().pointer(&pointer[1..]).unwrap());
    }
    if let Some(values) = part["enum"].as_array().or(part["examples"].as_array()) {
        return values.clone();
    }
    if let Some(choices) = part["anyOf"].as_array() {
        return choices.iter().flat_map(samples).collect();
    }
    match part["type"].as_str().unwrap() {
        "boolean" => vec![json!(true), json!(false)],
        "string" => vec![json!("Bash")],
        "array" => samples(&part["items"]).into_iter().map(|item| json!([item])).collect(),
        _ => vec![Value::Object(
            keys(part).map(|(key, part)| (key.clone(), samples(part).remove(0))).collect(),
        )],
    }
}

fn keys(part: &Value) -> impl Iterator<Item = (&String, &Value)> {
    part["properties"].as_object().into_iter().flatten()
}

fn is_sound(settings: &Value) -> bool {
    let file = SettingsFile::parse(Scope::User, "settings.json", settings.to_string());
    file.flaw.is_none() && file.regex.problems.is_empty()
}

#[test]
fn what_fits_the_schema_is_read_without_complaint() {
    for (key, part) in keys(&schema()) {
        let inner = keys(part)
            .flat_map(|(name, part)| samples(part).into_iter().map(move |value| json!({name: value})));
        for value in samples(part).into_iter().chain(inner) {
            assert!(is_sound(&json!({key: value})), "{key}: {value}");
        }
    }
}

#[test]
fn a_value_of_another_kind_is_refused() {
    let schema = schema();
    for block in ["permissions", "regexPermissions", "sandbox"] {
        assert!(!is_sound(&json!({block: 7})), "{block}");
        for (key, part) in keys(&schema["properties"][block]) {
            assert!(!is_sound(&json!({block: {key: "nonsense"}})), "{block}.{key}: {part}");
        }
    }
    for (key, _) in keys(&schema).filter(|(_, part)| part["type"] == "boolean" || part["enum"].is_array()) {
        assert!(!is_sound(&json!({key: "nonsense"})), "{key}");
    }
}

#[test]
fn every_key_and_mode_that_the_code_names_is_in_the_schema() {
    let regex = include_str!("../../crates/policy/src/regex.rs");
    let regex_keys = regex.split("const ").skip(1).filter_map(|rest| rest.split(";\n").next());
    let sources = regex_keys.chain([include_str!("../../crates/policy/src/settings/keys.rs")]);
    let names: Vec<&str> = sources.flat_map(|source| source.split('"').skip(1).step_by(2)).collect();
    assert!(names.contains(&"requireReason") && names.contains(&"defaultMode"));
    for name in names.into_iter().chain(Mode::ALL.map(|mode| mode.as_str())) {
        assert!(SCHEMA.contains(&format!("\"{name}\"")), "the schema lacks `{name}`");
    }
}

#[test]
fn the_schema_has_every_safeguard_and_level() {
    let schema = schema();
    let described: Vec<_> = keys(&schema["properties"][Safeguard::KEY]).collect();
    let names = [Safeguard::EVERY].into_iter().chain(Safeguard::ALL.map(Safeguard::as_str));
    assert!(described.iter().map(|(name, _)| name.as_str()).eq(names));
    assert!(described.iter().all(|(_, part)| part["enum"] == json!(Level::ALL.map(Level::as_str))));
}

#[test]
fn an_accepted_finding_is_written_as_the_schema_says() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(python *)"]}}"#);
    scratch.run(&["check", "--accept", "bash-exec-runner", "--reason", "a test"]);
    let written: Value = serde_json::from_str(&scratch.read(".claude/settings.json")).unwrap();
    let schema = schema();
    let described = keys(&schema["properties"]["saysoAccepted"]["items"]).map(|(key, _)| key);
    assert!(written["saysoAccepted"][0].as_object().unwrap().keys().eq(described), "{written}");
}
