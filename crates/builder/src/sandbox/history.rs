//! What past calls need from the sandbox: the hosts that they named, local ports, and programs that can't run inside.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sayso_engine::host::sandbox::hosts_in;
use sayso_engine::{Session, guard};
use sayso_policy::platform;
use sayso_policy::sandbox::{List, Switch};

use super::Proposal;
use crate::Origin;
use crate::history::{Entry, Fate, History, MIN_USES};

/// Each with the reason.
const OUTSIDE: [(&str, &str); 4] = [
    ("docker", "needs its daemon's socket"),
    ("docker-compose", "needs its daemon's socket"),
    ("podman", "starts containers of its own"),
    ("gh", "needs your token, which is hidden"),
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Host(String, u16),
    Outside(&'static str),
}

pub(super) fn is_local(host: &str) -> bool {
    matches!(host, "localhost" | "0.0.0.0" | "[::1]")
        || host.starts_with("127.")
        || host.ends_with(".localhost")
}

/// A host counts only if a program that talks to the network got it, not one that merely printed it.
fn needs(session: &Session, entry: &Entry) -> Vec<Need> {
    let call = entry.call.to_call();
    let may_need =
        |command: &&str| command.contains("://") || OUTSIDE.iter().any(|(it, _)| command.contains(it));
    let Some(command) = call.command().filter(may_need) else { return Vec::new() };
    let mut needs = Vec::new();
    for run in guard::analyze(&entry.call.place(session), command).runs {
        match OUTSIDE.iter().find(|(program, _)| run.invocation.program == *program) {
            Some((program, _)) => needs.push(Need::Outside(program)),
            None if run.invocation.remote => {
                needs.extend(hosts_in(&run.text()).into_iter().map(|(host, port)| Need::Host(host, port)));
            }
            None => {}
        }
    }
    needs.sort();
    needs.dedup();
    needs
}

impl Proposal<'_> {
    pub(super) fn add_history(&mut self, session: &Session, past: &History) {
        // For each need: the calls that ran on the user's word, and whether one was refused.
        let mut uses = BTreeMap::<Need, (u64, bool)>::new();
        let found: Vec<_> = past.entries.par_iter().map(|entry| (entry, needs(session, entry))).collect();
        for (entry, needs) in found {
            for need in needs {
                let (calls, was_refused) = uses.entry(need).or_default();
                *calls += entry.count(Fate::had_consent);
                *was_refused |= entry.was_refused();
            }
        }
        let (mut ports, mut local_calls) = (Vec::new(), 0);
        for (need, (calls, was_refused)) in uses.into_iter().filter(|(_, (calls, _))| *calls >= MIN_USES) {
            let origin = Origin::History { calls: calls as usize };
            match need {
                Need::Outside(program) => self.exclude(program, origin),
                Need::Host(host, port) if is_local(&host) => {
                    ports.push(port);
                    local_calls += calls as usize;
                }
                Need::Host(host, port) if !was_refused => self.domain(&host, port, origin, ""),
                Need::Host(..) => {}
            }
        }
        if !ports.is_empty() {
            ports.sort_unstable();
            ports.dedup();
            self.add_local_ports(&ports, Origin::History { calls: local_calls });
        }
    }

    pub(super) fn exclude(&mut self, program: &str, origin: Origin) {
        let reason = OUTSIDE.iter().find(|(it, _)| *it == program).map_or("", |(_, why)| why);
        self.entry(List::ExcludedCommands, &format!("{program} *"), origin, reason);
    }

    pub(super) fn add_local_ports(&mut self, ports: &[u16], origin: Origin) {
        let ports = ports.iter().map(u16::to_string).collect::<Vec<_>>().join(", ");
        let note = format!(
            "Each command has a localhost of its own, so it reaches port {ports} ({origin}) only if it starts that \
             server itself."
        );
        if !platform::SANDBOX_MOUNTS {
            self.switch(Switch::LocalBinding, origin, &format!("local port {ports}"));
        } else if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
