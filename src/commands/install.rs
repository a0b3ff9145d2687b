//! `sayso install` and `sayso uninstall`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_agents::Agent;
use sayso_policy::install::Setup;
use sayso_policy::{Places, Policy, Scope, Sources, normalize};
use serde_json::json;

use super::Outcome;
use super::sources::load_and_warn;
use crate::output::{self, Format, Inert};

const ALL: &str = "all";

#[derive(clap::Args)]
pub struct Args {
    /// Answer nothing; only log what the guard would have answered
    #[arg(long)]
    observe: bool,
    /// Also write the guard's answers to this file, one JSON object a line
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// The agent to guard; `all` is each one that is found
    #[arg(long, value_name = "NAME", default_value = "claude", value_delimiter = ',',
        value_parser = PossibleValuesParser::new(Agent::all().map(|agent| agent.name).chain([ALL])))]
    agent: Vec<String>,
    /// Whose settings hold the hook
    #[arg(long, default_value = "user",
        value_parser = PossibleValuesParser::new(["user", "project", "local", "managed"]).try_map(|scope| scope.parse::<Scope>()))]
    scope: Scope,
    /// The folder in which the agent starts [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The managed settings file, in place of the system's
    #[arg(long, value_name = "FILE")]
    managed: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn install(args: Args) -> anyhow::Result<Outcome> {
    let (places, scope) = (args.target.places()?, args.target.scope);
    let log = args.log.map(std::path::absolute).transpose()?.map(|log| normalize(&log));
    let setup = Setup { observe: args.observe, log, ..Setup::new(scope)? };
    let manner = match (setup.observe, &setup.log) {
        (false, None) => String::new(),
        (false, Some(log)) => format!(", logging to {}", places.shorten(log)),
        (true, _) => ", only observing; see `sayso log`".into(),
    };
    let agents = args.target.agents(|agent| agent.is_found(&places));
    anyhow::ensure!(!agents.is_empty(), "no agent was found; name one with --agent");
    args.target.for_each(&agents, &places, |agent, path| {
        anyhow::ensure!(agent.is_claude() || cfg!(unix), "sayso can't guard {} on Windows yet", agent.title);
        let changed = agent.install(&setup, &places)?;
        let done = if changed { "Installed the guard in" } else { "The guard is already in" };
        args.target.say(&format!("{done} {}{manner}", places.shorten(path)))?;
        let obstacle = if agent.is_claude() {
            let policy = load_and_warn(&Sources::trusted(&places));
            remark_on_others(&policy, path, "also");
            let unread = policy.unread_files().iter().find(|file| file.path() == Some(path));
            let unread = unread.and_then(|file| Some(file.unread?.to_string()));
            let obstacle = policy.hooks_disabled(scope).map(|why| why.to_string()).or(unread);
            if obstacle.is_none() && !setup.observe {
                output::protection::summary(&policy, scope).into_iter().for_each(output::remark);
            }
            obstacle
        } else {
            let installed = agent.installations(&places).into_iter().find(|it| it.file == path);
            installed.and_then(|installed| agent.obstacle(&places, &installed))
        };
        if let Some(why) = obstacle {
            output::warning(format_args!("{} will not run it here: {why}", agent.title));
        }
        Ok(changed)
    })
}

pub fn uninstall(target: Target) -> anyhow::Result<Outcome> {
    let (places, scope) = (target.places()?, target.scope);
    let agents = target
        .agents(|agent| agent.is_claude() || agent.hook_file(&places, scope).is_ok_and(|it| it.exists()));
    target.for_each(&agents, &places, |agent, path| {
        let changed = agent.uninstall(&places, scope)?;
        let done = if changed { "Removed the guard from" } else { "The guard is not in" };
        target.say(&format!("{done} {}", places.shorten(path)))?;
        if agent.is_claude() {
            remark_on_others(&Policy::load(&Sources::trusted(&places)), path, "still");
            super::profile::end_if_unwatched(&places)?;
        }
        Ok(changed)
    })
}

impl Target {
    fn places(&self) -> anyhow::Result<Places> {
        let mut places = Places::discover(self.project.as_deref())?;
        if let Some(file) = &self.managed {
            places.managed_file = std::path::absolute(file)?;
        }
        Ok(places)
    }

    /// Those that are named. `all` names those that `counts`.
    fn agents(&self, counts: impl Fn(&Agent) -> bool) -> Vec<&'static Agent> {
        let is_named = |name: &str| self.agent.iter().any(|it| it == name);
        Agent::all().filter(|agent| is_named(agent.name) || (is_named(ALL) && counts(agent))).collect()
    }

    /// One agent's faulty file does not keep the others from being done.
    fn for_each(
        &self,
        agents: &[&Agent],
        places: &Places,
        change: impl Fn(&Agent, &Path) -> anyhow::Result<bool>,
    ) -> anyhow::Result<Outcome> {
        let (mut outcome, mut reports) = (Outcome::Fine, Vec::new());
        for agent in agents {
            let report = agent.hook_file(places, self.scope).map_err(anyhow::Error::from).and_then(|path| {
                let changed = change(agent, &path)?;
                Ok(json!({"agent": agent.name, "scope": self.scope, "file": path.to_string_lossy(), "changed": changed}))
            });
            match report {
                Ok(report) => reports.push(report),
                Err(error) => {
                    output::error(format_args!("{error:#}"));
                    outcome = Outcome::BadInput;
                }
            }
        }
        if self.format == Format::Json {
            let names_one = matches!(&self.agent[..], [name] if name != ALL);
            let document = if names_one { reports.pop() } else { Some(reports.into()) };
            document.as_ref().map(output::print_json).transpose()?;
        }
        Ok(outcome)
    }

    fn say(&self, sentence: &str) -> std::io::Result<()> {
        if self.format == Format::Text {
            writeln!(output::raw_stdout(), "{}", Inert(sentence))
        } else {
            Ok(())
        }
    }
}

fn remark_on_others(policy: &Policy, path: &Path, adverb: &str) {
    for guard in policy
        .guard_installations()
        .iter()
        .filter(|guard| guard.hook.is_none() || guard.file.path() != Some(path))
    {
        let place = guard.file.source.locate(policy.places(), guard.hook.map_or(0, |hook| hook.line));
        let how = if guard.hook.is_some() {
            format!("--scope {}", guard.file.scope())
        } else {
            "as a plugin".to_owned()
        };
        output::remark(format_args!("It is {adverb} installed in {place} ({how})."));
    }
}
