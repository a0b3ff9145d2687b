//! One policy under examination, and what the checks share.

use std::collections::HashSet;
use std::sync::OnceLock;

use rayon::prelude::*;
use sayso_engine::guard::Config;
use sayso_engine::{Call, Disk, MemoryDisk, Session, decide_guarded, host};
use sayso_policy::{
    Defect, Member, Mode, Places, Policy, Rule, Scope, SettingsFile, Verdict, defect, servers,
};

use crate::checks::{CHECKS, Half};
use crate::containment::{Coverage, is_negation};
use crate::growth::Growth;
use crate::risks::Risks;
use crate::{Example, Finding, accepted, samples};

/// What is the same for every policy of a run.
#[derive(Default)]
pub struct Context {
    pub guard: Config,
    /// Whether to count on the guard. `None` leaves it to the settings.
    pub with_guard: Option<bool>,
    /// The guard is in force by a file that the policy may lack.
    pub guarded_elsewhere: bool,
    /// MCP servers, as rules spell them, besides the configured ones.
    pub mcp_servers: Vec<String>,
    /// MCP tools known to exist, by their full names.
    pub mcp_tools: Vec<String>,
    pub risks: Risks,
}

pub struct Audit<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) places: &'a Places,
    pub(crate) context: &'a Context,
    /// The policy is that of a project on this disk, so its other files can be looked at.
    pub(crate) in_project: bool,
    pub(crate) guarded: bool,
    pub(crate) disk: MemoryDisk,
    pub(crate) dead: Vec<(Entry<'a>, Defect)>,
    /// The rules that take effect, without those in `repeats`.
    pub(crate) live: Vec<Entry<'a>>,
    /// Rules that their own list already has, letter for letter.
    pub(crate) repeats: Vec<Entry<'a>>,
    coverage: OnceLock<Coverage<'a>>,
    growths: OnceLock<Vec<(Entry<'a>, Growth)>>,
    outlines: OnceLock<Vec<Vec<Member>>>,
    servers: OnceLock<Vec<Server>>,
}

pub(crate) struct Server {
    /// Its name as rules spell it.
    pub segment: String,
    /// It is this project's own, and not one that the user has everywhere.
    pub is_projects: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub file: &'a SettingsFile,
    pub rule: &'a Rule,
}

impl<'a> Audit<'a> {
    /// Of the rules alone.
    pub fn new(policy: &'a Policy, context: &'a Context) -> Self {
        let (mut dead, mut live, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        for file in policy.files() {
            let mut seen = HashSet::new();
            for rule in &file.rules {
                let entry = Entry { file, rule };
                // After a `!`, the same rule again takes back what the `!` let through.
                if is_negation(rule) {
                    seen = HashSet::new();
                }
                match defect(&rule.text, rule.verdict) {
                    Some(defect) => dead.push((entry, defect)),
                    None if policy.dormancy(rule).is_some() => {}
                    None if seen.insert((rule.verdict, &rule.text)) => live.push(entry),
                    None => repeats.push(entry),
                }
            }
        }
        Self {
            policy,
            places: policy.places(),
            context,
            in_project: false,
            guarded: context.with_guard.unwrap_or_else(|| {
                policy.is_guarded()
                    || context.guarded_elsewhere && policy.hooks_disabled(Scope::User).is_none()
            }),
            disk: samples::bare_disk(policy),
            dead,
            live,
            repeats,
            coverage: OnceLock::new(),
            growths: OnceLock::new(),
            outlines: OnceLock::new(),
            servers: OnceLock::new(),
        }
    }

    /// Also looks at the project's secret files, its git index and its MCP servers.
    pub fn in_project(self) -> Self {
        Self { in_project: true, ..self }
    }

    /// The findings of one half of the checks, or of all; accepted ones are marked so.
    pub fn findings(&self, half: Option<Half>) -> Vec<Finding> {
        let checks = CHECKS.iter().filter(|check| half.is_none_or(|half| check.halves.contains(&half)));
        let mut findings: Vec<Finding> = checks.flat_map(|check| (check.run)(self)).collect();
        accepted::mark(&mut findings, self.outlines());
        Finding::sort(&mut findings);
        findings
    }

    pub(crate) fn rules(&self, verdict: Verdict) -> impl Iterator<Item = Entry<'a>> {
        self.live.iter().copied().filter(move |entry| entry.rule.verdict == verdict)
    }

    pub(crate) fn coverage(&self) -> &Coverage<'a> {
        self.coverage.get_or_init(|| Coverage::new(self.live.iter().map(|entry| entry.rule), self.places))
    }

    /// For each allow rule that admits something risky, the worst of it.
    pub(crate) fn growths(&self) -> &[(Entry<'a>, Growth)] {
        self.growths.get_or_init(|| {
            self.live.par_iter().filter_map(|&entry| Some((entry, Growth::of(entry.rule, self)?))).collect()
        })
    }

    /// Each file with its keys.
    pub(crate) fn outlines(&self) -> impl Iterator<Item = (&'a SettingsFile, &[Member])> {
        let outlines =
            self.outlines.get_or_init(|| self.policy.files().iter().map(SettingsFile::outline).collect());
        self.policy.files().iter().zip(outlines.iter().map(Vec::as_slice))
    }

    pub(crate) fn servers(&self) -> &[Server] {
        self.servers.get_or_init(|| {
            let configured =
                if self.in_project { servers::configured(self.policy).servers } else { Vec::new() };
            let configured = configured.into_iter().map(|server| Server {
                segment: server.segment(),
                is_projects: server.file.starts_with(&self.places.project)
                    && server.standing < servers::Standing::Disabled,
            });
            let given = self
                .context
                .mcp_servers
                .iter()
                .map(|name| Server { segment: name.clone(), is_projects: true });
            configured.chain(given).collect()
        })
    }

    /// In the default mode, since it is the rules that are judged.
    pub(crate) fn session<'s>(&'s self, disk: &'s dyn Disk) -> Session<'s> {
        Session::new(self.policy, disk).in_mode(Mode::Default).with_guard(&self.context.guard)
    }

    /// The host's verdict on `call`, if it is laxer than `limit` and the guard, where installed, leaves it so.
    pub(crate) fn laxer_than(&self, limit: Verdict, call: Call, disk: &dyn Disk) -> Option<Example> {
        let session = self.session(disk);
        let verdict = host::decide(&session, &call).verdict;
        let holds = verdict < limit && !(self.guarded && decide_guarded(&session, &call).verdict > verdict);
        holds.then_some(Example { call, verdict })
    }

    pub(crate) fn unasked(&self, call: Call) -> Option<Example> {
        self.laxer_than(Verdict::Ask, call, &self.disk)
    }

    /// `line 4`, or with the file if that is another than the one of `seen_from`.
    pub(crate) fn locate(&self, rule: &Rule, seen_from: &Rule) -> String {
        if rule.source == seen_from.source && rule.line > 0 {
            format!("line {}", rule.line)
        } else {
            rule.source.locate(self.places, rule.line)
        }
    }
}
