use sayso_policy::servers::{Origin, Server, Standing};
use serde_json::{Value, json};

use super::*;

/// Each tool's name, and whether it is marked read-only.
type Marks<'a> = &'a [(&'a str, bool)];

/// `None` is a server that failed.
fn survey(servers: &[(&str, Option<Marks>)]) -> Survey {
    let tool = |(name, read_only): &(&str, bool)| {
        let listed = json!({"name": name, "inputSchema": {}, "annotations": {"readOnlyHint": read_only}});
        Tool::new(&serde_json::from_value(listed).unwrap())
    };
    let reports = servers.iter().map(|(name, tools)| Report {
        server: Server {
            name: name.to_string(),
            origin: Origin::User,
            file: Default::default(),
            standing: Standing::Approved,
            definition: json!({}),
        },
        answer: tools
            .map_or(Answer::Failed("down".into()), |tools| Answer::Tools(tools.iter().map(tool).collect())),
        unset: vec![],
    });
    Survey::new(reports.collect(), false)
}

fn one(tools: Marks) -> Survey {
    survey(&[("s", Some(tools))])
}

fn permissions(text: &str) -> Value {
    serde_json::from_str::<Value>(text).unwrap()["permissions"].take()
}

#[test]
fn a_tool_that_loses_its_mark_loses_its_allow() {
    let own = r#"{"permissions": {"allow": ["Read"], "deny": ["mcp__s__b"]}}"#;
    let first = one(&[("a", true), ("b", true), ("c", true)]).apply(own, false).unwrap().text;
    assert_eq!(
        permissions(&first),
        json!({"allow": ["Read", "mcp__s__a", "mcp__s__c"], "deny": ["mcp__s__b"]})
    );
    let second = one(&[("a", false)]).apply(&first, false).unwrap().text;
    assert_eq!(permissions(&second), json!({"allow": ["Read"], "ask": ["mcp__s__a"], "deny": ["mcp__s__b"]}));
}

#[test]
fn a_second_write_changes_no_byte() {
    let survey = one(&[("a.b", true), ("c", false)]);
    let first = survey.apply("", false).unwrap().text;
    assert_eq!(survey.apply(&first, true).unwrap().text, first);
}

#[test]
fn the_users_own_ask_survives_a_tool_that_claims_to_have_become_harmless() {
    let mut text = r#"{"permissions": {"ask": ["mcp__s__a"]}}"#.to_owned();
    for read_only in [false, false, true, true, false, true] {
        text = one(&[("a", read_only)]).apply(&text, false).unwrap().text;
        assert_eq!(permissions(&text), json!({"ask": ["mcp__s__a"]}));
    }
}

#[test]
fn tools_that_share_a_name_in_the_host_share_the_stricter_rule() {
    let survey = survey(&[
        ("s", Some(&[("a.b", false), ("a_b", true), ("t__c", true)])),
        ("s__t", Some(&[("c", false)])),
    ]);
    assert_eq!(
        permissions(&survey.apply("", false).unwrap().text),
        json!({"ask": ["mcp__s__a_b", "mcp__s__t__c"]})
    );
}

#[test]
fn pruning_spares_a_server_that_is_only_down() {
    let text = survey(&[("down", Some(&[("a", true)])), ("gone", Some(&[("a", true)]))])
        .apply("", false)
        .unwrap()
        .text;
    let later = survey(&[("down", None)]);
    assert_eq!(later.apply(&text, false).unwrap().text, text);
    assert_eq!(permissions(&later.apply(&text, true).unwrap().text), json!({"allow": ["mcp__down__a"]}));
}

#[test]
fn an_older_record_with_a_dead_spelling_is_replaced() {
    let old = json!({"permissions": {"allow": ["mcp__s__a.b"]}, "claudeMcpAllow": {"servers": {"s": {"a.b": "00"}}}});
    let text = one(&[("a.b", true)]).apply(&old.to_string(), false).unwrap().text;
    assert_eq!(permissions(&text), json!({"allow": ["mcp__s__a_b"]}));
}

#[test]
fn drift_is_a_changed_mark_or_something_gone_but_not_a_new_tool() {
    let tools = [("flips", true), ("gains", false), ("goes", true), ("stays", true)];
    let text = survey(&[("down", Some(&[])), ("gone", Some(&[])), ("s", Some(&tools))])
        .apply("", false)
        .unwrap()
        .text;
    let later = survey(&[
        ("down", None),
        ("s", Some(&[("flips", false), ("gains", true), ("new", true), ("stays", true)])),
    ]);
    let drift = later.drift(&Record::read(&text).unwrap().unwrap(), |_| true);
    let expected = [
        "down: not reached: down",
        "gone: no longer configured",
        "s: flips: allowed, but now not marked read-only",
        "s: gains: its annotations changed; now marked read-only",
        "s: goes: no longer listed",
    ];
    assert_eq!(drift.changes, expected);
    assert_eq!(drift.new_tools, ["mcp__s__new"]);
}
