use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::processes::{eventually, is_alive};
use crate::scratch::Scratch;

const LOCAL: &str = ".claude/settings.local.json";

/// Lists the tools in the file `$1`, and on a second page those in `$2`.
const SERVER: &str = r#"
: > started
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"t","version":"1"}}' ;;
    *'"cursor"'*) result="{\"tools\":$(cat "$2")}" ;;
    *tools/list*) result="{\"tools\":$(cat "$1")${2:+,\"nextCursor\":\"2\"}}" ;;
    *) continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

fn tools(marks: &[(&str, bool)]) -> String {
    let tool = |(name, read_only): &(&str, bool)| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": read_only}});
    marks.iter().map(tool).collect::<Value>().to_string()
}

fn shell(script: &str) -> Value {
    json!({"command": "sh", "args": ["-c", script]})
}

/// A project whose `.mcp.json` has the server `notes` and these others, none of them approved.
fn project(mut servers: Value) -> Scratch {
    servers["notes"] = json!({"command": "sh", "args": ["server.sh", "first.json", "${PAGE:-second.json}"]});
    let scratch = Scratch::new();
    scratch.write("server.sh", SERVER).write(".mcp.json", json!({"mcpServers": servers}).to_string());
    scratch
        .write("first.json", tools(&[("read.note", true)]))
        .write("second.json", tools(&[("erase", false)]));
    scratch
}

fn approved(servers: Value) -> Scratch {
    let scratch = project(servers);
    scratch.write("../.claude/settings.json", r#"{"enableAllProjectMcpServers": true}"#);
    scratch
}

fn notes_rules() -> Value {
    json!({"permissions": {"allow": ["mcp__notes__read_note"], "ask": ["mcp__notes__erase"]}})
}

#[test]
fn a_repositorys_server_is_shown_but_starts_only_when_named() {
    let scratch = project(json!({}));
    let ran = scratch.run(&["mcp", "--write"]);
    assert!(ran.stderr.contains("is not approved in Claude Code: sh server.sh first.json"), "{}", ran.stderr);
    assert!(!scratch.project.join("started").exists() && !scratch.project.join(LOCAL).exists());
    assert_eq!(scratch.run(&["mcp", "--server", "notes"]).json(), notes_rules());
    assert_eq!(scratch.run(&["mcp", "--server", "nodes"]).code, 2);
}

#[test]
fn drift_is_found_and_the_next_write_mends_it() {
    let scratch = approved(json!({}));
    assert_eq!(scratch.run(&["mcp", "--check"]).code, 2);
    assert!(scratch.run(&["mcp", "--diff"]).stderr.contains("+ allow mcp__notes__read_note"));
    assert!(!scratch.project.join(LOCAL).exists());
    assert_eq!(scratch.run(&["mcp", "--write"]).json(), notes_rules());
    assert_eq!(scratch.run(&["mcp", "--check"]).code, 0);

    scratch.write("first.json", tools(&[("read.note", false)]));
    let drifted = scratch.run(&["mcp", "--check"]);
    assert_eq!(
        (drifted.code, drifted.stdout.trim()),
        (1, "drift  notes: read.note: allowed, but now not marked read-only")
    );
    scratch.run(&["mcp", "--write"]);
    let settings: Value = serde_json::from_str(&scratch.read(LOCAL)).unwrap();
    assert_eq!(
        settings["permissions"],
        json!({"allow": [], "ask": ["mcp__notes__erase", "mcp__notes__read_note"]})
    );
    assert_eq!(scratch.run(&["mcp", "--check"]).code, 0);
}

#[test]
fn nothing_is_pruned_while_a_file_of_servers_is_broken() {
    let scratch = approved(json!({}));
    scratch.run(&["mcp", "--write"]);
    let written = scratch.read(LOCAL);
    let ran = scratch.write(".mcp.json", "{\n\"mcpServers\": {,}}").run(&["mcp", "--write", "--prune"]);
    assert!(ran.code == 2 && ran.stderr.contains("line 2"), "{}", ran.stderr);
    assert_eq!(scratch.read(LOCAL), written);
    scratch.write(".mcp.json", "{}").run(&["mcp", "--write", "--prune"]);
    assert!(!scratch.read(LOCAL).contains("notes"));
}

#[test]
fn servers_that_die_or_flood_are_reported_and_the_rest_are_listed() {
    let scratch = approved(json!({
        "dies": shell("echo no database >&2; exit 3"),
        "floods": shell("cat /dev/zero"),
        "missing": {"command": "./absent"},
        "signed": {"type": "http", "url": "http://127.0.0.1:1/", "oauth": {}},
    }));
    let ran = scratch.run(&["mcp"]);
    assert_eq!((ran.code, ran.json()), (0, notes_rules()));
    for said in [
        "no database",
        "exit status: 3",
        "floods failed: it sent more than",
        "missing failed",
        "signed skipped",
    ] {
        assert!(ran.stderr.contains(said), "{said}: {}", ran.stderr);
    }
}

const HANGS: &str = "trap '' TERM; sleep 600 & echo $! > pid.new; mv pid.new pid; wait";

#[test]
fn a_server_that_hangs_leaves_no_process() {
    let scratch = approved(json!({"hangs": shell(HANGS)}));
    let ran = scratch.run(&["mcp", "--server", "hangs", "--timeout", "1500"]);
    assert!(ran.stderr.contains("hangs failed: no answer within 1500 ms"), "{}", ran.stderr);
    eventually(|| !is_alive(&scratch.read("pid")));
}

#[test]
fn an_interrupt_leaves_no_process() {
    let scratch = approved(json!({"hangs": shell(HANGS)}));
    let mut sayso = scratch.command().arg("mcp").stderr(Stdio::null()).spawn().unwrap();
    eventually(|| scratch.project.join("pid").exists());
    rustix::process::kill_process(rustix::process::Pid::from_child(&sayso), rustix::process::Signal::INT)
        .unwrap();
    assert_eq!(sayso.wait().unwrap().code(), Some(2));
    eventually(|| !is_alive(&scratch.read("pid")));
}

#[test]
fn a_server_that_wants_a_sign_in_is_skipped() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = BufReader::new(stream.try_clone().unwrap());
            request.read_line(&mut String::new()).unwrap();
            let answer = "HTTP/1.1 401 No\r\nwww-authenticate: Bearer\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
            let _ = stream.write_all(answer.as_bytes()).and_then(|()| request.read_to_end(&mut Vec::new()));
        }
    });
    let ran = approved(json!({"remote": {"type": "http", "url": url}})).run(&["mcp"]);
    assert!(ran.stderr.contains("remote skipped: it needs a sign-in"), "{}", ran.stderr);
}
