//! Invented transcripts, as the host writes them.

use serde_json::{Value, json};

use crate::scratch::Scratch;

pub struct Transcript<'a> {
    scratch: &'a Scratch,
    lines: Vec<String>,
    pub timestamp: &'static str,
}

impl<'a> Transcript<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self { scratch, lines: Vec::new(), timestamp: "2026-03-02T12:00:00Z" }
    }

    /// Each command, approved at a prompt three times.
    pub fn approve(&mut self, commands: &[&str]) -> &mut Self {
        for command in commands {
            self.approve_call("Bash", json!({"command": command}));
        }
        self
    }

    pub fn approve_call(&mut self, tool: &str, input: Value) -> &mut Self {
        for _ in 0..3 {
            self.call(tool, input.clone(), json!({"decision": "accept", "source": "user_temporary"}));
        }
        self
    }

    pub fn refuse(&mut self, command: &str) -> &mut Self {
        self.call("Bash", json!({"command": command}), json!({"decision": "reject", "source": "user_reject"}))
    }

    pub fn call(&mut self, tool: &str, input: Value, decision: Value) -> &mut Self {
        let id = format!("toolu_{}", self.lines.len());
        let used = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let failed = decision["decision"] == "reject";
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": "", "is_error": failed});
        let (cwd, timestamp) = (&self.scratch.project, self.timestamp);
        self.lines
            .push(json!({"message": {"content": [used]}, "cwd": cwd, "timestamp": timestamp}).to_string());
        self.lines
            .push(json!({"message": {"content": [result]}, "permissionDecision": decision}).to_string());
        self
    }

    /// A command that ran and printed this.
    pub fn printed(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({"command": command}), json!({"decision": "accept", "source": "config"}));
        let mut result: Value = serde_json::from_str(&self.lines.pop().unwrap()).unwrap();
        result["message"]["content"][0]["content"] = output.into();
        self.lines.push(result.to_string());
        self
    }

    pub fn save(&self) {
        let folder =
            self.scratch.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.scratch
            .write(&format!("../.claude/projects/{folder}/session.jsonl"), self.lines.join("\n") + "\n");
    }
}
