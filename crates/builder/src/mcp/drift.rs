//! Where the servers no longer say what was recorded.

use std::collections::{BTreeMap, HashMap};

use sayso_policy::{Verdict, secrets};

use super::record::verdict_and_hash;
use super::{Answer, Judged, Record, Survey};

#[derive(Debug, Default, serde::Serialize)]
pub struct Drift {
    pub changes: Vec<String>,
    /// Tools with no rule yet. The host asks about them, so they are no drift.
    pub new_tools: Vec<String>,
}

impl Survey {
    /// Compares the recorded servers that `selected` accepts, by the name that rules give them.
    pub fn drift(&self, record: &Record, selected: impl Fn(&str) -> bool) -> Drift {
        let mut drift = Drift::default();
        for (segment, recorded) in record.servers.iter().filter(|(segment, _)| selected(segment)) {
            let reports: Vec<_> =
                self.reports.iter().filter(|report| report.server.segment() == *segment).collect();
            match reports.iter().find(|report| report.tools().is_none()).map(|report| &report.answer) {
                _ if reports.is_empty() => drift.changes.push(format!("{segment}: no longer configured")),
                Some(Answer::Skipped(why) | Answer::Failed(why)) => {
                    drift.changes.push(format!("{segment}: not reached: {}", secrets::mask(why)))
                }
                _ => drift.compare(
                    segment,
                    recorded,
                    reports.iter().flat_map(|report| self.judged(report)).collect(),
                ),
            }
        }
        drift
    }
}

impl Drift {
    fn compare(&mut self, segment: &str, recorded: &BTreeMap<String, String>, listed: Vec<Judged>) {
        let by_name: HashMap<&str, &Judged> =
            listed.iter().map(|judged| (judged.tool.name.as_str(), judged)).collect();
        for (tool, value) in recorded {
            let (verdict, hash) = verdict_and_hash(value);
            let change = match by_name.get(tool.as_str()) {
                None => "no longer listed".to_owned(),
                Some(now) if verdict == Some(Verdict::Allow) && now.verdict != Verdict::Allow => {
                    format!("allowed, but now {}", now.reason)
                }
                Some(now) if now.tool.hash != hash => format!("its annotations changed; now {}", now.reason),
                Some(_) => continue,
            };
            self.changes.push(format!("{segment}: {tool}: {change}"));
        }
        let unrecorded = listed.into_iter().filter(|judged| !recorded.contains_key(&judged.tool.name));
        self.new_tools.extend(unrecorded.map(|judged| judged.rule));
    }
}
