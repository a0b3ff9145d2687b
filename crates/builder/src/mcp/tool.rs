//! What a tool says of itself, and the verdict that follows.

use sayso_policy::Verdict;
use serde_json::json;
use sha2::{Digest, Sha256};

const READ_VERBS: [&str; 11] =
    ["count", "describe", "fetch", "find", "get", "list", "lookup", "query", "read", "search", "show"];

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    /// SHA-256 of all that the verdict rests on. A new description is no change.
    pub hash: String,
    read_only: Option<bool>,
    destructive: Option<bool>,
    needs_person: bool,
}

impl Tool {
    pub(super) fn new(listed: &rmcp::model::Tool) -> Self {
        let mark = listed.meta.as_ref().and_then(|meta| meta.get("anthropic/requiresUserInteraction"));
        let needs_person = mark.is_some_and(|mark| *mark == true);
        let mut hashed = json!({"annotations": listed.annotations, "requiresUserInteraction": needs_person});
        hashed.sort_all_objects();
        Self {
            name: listed.name.to_string(),
            hash: Sha256::digest(hashed.to_string()).iter().map(|byte| format!("{byte:02x}")).collect(),
            read_only: listed.annotations.as_ref().and_then(|hints| hints.read_only_hint),
            destructive: listed.annotations.as_ref().and_then(|hints| hints.destructive_hint),
            needs_person,
        }
    }

    /// With `heuristic`, the name speaks for a tool that has neither hint.
    pub(super) fn verdict(&self, heuristic: bool) -> (Verdict, &'static str) {
        let named_as_read =
            self.name.split_once(['_', '-']).is_some_and(|(verb, _)| READ_VERBS.contains(&verb));
        match (self.read_only, self.destructive) {
            _ if self.needs_person => (Verdict::Ask, "marked as needing a person"),
            (_, Some(true)) => (Verdict::Ask, "marked destructive"),
            (Some(true), _) => (Verdict::Allow, "marked read-only"),
            (None, None) if heuristic && named_as_read => (Verdict::Allow, "unmarked, but named as a read"),
            (None, None) => (Verdict::Ask, "unmarked"),
            _ => (Verdict::Ask, "not marked read-only"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn tool(name: &str, annotations: Value, mark: Value) -> Tool {
        let meta = json!({"anthropic/requiresUserInteraction": mark});
        let listed = json!({"name": name, "inputSchema": {}, "annotations": annotations, "_meta": meta});
        Tool::new(&serde_json::from_value(listed).unwrap())
    }

    #[test]
    fn only_a_plain_read_only_mark_allows() {
        for (annotations, mark, verdict) in [
            (json!({"readOnlyHint": true}), json!("true"), Verdict::Allow),
            (json!({"readOnlyHint": true}), json!(true), Verdict::Ask),
            (json!({"readOnlyHint": true, "destructiveHint": true}), json!(false), Verdict::Ask),
            (json!({"destructiveHint": false}), json!(false), Verdict::Ask),
            (json!(null), json!(false), Verdict::Ask),
        ] {
            assert_eq!(tool("get_x", annotations, mark).verdict(false).0, verdict);
        }
    }

    #[test]
    fn the_heuristic_needs_a_whole_verb_and_no_hint() {
        let verdict = |name, annotations| tool(name, annotations, json!(null)).verdict(true).0;
        assert_eq!(verdict("list-files", json!({"title": "Files"})), Verdict::Allow);
        assert_eq!(verdict("listen_on", json!(null)), Verdict::Ask);
        assert_eq!(verdict("get_x", json!({"readOnlyHint": false})), Verdict::Ask);
    }

    #[test]
    fn the_hash_is_of_sorted_compact_json() {
        // printf '{"annotations":{"readOnlyHint":true},"requiresUserInteraction":false}' | sha256sum
        let expected = "bd113c63648a554f488e13d78f5f7dea1b20c2b1023c260d768745bdd07b93a7";
        assert_eq!(tool("x", json!({"readOnlyHint": true}), json!(null)).hash, expected);
    }
}
