//! The plugin's side of the hook. `.ci/checks/plugin.sh` tries the plugin in the real host.

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// A project with something to remark on: a file that the host drops, and the deny rule in it.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write(".claude/settings.local.json", r#"{"permissions": {"deny": ["Bash(rm -rf *)"]}, "model": 7}"#);
    scratch
}

fn answer(scratch: &Scratch, name: &str) -> Value {
    let event = json!({"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": "rm -fr x"}});
    let ran = scratch.run_with_input(&["hook", "--plugin"], &event.to_string());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap_or_default()
}

fn remarks(scratch: &Scratch) -> [bool; 2] {
    ["SessionStart", "PreToolUse"].map(|name| answer(scratch, name)["systemMessage"].is_string())
}

#[test]
fn beside_an_installed_guard_it_decides_but_makes_no_remarks() {
    let scratch = project();
    assert_eq!(remarks(&scratch), [true; 2]);
    assert_eq!(scratch.run(&["install"]).code, 0);
    assert_eq!(remarks(&scratch), [false; 2]);
    assert_eq!(answer(&scratch, "PreToolUse")["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn an_installed_guard_that_says_nothing_does_not_silence_it() {
    let scratch = project();
    assert_eq!(scratch.run(&["install", "--observe"]).code, 0);
    assert_eq!(remarks(&scratch), [true; 2]);

    assert_eq!(scratch.run(&["install"]).code, 0);
    let sound: Value = serde_json::from_str(&scratch.read("../.claude/settings.json")).unwrap();
    let (mut moved, mut dropped) = (sound.clone(), sound);
    for event in sayso_policy::install::EVENTS {
        moved["hooks"][event][0]["hooks"][0]["command"] = "/gone/sayso".into();
    }
    dropped["model"] = 7.into();
    for settings in [moved, dropped] {
        scratch.write("../.claude/settings.json", settings.to_string());
        assert_eq!(remarks(&scratch), [true; 2], "{settings}");
    }
}

#[test]
fn the_manifests_follow_the_program() {
    let read = |text| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(
        read(include_str!("../../plugin/.claude-plugin/plugin.json"))["version"],
        env!("CARGO_PKG_VERSION")
    );
    let hooks = read(include_str!("../../plugin/hooks/hooks.json"));
    assert!(hooks["hooks"].as_object().unwrap().keys().eq(sayso_policy::install::EVENTS));
}
