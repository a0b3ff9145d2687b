//! After a call: `suggestOnPassthrough` saves what was approved, `guardNativePermissions` moves wildcard rules.

use sayso_engine::{Call, Session, guard};
use sayso_policy::regex::{GuardNative, KEY};
use sayso_policy::{Pattern, Scope, Verdict, edit};
use serde_json::{Value, json};

use super::message::shown;

/// Changes the local settings as the options ask, and returns what to tell the user.
pub fn after_call(session: &Session, call: &Call) -> anyhow::Result<Vec<String>> {
    let options = session.policy.regex_options();
    let mut saved = Vec::new();
    // The call has run. If the guard would ask about it now, it did, and the user said yes.
    if options.suggest_on_passthrough && guard::judge(session, call).is_none() {
        saved.extend(guard::suggest(session, call).into_iter().flat_map(|suggestion| suggestion.exact));
    }
    if saved.is_empty() && options.guard_native == GuardNative::Off {
        return Ok(Vec::new());
    }
    let mut notes: Vec<String> = Vec::new();
    edit::update(&session.places.file(Scope::Local), |text| -> anyhow::Result<String> {
        notes = saved.iter().map(|rule| format!("saved {}", shown(rule))).collect();
        let (mut saved, mut removed) = (saved.clone(), Vec::new());
        let native = edit::entries(text, &["permissions", "allow"])?;
        for rule in
            native.iter().filter_map(Value::as_str).filter(|_| options.guard_native != GuardNative::Off)
        {
            let pattern = Pattern::parse(rule);
            let regex = guard::convert(session, &pattern).filter(|_| guard::is_patterned(&pattern));
            match (options.guard_native, regex) {
                (GuardNative::Convert, Some(regex)) => {
                    notes.push(format!("replaced {} by the regex rule {}", shown(rule), shown(&regex)));
                    saved.push(regex);
                }
                (GuardNative::Remove, regex) if guard::is_patterned(&pattern) => {
                    let instead = regex.map(|regex| format!("; as a regex rule it is {}", shown(&regex)));
                    notes.push(format!(
                        "removed {}{}",
                        crate::output::Inert(rule),
                        instead.unwrap_or_default()
                    ));
                }
                _ => continue,
            }
            removed.push(rule);
        }
        let known = edit::entries(text, &[KEY, "allow"])?;
        let entry = |rule: &String| {
            if options.require_reason {
                json!({"rule": rule, "reason": "Approved at a prompt"})
            } else {
                json!(rule)
            }
        };
        let mut entries: Vec<Value> =
            saved.iter().map(entry).filter(|entry| !known.contains(entry)).collect();
        entries.dedup();
        let text = if removed.is_empty() {
            text.to_owned()
        } else {
            edit::remove_rules(text, Verdict::Allow, &removed)?
        };
        Ok(if entries.is_empty() { text } else { edit::append(&text, &[KEY, "allow"], &entries)? })
    })?;
    Ok(notes)
}
