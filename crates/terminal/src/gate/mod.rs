//! Judging a command by the guard's analysis of it: what is blocked, what is in bounds, what is allowed.

mod allowed;
mod blocked;
mod bounds;
mod patterns;

use std::path::{Path, PathBuf};

use sayso_engine::{Call, RealDisk, Session, Step, guard};
use sayso_policy::{Mode, Places, Policy, Sources, Verdict};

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
            guard: guard::Config::load(&places).map_err(|error| Error::Other(error.to_string()))?,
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
        let session = Session::new(&settings, &RealDisk).with_guard(&self.guard).in_folder(folder);
        let analysis = guard::analyze(&session, command);

        let mut rulings = self.blocked.rulings(command, &analysis, folder);
        rulings.extend(settings_rulings(&session, command));
        if !self.passes_home && (command.contains("HOME") || command.contains('~')) {
            rulings.push(Ruling::NeedsPerson(
                "HOME is not passed on, so its paths can't be foretold".to_owned(),
            ));
        }
        let listed = self.allowed.prove(&session, &analysis, self.bounds.folders());
        rulings.extend(self.bounds.rulings(command, &analysis, folder, listed.is_ok()));
        rulings.extend(listed.err().map(|gap| Ruling::Unlisted(format!("`{}`: {}", gap.part, gap.why))));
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

    /// For a step of the guard's, whose rule is named as `source`.
    fn of_step(step: &Step, source: &str) -> Self {
        let why = format!("`{}`: {}{source}", step.part, step.why());
        if step.verdict == Verdict::Deny { Self::Blocked(why) } else { Self::NeedsPerson(why) }
    }
}

/// The deny and ask rules of the user's Claude Code settings.
fn settings_rulings(session: &Session, command: &str) -> Vec<Ruling> {
    // In plan mode the guard looks for objections alone, and for no proof.
    let objections = guard::judge(&session.clone().in_mode(Mode::Plan), &Call::bash(command));
    let mut steps = objections.map(|decision| decision.steps).unwrap_or_default();
    for verdict in [Verdict::Deny, Verdict::Ask] {
        steps.extend(
            session
                .policy
                .as_meant()
                .whole_tool(verdict, "Bash")
                .map(|rule| Step::by_rule("any command", rule)),
        );
    }
    let ruling = |step: &Step| {
        let source = step
            .rule
            .map(|rule| format!(" ({} in {})", rule.text, rule.source.locate(session.places, rule.line)));
        Ruling::of_step(step, &source.unwrap_or_default())
    };
    steps.iter().map(ruling).collect()
}

#[cfg(test)]
mod tests;
