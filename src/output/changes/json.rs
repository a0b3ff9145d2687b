//! Changes as JSON.

use sayso_audit::Change;
use serde_json::{Value, json};

pub fn document(changes: &[Change]) -> Value {
    let entry = |change: &Change| {
        let flip = change.example.as_ref();
        json!({
            "kind": change.kind,
            "widens": change.kind.widens(),
            "rule": change.subject,
            "message": change.message,
            "example": flip.map(|flip| flip.call.to_string()),
            "before": flip.map(|flip| flip.before),
            "after": flip.map(|flip| flip.after),
            "mode": flip.and_then(|flip| flip.mode).map(|mode| mode.as_str()),
        })
    };
    let widens = changes.iter().any(|change| change.kind.widens());
    json!({"widens": widens, "changes": Value::from_iter(changes.iter().map(entry))})
}
