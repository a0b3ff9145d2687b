//! One file for each agent.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod qwen;

use std::sync::LazyLock;

use serde_json::{Value, json};

pub use self::claude::{CLAUDE, decision as claude_decision};
use crate::{Agent, Answer, Event};

/// Every agent but Claude Code.
pub static OTHERS: [&Agent; 7] = [
    &codex::CODEX,
    &gemini::GEMINI,
    &copilot::COPILOT,
    &opencode::OPENCODE,
    &qwen::QWEN,
    &pi::PI,
    &cursor::CURSOR,
];

/// The programs that start an agent.
pub static PROGRAMS: LazyLock<Vec<&str>> = LazyLock::new(|| Agent::all().map(|agent| agent.name).collect());

/// For an agent to which sayso never answers `allow`.
fn stop(answer: Answer) -> Answer {
    answer.filter(|(verdict, _)| verdict.restricts())
}

/// The answer that sayso's own plugins read.
fn reply_to_plugin(_: &Event, answer: Answer) -> Option<Value> {
    stop(answer).map(|(verdict, reason)| json!({"decision": verdict.as_str(), "reason": reason}))
}
