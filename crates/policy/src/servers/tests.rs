use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::{Places, Sources};

/// Each server as `name origin standing`, for files named from a home with `project` in it.
fn listed(files: &[(&str, Value)]) -> Vec<String> {
    let home = TempDir::new().unwrap();
    for (name, content) in files {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string().replace("HOME", home.path().to_str().unwrap())).unwrap();
    }
    let places = Places::new(home.path(), home.path().join("project"));
    let found = configured(&Policy::load(&Sources { managed: None, ..Sources::new(&places) }));
    let described = found
        .servers
        .iter()
        .map(|server| format!("{} {} {:?}", server.segment(), server.origin, server.standing));
    described.chain(found.problems.iter().map(|_| "problem".to_owned())).collect()
}

fn servers(names: &[&str]) -> Value {
    json!({"mcpServers": names.iter().map(|name| (*name, json!({"command": name}))).collect::<Value>()})
}

#[test]
fn a_repository_approves_its_own_servers_only_once_it_is_trusted() {
    for file in ["project/.claude/settings.json", "project/.claude/settings.local.json"] {
        for (trusted, expected) in [(false, "a project Pending"), (true, "a project Approved")] {
            let state = json!({"projects": {"HOME/project": {"hasTrustDialogAccepted": trusted}}});
            let approval = json!({"enableAllProjectMcpServers": true});
            let files = [("project/.mcp.json", servers(&["a"])), (file, approval), (".claude.json", state)];
            assert_eq!(listed(&files), [expected]);
        }
    }
}

#[test]
fn the_first_approved_definition_of_a_name_wins() {
    let mut state = servers(&["a", "b", "c"]);
    state["projects"] = json!({"HOME/project": servers(&["a"])});
    let files = [
        (".claude.json", state),
        (".mcp.json", servers(&["a", "b", "c"])),
        (".claude/settings.json", json!({"enabledMcpjsonServers": ["a", "b"]})),
    ];
    assert_eq!(listed(&files), ["a local Approved", "b project Approved", "c user Approved"]);
}

#[test]
fn a_no_beats_a_yes() {
    let settings = json!({
        "enableAllProjectMcpServers": true,
        "disabledMcpjsonServers": ["a"],
        "deniedMcpServers": [{"serverCommand": ["b"]}, {"serverName": "other"}],
    });
    let files = [
        ("project/.mcp.json", servers(&["a", "b", "c", "d"])),
        (".claude/settings.json", settings),
        (".claude.json", json!({"projects": {"HOME/project": {"disabledMcpServers": ["c"]}}})),
    ];
    assert_eq!(
        listed(&files),
        ["d project Approved", "a project Disabled", "c project Disabled", "b project Forbidden"]
    );
}

#[test]
fn an_enabled_plugin_brings_servers_under_its_manifest_name() {
    let install = json!([{"scope": "user", "installPath": "HOME/kit"}]);
    let mut manifest = servers(&["inline", "copy"]);
    manifest["name"] = "my.kit".into();
    let files = [
        (".claude/plugins/installed_plugins.json", json!({"plugins": {"kit@shop": install}})),
        ("kit/.claude-plugin/plugin.json", manifest),
        ("kit/.mcp.json", json!({"db": {"command": "db"}})),
        (".claude.json", servers(&["copy"])),
        (".claude/settings.json", json!({"enabledPlugins": {"kit@shop": true}})),
    ];
    let expected =
        ["copy user Approved", "plugin_my_kit_inline plugin Approved", "plugin_my_kit_db plugin Approved"];
    assert_eq!(listed(&files), expected);
    assert_eq!(listed(&files[..4]), expected[..1]);
}

#[test]
fn a_broken_file_is_a_problem_and_the_rest_is_read() {
    let files = [
        ("project/.mcp.json", json!({"mcpServers": []})),
        (".claude.json", servers(&["claude.ai  My Thing!"])),
    ];
    assert_eq!(listed(&files), ["claude_ai_My_Thing user Approved", "problem"]);
}

#[test]
fn odd_characters_are_spelt_as_the_host_spells_them() {
    assert_eq!(tool_rule("s", "a.b *é😀-_"), "mcp__s__a_b_____-_");
}

#[test]
fn a_list_of_allowed_servers_forbids_the_others() {
    for (allowed, expected) in [
        (json!([]), ["a user Forbidden", "b user Forbidden"]),
        (json!([{"serverName": "a"}]), ["a user Approved", "b user Forbidden"]),
        (
            json!([{"serverName": "a"}, {"serverCommand": ["${UNSET:-b}"]}]),
            ["b user Approved", "a user Forbidden"],
        ),
    ] {
        let settings = json!({"allowedMcpServers": allowed});
        assert_eq!(
            listed(&[(".claude.json", servers(&["a", "b"])), (".claude/settings.json", settings)]),
            expected
        );
    }
}
