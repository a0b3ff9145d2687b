//! The `claudeMcpAllow` key: which rules of a settings file came from a survey, and on what grounds.

use std::collections::{BTreeMap, BTreeSet};

use sayso_policy::servers::tool_rule;
use sayso_policy::{BOM, Verdict, edit};
use serde::{Deserialize, Serialize};

use super::{Error, Survey};

const KEY: &str = "claudeMcpAllow";
const LISTS: [Verdict; 2] = [Verdict::Allow, Verdict::Ask];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    generated_by: String,
    generated_at: String,
    pub heuristic: bool,
    /// For each server, as rules spell it, and each tool: `allow:HASH` or `ask:HASH`.
    pub(super) servers: BTreeMap<String, BTreeMap<String, String>>,
    /// Ask rules that were in the file before a survey wanted them. They are never taken away.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    own_asks: BTreeSet<String>,
}

/// The parts of a settings file that matter here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    permissions: serde_json::Value,
    #[serde(rename = "claudeMcpAllow")]
    record: Option<Record>,
}

pub struct Update {
    pub text: String,
    pub added: Vec<(Verdict, String)>,
    pub removed: Vec<(Verdict, String)>,
    /// Where the user's own rules and the survey disagree.
    pub remarks: Vec<String>,
}

impl Settings {
    fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches(BOM);
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        // By way of a value, so that the last of two equal keys wins, as in the host.
        Ok(serde_json::from_value(serde_json::from_str(text)?)?)
    }

    fn list(&self, verdict: Verdict) -> BTreeSet<&str> {
        self.permissions[verdict.as_str()]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|rule| rule.as_str())
            .collect()
    }
}

/// Splits a recorded value. The oldest records have a hash alone.
pub(super) fn verdict_and_hash(value: &str) -> (Option<Verdict>, &str) {
    value.split_once(':').map_or((None, value), |(verdict, hash)| (verdict.parse().ok(), hash))
}

impl Record {
    pub fn read(settings_text: &str) -> Result<Option<Self>, Error> {
        Ok(Settings::parse(settings_text)?.record)
    }

    pub fn has_server(&self, segment: &str) -> bool {
        self.servers.contains_key(segment)
    }

    /// Each server and tool that is recorded for a list.
    fn tools(&self, list: Verdict) -> impl Iterator<Item = (&str, &str)> {
        self.servers.iter().flat_map(move |(segment, tools)| {
            let listed = tools
                .iter()
                .filter(move |(_, value)| verdict_and_hash(value).0.is_none_or(|given| given == list));
            listed.map(move |(tool, _)| (segment.as_str(), tool.as_str()))
        })
    }

    fn rules(&self, list: Verdict) -> BTreeSet<String> {
        self.tools(list).map(|(segment, tool)| tool_rule(segment, tool)).collect()
    }

    /// Those too that claude-mcp-allow wrote with a tool's odd characters left in.
    fn written_rules(&self, list: Verdict) -> BTreeSet<String> {
        let raw = self.tools(list).map(|(segment, tool)| format!("mcp__{segment}__{tool}"));
        raw.chain(self.rules(list))
            .filter(|rule| list != Verdict::Ask || !self.own_asks.contains(rule))
            .collect()
    }

    fn after(&self, survey: &Survey, prune: bool) -> Self {
        let mut next = self.clone();
        next.servers.retain(|segment, _| {
            let mut reports =
                survey.reports.iter().filter(|report| report.server.segment() == *segment).peekable();
            if reports.peek().is_none() { !prune } else { reports.all(|report| report.tools().is_none()) }
        });
        next.heuristic = survey.heuristic || (self.heuristic && !next.servers.is_empty());
        for report in survey.reports.iter().filter(|report| report.tools().is_some()) {
            let entries = survey
                .judged(report)
                .map(|judged| (judged.tool.name.clone(), format!("{}:{}", judged.verdict, judged.tool.hash)));
            next.servers.entry(report.server.segment()).or_default().extend(entries);
        }
        next
    }
}

impl Survey {
    /// Replaces the recorded rules of the servers that answered. With `prune`, those of servers that
    /// are no longer configured go too. No other rule is touched, and no deny rule ever.
    pub fn apply(&self, settings_text: &str, prune: bool) -> Result<Update, Error> {
        let settings = Settings::parse(settings_text)?;
        let old = settings.record.clone().unwrap_or_default();
        let mut new = old.after(self, prune);
        let (denied, written_asks, asks) =
            (settings.list(Verdict::Deny), old.written_rules(Verdict::Ask), new.rules(Verdict::Ask));
        let mut own_asks = settings.list(Verdict::Ask);
        own_asks.retain(|rule| !written_asks.contains(*rule));
        new.own_asks = asks.into_iter().filter(|rule| own_asks.contains(rule.as_str())).collect();

        let mut update =
            Update { text: settings_text.to_owned(), added: vec![], removed: vec![], remarks: vec![] };
        for list in LISTS {
            let (present, wanted) = (settings.list(list), new.rules(list));
            let mut stale = old.written_rules(list);
            stale.retain(|rule| !wanted.contains(rule) && present.contains(rule.as_str()));
            let mut missing = Vec::new();
            for rule in self.rules(list).filter(|rule| !present.contains(rule)) {
                if !denied.contains(rule) && !own_asks.contains(rule) {
                    missing.push(rule);
                } else if list == Verdict::Allow {
                    update
                        .remarks
                        .push(format!("{rule} is not added: your own deny or ask rule for it stands"));
                }
            }
            if list == Verdict::Allow {
                let overruled =
                    self.rules(Verdict::Ask).filter(|rule| present.contains(rule) && !stale.contains(*rule));
                update.remarks.extend(
                    overruled.map(|rule| format!("{rule} will ask, in spite of your own allow rule")),
                );
            }
            let stale: Vec<&str> = stale.iter().map(String::as_str).collect();
            update.text = edit::add_rules(&edit::remove_rules(&update.text, list, &stale)?, list, &missing)?;
            update.removed.extend(stale.into_iter().map(|rule| (list, rule.to_owned())));
            update.added.extend(missing.into_iter().map(|rule| (list, rule.to_owned())));
        }
        if new != old {
            new.generated_by = concat!("sayso ", env!("CARGO_PKG_VERSION")).to_owned();
            new.generated_at = format!("{:.3}", jiff::Timestamp::now());
            update.text = edit::set_key(&update.text, &[KEY], &serde_json::to_value(new)?)?;
        }
        Ok(update)
    }
}
