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

/// These put a question to the user, whatever the rules say. That is no permission prompt.
const QUESTIONS: [&str; 3] = ["AskUserQuestion", "EnterPlanMode", "ExitPlanMode"];
/// How much of a result is searched for the words that tell its call's fate.
const OPENING: usize = 200;
/// What shells and task runners say of a command or a task that does not exist.
const NOT_FOUND: [&str; 9] = [
    "Exit code 127",
    "command not found",
    "unknown command",
    "Unknown command",
    "no such command",
    "is not a git command",
    "Missing script",
    "Script not found",
    "No rule to make target",
];

static TOOL_USE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_use"));
static NOT_FOUND_WORDS: LazyLock<[Finder; NOT_FOUND.len()]> = LazyLock::new(|| NOT_FOUND.map(Finder::new));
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
        answered.extend(rest.strip_prefix(b"_id\"").and_then(text_value).map(|id| (id, rest)));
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
    // Behind a pipe, a command that is not found is no error.
    let result = |(id, rest)| (Cow::Borrowed(id), if is_not_found(rest) { fate.in_vain() } else { fate });
    Record::Results(answered.into_iter().map(result).collect())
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
        (false, false) if host.source == "hook" => Fate::DeniedByHook,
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
            Block { kind: "tool_use", id: Some(id), name: Some(tool), input: Some(input), .. }
                if !QUESTIONS.contains(&tool.as_str()) =>
            {
                calls.push(Use { id, input: matchable(&tool, input), tool });
            }
            Block { kind: "tool_result", tool_use_id: Some(id), is_error, content, .. } => {
                let error = content.filter(|_| is_error == Some(true)).map(|text| text.get().as_bytes());
                results.push((
                    id.into(),
                    error.map_or(recorded.unwrap_or(Fate::Ran), |text| failure(text, recorded)),
                ));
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

/// The fate of a call whose result is an error. Older versions of the host tell it only in the opening words.
fn failure(text: &[u8], recorded: Option<Fate>) -> Fate {
    let worded = [
        ("\"Exit code ", Fate::Ran),
        ("\"The user doesn't want to ", Fate::Refused),
        ("\"[Request interrupted by user", Fate::Refused),
        ("\"Permission to use ", Fate::Denied),
        ("\"Permission for this ", Fate::Denied),
        ("denied by your permission settings", Fate::Denied),
        ("\"Claude requested permissions ", Fate::Denied),
        ("PreToolUse:", Fate::DeniedByHook),
        ("blocked by hook", Fate::DeniedByHook),
    ]
    .into_iter()
    .find_map(|(words, fate)| memmem::find(opening(text), words.as_bytes()).map(|_| fate));
    let fate = match (recorded, worded) {
        (Some(recorded), Some(denied @ (Fate::Denied | Fate::DeniedByHook))) if recorded.ran() => denied,
        // A hook may give any reason, so an error in other words is no sign that the call ran.
        _ => recorded.or(worded).unwrap_or(Fate::Unanswered),
    };
    if is_not_found(text) { fate.in_vain() } else { fate }
}

fn is_not_found(text: &[u8]) -> bool {
    NOT_FOUND_WORDS.iter().any(|words| words.find(opening(text)).is_some())
}

fn opening(text: &[u8]) -> &[u8] {
    &text[..text.len().min(OPENING)]
}

fn matchable(tool: &str, mut input: BTreeMap<String, &RawValue>) -> String {
    input.retain(|name, value| {
        // Rules name an MCP tool, never its arguments.
        let is_payload = tool.starts_with("mcp__") || PAYLOAD.contains(&name.as_str());
        !is_payload && !value.get().starts_with(['{', '['])
    });
    serde_json::to_string(&input).expect("strings and raw JSON always serialise")
}
