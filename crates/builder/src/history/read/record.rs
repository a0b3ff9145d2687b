//! Reads one line of a transcript. Only calls and failed results are parsed as JSON.
//!
//! The rest is searched for quoted keys. Text inside a JSON string can't imitate one, because its
//! quotes are escaped there.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::history::Fate;

/// The host writes its own fields after the message, so they lie within this many bytes of the end.
const TAIL: usize = 2048;
/// Parameters that no permission depends on, and that would make equal calls differ.
const PAYLOAD: [&str; 11] = [
    "args",
    "content",
    "description",
    "limit",
    "new_source",
    "new_string",
    "offset",
    "old_string",
    "plan",
    "prompt",
    "timeout",
];

static TOOL_USE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_use"));
static FAILED: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"is_error\""));
static DECISION: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"permissionDecision\""));
static MODE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"permissionMode\""));

pub enum Record<'a> {
    Calls {
        cwd: Option<Cow<'a, str>>,
        time: Option<Timestamp>,
        calls: Vec<Use>,
    },
    Results(Vec<(Cow<'a, str>, Fate)>),
    /// The session's mode from here on, and whether it lets calls through without a person.
    Mode {
        unattended: bool,
    },
    Other,
    Damaged,
}

pub struct Use {
    pub id: String,
    pub tool: String,
    /// A JSON object of the parameters that rules can match.
    pub input: String,
}

#[derive(Deserialize)]
struct Parsed<'a> {
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    cwd: Option<Cow<'a, str>>,
    timestamp: Option<&'a RawValue>,
    #[serde(rename = "permissionDecision")]
    decision: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Vec<Block<'a>>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    input: Option<BTreeMap<String, &'a RawValue>>,
    tool_use_id: Option<String>,
    is_error: Option<bool>,
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct HostDecision<'a> {
    decision: &'a str,
    #[serde(default)]
    source: &'a str,
    #[serde(default, rename = "reasonType")]
    reason: &'a str,
}

pub fn read(line: &[u8]) -> Record<'_> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Record::Other;
    }
    if !(line.starts_with(b"{") && line.ends_with(b"}")) {
        return Record::Damaged;
    }
    let mut answered = Vec::new();
    for at in TOOL_USE.find_iter(line) {
        let rest = &line[at + TOOL_USE.needle().len()..];
        if rest.starts_with(b"\"") && is_value_of_type(&line[..at]) {
            return parse(line);
        }
        answered.extend(rest.strip_prefix(b"_id\"").and_then(text_value));
    }
    let tail = &line[line.len().saturating_sub(TAIL)..];
    if answered.is_empty() {
        return match last_value(&MODE, tail).and_then(text_value) {
            Some(mode) => Record::Mode { unattended: matches!(mode, "auto" | "bypassPermissions") },
            None => Record::Other,
        };
    }
    let says_true =
        |at: usize| value(&line[at + FAILED.needle().len()..]).is_some_and(|v| v.starts_with(b"true"));
    if FAILED.find_iter(line).any(says_true) {
        return parse(line);
    }
    let fate = last_value(&DECISION, tail).and_then(value).and_then(decided).unwrap_or(Fate::Ran);
    Record::Results(answered.into_iter().map(|id| (id.into(), fate)).collect())
}

fn is_value_of_type(before: &[u8]) -> bool {
    before.trim_ascii_end().strip_suffix(b":").is_some_and(|key| key.trim_ascii_end().ends_with(b"\"type\""))
}

fn last_value<'a>(key: &Finder, text: &'a [u8]) -> Option<&'a [u8]> {
    key.find_iter(text).last().map(|at| &text[at + key.needle().len()..])
}

fn value(after_key: &[u8]) -> Option<&[u8]> {
    Some(after_key.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start())
}

fn text_value(after_key: &[u8]) -> Option<&str> {
    let text = value(after_key)?.strip_prefix(b"\"")?;
    str::from_utf8(&text[..memchr::memchr(b'"', text)?]).ok()
}

/// The fate that a `permissionDecision` object at the start of `json` records.
fn decided(json: &[u8]) -> Option<Fate> {
    let host = HostDecision::deserialize(&mut serde_json::Deserializer::from_slice(json)).ok()?;
    Some(match (host.decision == "accept", host.source.starts_with("user")) {
        (true, true) => Fate::Approved,
        (false, true) => Fate::Refused,
        (true, false) if matches!(host.reason, "mode" | "classifier") => Fate::Unattended,
        (true, false) => Fate::Allowed,
        (false, false) => Fate::Denied,
    })
}

fn parse(line: &[u8]) -> Record<'_> {
    let Ok(parsed) = serde_json::from_slice::<Parsed>(line) else { return Record::Damaged };
    let Some(message) = parsed.message else { return Record::Other };
    let recorded = parsed.decision.and_then(|decision| decided(decision.get().as_bytes()));
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    for block in message.content {
        match block {
            Block { kind: "tool_use", id: Some(id), name: Some(tool), input: Some(input), .. } => {
                calls.push(Use { id, input: matchable(&tool, input), tool });
            }
            Block { kind: "tool_result", tool_use_id: Some(id), is_error, content, .. } => {
                let worded = content.filter(|_| is_error == Some(true)).and_then(failure);
                results.push((id.into(), recorded.or(worded).unwrap_or(Fate::Ran)));
            }
            _ => {}
        }
    }
    if calls.is_empty() {
        return Record::Results(results);
    }
    let time = parsed.timestamp.and_then(|time| time.get().trim_matches('"').parse().ok());
    Record::Calls { cwd: parsed.cwd, time, calls }
}

/// Older versions of the host say only in a result's opening words that the call never ran.
fn failure(content: &RawValue) -> Option<Fate> {
    let opening = &content.get().as_bytes()[..content.get().len().min(120)];
    [
        ("\"The user doesn't want to ", Fate::Refused),
        ("\"[Request interrupted by user", Fate::Refused),
        ("\"Permission to use ", Fate::Denied),
        ("\"Permission for this ", Fate::Denied),
        ("\"PreToolUse:", Fate::Denied),
        ("denied by your permission settings", Fate::Denied),
        ("\"Claude requested permissions ", Fate::Denied),
        ("<tool_use_error>", Fate::Unanswered),
    ]
    .into_iter()
    .find_map(|(words, fate)| memmem::find(opening, words.as_bytes()).map(|_| fate))
}

fn matchable(tool: &str, mut input: BTreeMap<String, &RawValue>) -> String {
    input.retain(|name, value| {
        // Rules name an MCP tool, never its arguments.
        let is_payload = tool.starts_with("mcp__") || PAYLOAD.contains(&name.as_str());
        !is_payload && !value.get().starts_with(['{', '['])
    });
    serde_json::to_string(&input).expect("strings and raw JSON always serialise")
}
