//! A sandbox in which the project works, and in which its deny rules bind running code.

mod git;
mod history;
mod refusals;
mod secrets;
mod setting;
mod toolchains;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::PathBuf;

use sayso_engine::{Disk, Session};
use sayso_policy::sandbox::{List, Switch, upload_host, way_out};
use sayso_policy::{Policy, Scope, SettingsFile};

pub use self::refusals::Refusals;
pub use self::setting::{Key, Setting};
use crate::Origin;
use crate::history::History;
use crate::plan::{Plan, PlanError};
use crate::project::Layout;
use crate::tasks::Tasks;

/// What the settings lack. Nothing that they already have is in it.
pub struct Proposal<'a> {
    policy: &'a Policy,
    pub settings: Vec<Setting>,
    /// What will not work inside, or not be bound: a sentence each.
    pub notes: Vec<String>,
    /// Lines for git's `info/exclude`.
    ignored: Vec<String>,
}

/// What the user has chosen, and what is known of the machine.
#[derive(Default)]
pub struct Choices {
    /// Absolute paths that running code may read in spite of a deny rule.
    pub readable: Vec<PathBuf>,
    /// A sandbox starts here only without a `/proc` of its own.
    pub is_nested: bool,
}

impl<'a> Proposal<'a> {
    fn new(policy: &'a Policy) -> Self {
        Self { policy, settings: Vec::new(), notes: Vec::new(), ignored: Vec::new() }
    }

    /// From the project's files, the rules of `policy`, the user's environment and the past calls.
    pub fn for_project(policy: &'a Policy, past: &History, choices: &Choices, disk: &dyn Disk) -> Self {
        let session = Session::new(policy, disk);
        let tasks = Tasks::new(&session);
        let (files, layout) = (&tasks.defined.files, Layout::read(&tasks));
        let mut proposal = Self::switched_on(policy);
        if choices.is_nested {
            proposal.switch(Switch::WeakerNested, Origin::Machine, "a container, where no other kind starts");
        }
        proposal.open(choices);
        let needed = proposal.add_toolchains(&layout);
        proposal.add_remote();
        proposal.add_history(&session, past);
        proposal.add_refusals(&past.refused_by_sandbox);
        proposal.add_rules();
        proposal.add_credentials(&needed);
        proposal.note_dotenv(files, &layout);
        proposal.keep_git_working();
        proposal.settings.sort_by_key(Setting::rank);
        proposal
    }

    /// The paths and domains that a sandbox which is on has refused.
    pub fn from_refusals(policy: &'a Policy, past: &History) -> Self {
        let mut proposal = Self::new(policy);
        if policy.sandbox().is_on() {
            proposal.add_refusals(&past.refused_by_sandbox);
        }
        proposal
    }

    /// The policy with the sandbox on as far as prompts go, for counting them.
    pub fn trial(policy: &'a Policy, past: &History, disk: &dyn Disk) -> Policy {
        let mut proposal = Self::switched_on(policy);
        proposal.add_history(&Session::new(policy, disk), past);
        let text = proposal.settings.iter().try_fold(String::new(), |text, setting| setting.apply(&text));
        let source = sayso_policy::Source { scope: Scope::Flag, path: None };
        policy.with_file(SettingsFile::from_source(source, text.expect("the text is sayso's own")))
    }

    fn switched_on(policy: &'a Policy) -> Self {
        let mut proposal = Self::new(policy);
        proposal.switch(Switch::Enabled, Origin::Baseline, "");
        proposal.switch(Switch::AutoAllow, Origin::Baseline, "no prompt for what runs inside");
        proposal.switch(Switch::FailIfUnavailable, Origin::Baseline, "never run outside unnoticed");
        proposal
    }

    /// Adds the changes to `plan`, those for review only if they are wanted.
    pub fn plan(&self, plan: &mut Plan, with_review: bool) -> Result<(), PlanError> {
        let places = self.policy.places();
        for setting in self.settings.iter().filter(|setting| with_review || !setting.review).cloned() {
            plan.edit(&places.file(setting.scope), Some(setting.scope), move |text| setting.apply(text))?;
        }
        let Some(file) = git::exclude_file(places).filter(|_| !self.ignored.is_empty()) else {
            return Ok(());
        };
        let lines = self.ignored.clone();
        plan.edit(&file, None, move |text| Ok::<_, Infallible>(git::with_lines(text, &lines)))
    }

    /// The caches that don't exist yet. A command inside could not make them.
    pub fn missing_folders(&self, with_review: bool) -> BTreeSet<PathBuf> {
        let chosen = self.settings.iter().filter(|setting| with_review || !setting.review);
        let folders = chosen.filter_map(|setting| match &setting.key {
            Key::Entry(List::AllowWrite, entry) => Some(self.policy.sandbox().path(entry, setting.scope)),
            _ => None,
        });
        folders.filter(|folder| !folder.exists()).collect()
    }

    /// Leaves a switch alone that the user has set: that is a choice. Only the sandbox itself is switched on.
    fn switch(&mut self, switch: Switch, origin: Origin, reason: &str) {
        let name = switch.keys().join(".");
        match self.policy.sandbox().setting(switch) {
            Some((true, _)) => {}
            Some((false, file)) if switch != Switch::Enabled || file.scope() < Scope::Local => {
                self.notes.push(format!(
                    "{name} stays off, as {} says.",
                    file.source.locate(self.policy.places(), 0)
                ));
            }
            _ => self.push(Setting::new(Key::Switch(switch), origin, reason)),
        }
    }

    /// Adds an entry where the host honours it. One that opens a way out is for review.
    fn entry(&mut self, list: List, text: &str, origin: Origin, reason: &str) {
        let (sandbox, places) = (self.policy.sandbox(), self.policy.places());
        let path = sandbox.path(text, Scope::Local);
        let is_present = match list {
            List::AllowedDomains => {
                let (host, port) = text.rsplit_once(':').unwrap_or((text, ""));
                sandbox.is_listed(host, port.parse().unwrap_or(443))
            }
            List::AllowWrite => {
                path.starts_with(&places.project) || sandbox.paths(list).any(|it| path.starts_with(it))
            }
            List::ExcludedCommands | List::HiddenVariables => sandbox.texts(list).any(|it| it == text),
            _ => sandbox.has_path(list, text),
        };
        if is_present {
            return;
        }
        let Some(scope) =
            [Scope::Local, Scope::User].into_iter().find(|&it| sandbox.why_ignored(list, it).is_none())
        else {
            let why = sandbox.why_ignored(list, Scope::User).unwrap_or_default();
            return self.notes.push(format!("{text} can't be added: {why}."));
        };
        let danger = match list {
            List::AllowedDomains => upload_host(text).map(|_| "anyone can have data sent there".to_owned()),
            List::AllowWrite => way_out(&path, places).map(|what| format!("code could change {what}")),
            _ => None,
        };
        // In the user's settings, `./` would start at their own folder.
        let text =
            if scope == Scope::User && text.starts_with("./") { &path.to_string_lossy() } else { text };
        let setting =
            Setting::new(Key::Entry(list, text.to_owned()), origin, danger.as_deref().unwrap_or(reason));
        self.push(Setting { scope, review: danger.is_some(), ..setting });
    }

    fn push(&mut self, setting: Setting) {
        if self.settings.iter().all(|known| known.key != setting.key) {
            self.settings.push(setting);
        }
    }

    /// A path as an entry of the local settings.
    fn spell(&self, path: &std::path::Path) -> String {
        let places = self.policy.places();
        match path.strip_prefix(&places.project) {
            Ok(inside) => format!("./{}", inside.display()),
            Err(_) => places.shorten(path),
        }
    }

    /// Adds a host, unless it is this machine.
    fn domain(&mut self, host: &str, port: u16, origin: Origin, reason: &str) {
        let text = if matches!(port, 80 | 443) { host.to_owned() } else { format!("{host}:{port}") };
        if history::is_local(host) {
            self.add_local_ports(&[port], origin);
        } else if host.chars().all(|it| it.is_ascii_alphanumeric() || ".-_".contains(it)) {
            self.entry(List::AllowedDomains, &text, origin, reason);
        }
    }
}
