//! Asking many servers at once, and one rule for each tool that they list.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sayso_policy::servers::{Server, tool_rule};
use sayso_policy::{Scope, Verdict};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::{Endpoint, Error, Tool, client};
use crate::{Origin, Proposal, Proposed};

const MAX_AT_ONCE: usize = 16;

pub enum Answer {
    Tools(Vec<Tool>),
    /// It was not asked, for this reason.
    Skipped(String),
    Failed(String),
}

pub struct Report {
    pub server: Server,
    pub answer: Answer,
    /// Variables that its entry names and that have no value.
    pub unset: Vec<String>,
}

/// A report on every configured server, whether it was asked or not.
pub struct Survey {
    pub reports: Vec<Report>,
    pub heuristic: bool,
    /// The verdict for each rule. Tools whose names the host spells alike share the strictest.
    pub(super) rules: BTreeMap<String, Verdict>,
}

/// A tool with its rule.
pub struct Judged<'a> {
    pub tool: &'a Tool,
    pub rule: String,
    pub verdict: Verdict,
    pub reason: &'static str,
}

impl Survey {
    /// Asks each server that comes with an endpoint; the others come with why they are skipped.
    pub fn run(
        servers: Vec<(Server, Result<Endpoint, String>)>,
        project: &Path,
        patience: Duration,
        heuristic: bool,
        mut on_answer: impl FnMut(),
    ) -> Result<Self, Error> {
        let asking = async {
            let turns = Arc::new(Semaphore::new(MAX_AT_ONCE));
            let mut tasks = JoinSet::new();
            for (position, (server, endpoint)) in servers.into_iter().enumerate() {
                let (turns, project) = (Arc::clone(&turns), project.to_owned());
                tasks.spawn(async move {
                    let _turn = turns.acquire().await;
                    (position, report(server, endpoint, &project, patience).await)
                });
            }
            let mut reports = BTreeMap::new();
            while let Some(finished) = tasks.join_next().await {
                reports.extend([finished.map_err(std::io::Error::from)?]);
                on_answer();
            }
            Ok::<_, Error>(reports.into_values().collect())
        };
        Ok(Self::new(sayso_process::run_until_signalled(asking)?.ok_or(Error::Interrupted)??, heuristic))
    }

    pub(super) fn new(reports: Vec<Report>, heuristic: bool) -> Self {
        let mut rules = BTreeMap::new();
        for report in &reports {
            for tool in report.tools().unwrap_or_default() {
                let verdict =
                    rules.entry(tool_rule(&report.server.segment(), &tool.name)).or_insert(Verdict::Allow);
                *verdict = tool.verdict(heuristic).0.max(*verdict);
            }
        }
        Self { reports, heuristic, rules }
    }

    pub fn judged<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = Judged<'a>> {
        let segment = report.server.segment();
        report.tools().unwrap_or_default().iter().map(move |tool| {
            let rule = tool_rule(&segment, &tool.name);
            let (verdict, (own, reason)) = (self.rules[&rule], tool.verdict(self.heuristic));
            let reason = if verdict == own { reason } else { "shares its rule with a tool that must ask" };
            Judged { tool, rule, verdict, reason }
        })
    }

    /// The rules of one list, sorted.
    pub fn rules(&self, verdict: Verdict) -> impl Iterator<Item = &str> {
        self.rules.iter().filter(move |(_, given)| **given == verdict).map(|(rule, _)| rule.as_str())
    }

    pub fn proposal(&self, scope: Scope) -> Proposal {
        let proposed = self.reports.iter().flat_map(|report| {
            self.judged(report).map(move |Judged { rule, verdict, reason, .. }| {
                let origin = Origin::Server(report.server.name.clone());
                Proposed { scope, ..Proposed::new(verdict, rule, origin).because(reason) }
            })
        });
        proposed.collect()
    }
}

impl Report {
    pub fn tools(&self) -> Option<&[Tool]> {
        match &self.answer {
            Answer::Tools(tools) => Some(tools),
            Answer::Skipped(_) | Answer::Failed(_) => None,
        }
    }
}

async fn report(
    server: Server,
    endpoint: Result<Endpoint, String>,
    project: &Path,
    patience: Duration,
) -> Report {
    match endpoint {
        Ok(mut endpoint) => {
            let unset = endpoint.expand(&server.origin, project, |name| std::env::var(name).ok());
            Report { answer: client::ask(&endpoint, project, patience).await, server, unset }
        }
        Err(why) => Report { server, answer: Answer::Skipped(why), unset: Vec::new() },
    }
}
