//! Judging a command by the guard's analysis of it: what is blocked, what is in bounds, what is allowed.

mod allowed;
mod blocked;
mod bounds;
mod patterns;

use std::path::{Path, PathBuf};

use sayso_engine::{RealDisk, Session, Step, guard};
use sayso_guard::{Action, Answer, Context, Stop, decide, search};
use sayso_policy::{Places, Policy, Rule, Sources};

use self::allowed::Allowed;
use self::blocked::Blocked;
use self::bounds::Bounds;
use crate::Error;
use crate::config::{CommandPattern, Config};

/// Linux refuses to start a program with an argument of 128 KiB.
const MAX_COMMAND_BYTES: usize = 128 * 1024 - 1;

/// Each but the first carries its reason.
#[derive(Debug)]
pub enum Ruling {
    Allowed,
    /// The mode decides.
    Unlisted(String),
    /// It might do what is blocked, so no mode lets it run unasked.
    NeedsPerson(String),
    Blocked(String),
}

pub struct Gate {
    places: Places,
    guard: guard::Config,
    allowed: Allowed,
    blocked: Blocked,
    bounds: Bounds,
    passes_home: bool,
}

impl Gate {
    pub fn new(config: &Config, config_path: &Path, places: Places) -> Result<Self, Error> {
        let in_config = |cause| Error::file(config_path, cause);
        Ok(Self {
            guard: guard::load_config(&places).map_err(|error| Error::Other(error.to_string()))?,
            allowed: Allowed::new(config).map_err(in_config)?,
            blocked: Blocked::new(config, config_path, &places).map_err(in_config)?,
            bounds: Bounds::new(&config.allowed_directories, &places).map_err(Error::Other)?,
            passes_home: config.environment_passthrough.iter().any(|name| name == "HOME"),
            places,
        })
    }

    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    pub fn allowed_patterns(&self) -> Vec<CommandPattern> {
        self.allowed.listing()
    }

    pub fn blocked_patterns(&self) -> Vec<CommandPattern> {
        self.blocked.listing()
    }

    /// `folder` has its links resolved.
    pub fn judge(&self, command: &str, folder: &Path) -> Ruling {
        if command.is_empty() || command.len() > MAX_COMMAND_BYTES || command.contains('\0') {
            return Ruling::Blocked("it is empty, holds a NUL byte, or is 128 KiB or longer".to_owned());
        }
        // Read afresh, so that a deny rule holds from the moment that it is saved.
        let settings = Policy::load(&Sources::trusted(&self.places.for_project(self.project_around(folder))));
        let context = Session::new(&settings, &RealDisk).with_guard(&self.guard).in_folder(folder).context();
        let analysis = search::analyze(&context, command);

        let mut rulings = self.blocked.rulings(&context, command, &analysis);
        rulings.extend(objections(context.clone(), command, |rule| {
            format!("{} in {}", rule.text, rule.source.locate(settings.places(), rule.line))
        }));
        if !self.passes_home && (command.contains("HOME") || command.contains('~')) {
            rulings.push(Ruling::NeedsPerson(
                "HOME is not passed on, so its paths can't be foretold".to_owned(),
            ));
        }
        let listed = self.allowed.prove(&context, command, &analysis, self.bounds.folders());
        rulings.extend(self.bounds.rulings(command, &analysis, folder, listed.is_ok()));
        rulings.extend(listed.err().map(Ruling::Unlisted));
        rulings
            .into_iter()
            .reduce(|first, next| if next.rank() > first.rank() { next } else { first })
            .unwrap_or(Ruling::Allowed)
    }

    /// The nearest folder with Claude Code settings of its own.
    fn project_around(&self, folder: &Path) -> PathBuf {
        let has_settings = |folder: &&Path| *folder != self.places.home && folder.join(".claude").is_dir();
        folder.ancestors().find(has_settings).unwrap_or(folder).to_owned()
    }
}

impl Ruling {
    fn rank(&self) -> u8 {
        match self {
            Self::Allowed => 0,
            Self::Unlisted(_) => 1,
            Self::NeedsPerson(_) => 2,
            Self::Blocked(_) => 3,
        }
    }
}

/// What the context's deny and ask rules have against the command. `name` says where a rule comes from.
fn objections(mut context: Context, command: &str, name: impl Fn(&Rule) -> String) -> Vec<Ruling> {
    context.stance.allows = false;
    let Answer::Stop(stops) = decide(&context, &Action::bash(command)) else { return Vec::new() };
    let ruling = |stop: Stop| {
        let source = stop.rule.map(|rule| format!(" ({})", name(rule))).unwrap_or_default();
        let (denies, step) = (stop.denies, Step::from(stop));
        let why = format!("`{}`: {}{source}", step.part, step.why());
        if denies { Ruling::Blocked(why) } else { Ruling::NeedsPerson(why) }
    };
    stops.into_iter().map(ruling).collect()
}

#[cfg(test)]
mod tests;
