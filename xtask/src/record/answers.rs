//! Reads a verdict for each call out of the host's stream of events.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::model::call_number;
use super::scenario::set_key;

const WHY_LENGTH: usize = 200;
const OUTPUT_LENGTH: usize = 2000;
/// Refusals that the host leaves out of its closing list of denials.
const REFUSALS: [&str; 2] = ["denied by your permission settings", "No such tool available"];

/// What is written down besides the verdicts.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    /// Whether each skipped command would have run inside the sandbox.
    pub places: bool,
    pub output: bool,
}

#[derive(Default)]
pub struct Answers {
    version: Option<String>,
    /// The reason for each prompt, where there was one.
    prompts: HashMap<usize, Option<String>>,
    /// The text of each result, and whether it is an error.
    results: HashMap<usize, (String, bool)>,
    /// The calls during which the sandbox asked about a connection.
    network_prompts: HashSet<usize>,
    denied: HashSet<usize>,
}

impl Answers {
    pub fn note(&mut self, event: &Value) {
        let request = &event["request"];
        if event["subtype"] == "init" {
            self.version = event["claude_code_version"].as_str().map(str::to_owned);
        } else if request["tool_name"] == "SandboxNetworkAccess" {
            self.network_prompts.insert(self.results.len());
        } else if request["subtype"] == "can_use_tool" {
            let reasons = ["decision_reason", "decision_reason_type"].map(|key| request[key].as_str());
            let why = reasons.into_iter().flatten().find(|why| !why.is_empty()).map(str::to_owned);
            self.prompts.extend(call_number(&request["tool_use_id"]).map(|number| (number, why)));
        } else if event["type"] == "user" {
            for block in items(&event["message"]["content"]).filter(|block| block["type"] == "tool_result") {
                let result = (text_of(&block["content"]), block["is_error"] == true);
                self.results.extend(call_number(&block["tool_use_id"]).map(|number| (number, result)));
            }
        } else if event["type"] == "result" {
            let denials = items(&event["permission_denials"]);
            self.denied.extend(denials.filter_map(|denial| call_number(&denial["tool_use_id"])));
        }
    }

    pub fn write_into(&self, scenario: &mut Value, notes: Notes) {
        for (number, call) in scenario["calls"].as_array_mut().into_iter().flatten().enumerate() {
            let (verdict, why) = self.verdict(number).unzip();
            set_key(call, "verdict", verdict);
            set_key(call, "why", why.flatten().map(|why| why.chars().take(WHY_LENGTH).collect::<String>()));
            let text = self.results.get(&number).map_or("", |(text, _)| text);
            let place = text.strip_prefix("skipped ").filter(|_| notes.places);
            set_key(call, "inside", place.map(|place| place.starts_with("inside")));
            if notes.output {
                set_key(call, "output", Some(&text[..text.floor_char_boundary(OUTPUT_LENGTH)]));
                set_key(call, "reach", self.reach(number, text));
            }
        }
        set_key(scenario, "host", self.version.as_deref());
    }

    /// What the sandbox did about a connection, unless it let all of them through.
    fn reach(&self, number: usize, output: &str) -> Option<&'static str> {
        let refusal = output.contains("deny network-outbound").then_some("deny");
        self.network_prompts.contains(&number).then_some("ask").or(refusal)
    }

    fn verdict(&self, number: usize) -> Option<(&'static str, Option<&str>)> {
        if let Some(why) = self.prompts.get(&number) {
            return Some(("ask", why.as_deref()));
        }
        let (text, is_error) = self.results.get(&number)?;
        let error = is_error.then_some(text.as_str());
        let verdict = match error {
            Some(_) if self.denied.contains(&number) => "deny",
            Some(text) if REFUSALS.iter().any(|refusal| text.contains(refusal)) => "deny",
            Some(text) if text.contains("<tool_use_error>") => "invalid",
            // Any other error came from the tool itself, so it ran.
            _ => "allow",
        };
        Some((verdict, error))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text_of(content: &Value) -> String {
    match content.as_str() {
        Some(text) => text.to_owned(),
        None => items(content).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join(" "),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_call_gets_its_verdict_and_keeps_its_other_keys() {
        let result = |number: usize, is_error: bool, text: &str| {
            let id = format!("toolu_{number}");
            let block =
                json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": text});
            json!({"type": "user", "message": {"content": [block]}})
        };
        let mut answers = Answers::default();
        for event in [
            result(0, false, "fine"),
            json!({"request": {"subtype": "can_use_tool", "tool_use_id": "toolu_1", "decision_reason": "odd"}}),
            result(1, true, "declined"),
            result(2, true, "no"),
            result(3, true, "<tool_use_error>"),
            result(4, true, "exit 1"),
            json!({"type": "result", "permission_denials": [{"tool_use_id": "toolu_1"}, {"tool_use_id": "toolu_2"}]}),
        ] {
            answers.note(&event);
        }
        let mut scenario =
            json!({"calls": [{"want": "pass", "why": "old"}, {}, {}, {}, {}, {"verdict": "ask"}]});
        answers.write_into(&mut scenario, Notes::default());
        let expected = json!([
            {"want": "pass", "verdict": "allow"},
            {"verdict": "ask", "why": "odd"},
            {"verdict": "deny", "why": "no"},
            {"verdict": "invalid", "why": "<tool_use_error>"},
            {"verdict": "allow", "why": "exit 1"},
            {},
        ]);
        assert_eq!(scenario["calls"], expected);
    }
}
