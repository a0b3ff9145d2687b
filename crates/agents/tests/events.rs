//! Each agent's events, and the calls that they stand for.
//!
//! The events were recorded from the releases in `.ci/checks/agents.sh`. Cursor's are written from its documentation.

use std::path::Path;

use sayso_agents::{Agent, Event, EventError, OTHERS};
use sayso_guard::Deed;
use sayso_policy::Verdict;
use serde_json::{Value, json};

fn recorded(agent: &Agent) -> Vec<Value> {
    let path = format!("{}/tests/events/{}.jsonl", env!("CARGO_MANIFEST_DIR"), agent.name);
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn parse(agent: &str, event: &Value) -> Result<Event, EventError> {
    Event::parse(event.to_string().as_bytes(), Agent::named(agent))
}

fn calls(event: &Event) -> Vec<String> {
    event.parts.iter().map(|part| part.call.to_string()).collect()
}

#[test]
fn recorded_events_give_their_calls() {
    for agent in OTHERS {
        for line in recorded(agent) {
            let event = parse(agent.name, &line["event"]).unwrap();
            assert_eq!(json!(calls(&event)), line["calls"], "{line}");
            let project = Path::new("/home/dev/project");
            let folder = line["cwd"].as_str().map_or(project, Path::new);
            assert_eq!(event.cwd.as_deref().unwrap_or(project), folder, "{line}");
        }
    }
}

#[test]
fn an_agent_that_runs_claude_codes_hook_is_known_by_its_event() {
    for name in ["codex", "gemini", "copilot", "cursor"] {
        for line in recorded(Agent::named(name).unwrap()) {
            assert_eq!(parse("", &line["event"]).unwrap().agent.name, name, "{line}");
        }
    }
    let own = json!({"hook_event_name": "PreToolUse", "session_id": "1", "transcript_path": "/t", "cwd": "/",
        "permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "1"});
    assert!(parse("", &own).unwrap().agent.is_claude());
}

#[test]
fn no_agent_loses_a_stop_or_gets_an_allow_before_a_call() {
    for agent in OTHERS {
        let events = recorded(agent).into_iter().map(|line| parse(agent.name, &line["event"]).unwrap());
        for event in events.filter(|event| event.moment == sayso_agents::Moment::BeforeCall) {
            let reply = |verdict| event.reply(Some((verdict, "why"))).unwrap_or_default().to_string();
            assert!(reply(Verdict::Deny).contains("\"deny\""), "{event:?}");
            assert!(
                reply(Verdict::Ask).contains(if event.can_ask { "\"ask\"" } else { "\"deny\"" }),
                "{event:?}"
            );
            assert!(!reply(Verdict::Allow).contains("allow"), "{event:?}");
        }
    }
}

#[test]
fn what_is_not_understood_is_an_error() {
    for agent in Agent::all() {
        let error = |event| parse(agent.name, &event).unwrap_err().to_string();
        assert_eq!(error(json!({"hook_event_name": "BeforeAll"})), "it does not know the event `BeforeAll`");
        assert_eq!(error(json!({})), "the event names no tool");
        assert_eq!(error(json!({"cwd": 7})), "the event's `cwd` has the wrong type");
        assert_eq!(error(json!([])), "its input is no hook event");
    }
    assert!(parse("pi", &json!({"tool_name": "read", "tool_input": {"path": ["a"]}})).is_err());
    assert!(parse("codex", &json!({"tool_name": "apply_patch", "tool_input": {"command": "x"}})).is_err());
}

#[test]
fn a_patch_names_each_file_however_it_is_padded() {
    let patch = "*** Begin Patch\r\n  *** Add File:  a b \r\n+*** Add File: text\r\n\t*** Delete File: c\r\n*** End Patch";
    let event =
        parse("codex", &json!({"tool_name": "apply_patch", "tool_input": {"command": patch}})).unwrap();
    assert_eq!(calls(&event), ["Write(a b)", "Edit(c)"]);
    assert_eq!(event.parts[0].call.field("content"), Some("*** Add File: text\n"));
}

#[test]
fn a_joined_mcp_name_is_split_at_its_server_or_else_everywhere() {
    let split =
        |servers| calls(&parse("opencode", &json!({"tool_name": "my_db_drop", "servers": servers})).unwrap());
    assert_eq!(split(json!(["my_db"])), ["mcp__my_db__drop"]);
    assert_eq!(split(json!([])), ["mcp__my__db_drop", "mcp__my_db__drop"]);
}

#[test]
fn a_search_reaches_what_its_filters_let_through() {
    let input = json!({"pattern": "x", "glob": "*.{md,rs}", "paths": "src"});
    let event = parse("copilot", &json!({"toolName": "grep", "toolArgs": input})).unwrap();
    let Deed::Read("src", Some(walk)) = event.parts[0].action().deed else { panic!("{event:?}") };
    assert_eq!(walk.include, ["*.md", "*.rs"]);
    assert!(walk.skips_ignored && !walk.skips_hidden);
}
