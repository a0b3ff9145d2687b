//! The ways to end a stop. Each is tried on the call before it is offered.

use sayso_agents::{Agent, CLAUDE};
use sayso_engine::guard::{self, Cause, Config, Exception, HIDDEN_CODE};
use sayso_engine::{Call, RealDisk, Reason, Session, Step, decide_guarded};
use sayso_policy::{Level, Pattern, Policy, Rule, Safeguard, Scope, SettingsFile, Verdict, defect, edit};

use crate::log::Entry;

const MASK: &str = "•••";

pub struct Advice {
    /// The narrowest first.
    pub offers: Vec<Offer>,
    /// What has changed since the stop, or why nothing is offered.
    pub note: Option<String>,
}

pub struct Offer {
    pub effect: String,
    /// The command line that makes the change.
    pub words: Vec<String>,
    /// What would then become of the call.
    pub outcome: Verdict,
}

/// What stops a call.
#[derive(Clone)]
enum Obstacle {
    Rule(Box<Rule>),
    Safeguard(Safeguard),
    HiddenCode,
    BuiltIn,
}

enum Way {
    Except(Exception),
    Allow(String),
    Remove(Box<Rule>),
    Set(Safeguard, Level),
}

impl Advice {
    pub fn none(why: impl Into<String>) -> Self {
        Self { offers: Vec::new(), note: Some(why.into()) }
    }
}

/// `is_here` says whether the user's shell stands in the entry's project.
pub fn advise(entry: &Entry, policy: &Policy, mut config: Config, is_here: bool) -> Advice {
    if entry.call.ends_with('…') {
        return Advice::none("The call is too long for the log, so sayso can't judge it again.");
    }
    let call = Call::parse(&entry.call);
    let now = guard::judge(&session(entry, policy, &config), &call).filter(|now| now.verdict.restricts());
    let now = now.and_then(|now| now.deciding_step().map(|step| (Obstacle::of(step), step.part.to_string())));
    if now.is_none() && call.tool == "Grep" && entry.agent != CLAUDE.name {
        return Advice::none(
            "That agent's search shows every file that it reaches. A narrower path or glob passes.",
        );
    }
    // These two depend on the files and the branch, which the call itself may have changed since.
    let then = (entry.safeguard.as_deref().and_then(Safeguard::from_name))
        .filter(|safeguard| matches!(safeguard, Safeguard::LostWork | Safeguard::Publishing))
        .filter(|&safeguard| policy.safeguard(safeguard).0 != Level::Off);
    let note = now.is_none().then(|| "As things are now, the guard would not stop this call.".to_owned());
    let Some((obstacle, part)) = now.or(then.map(Obstacle::Safeguard).zip(entry.part.clone())) else {
        return Advice { offers: Vec::new(), note };
    };

    // In `curl … | sh` the danger is not in `sh` alone, and an exception for that would lift far more.
    let is_the_danger = || {
        let alone = guard::judge(&session(entry, policy, &config), &Call::bash(&part));
        !part.contains('…')
            && (note.is_some() || alone.is_some_and(|alone| alone.steps.iter().any(|step| obstacle.is(step))))
    };
    let line = call.command().filter(|_| matches!(obstacle, Obstacle::Safeguard(_)) && !is_the_danger());
    let mut offers = Vec::new();
    for way in obstacle.ways(&call, line.map_or(&part, str::trim), policy) {
        let (changed, kept) = (way.applied_to(policy), config.exceptions.len());
        if let Way::Except(exception) = &way {
            config.exceptions.push(exception.clone());
        }
        let session = session(entry, &changed, &config);
        let decision = decide_guarded(&session, &call);
        let is_left = |step: &Step| step.verdict.restricts() && obstacle.is(step) && step.part == part;
        let by_host = decision.rule().is_some_and(|rule| matches!(&obstacle, Obstacle::Rule(own) if own.text == rule.text && own.source == rule.source));
        let is_milder = matches!(way, Way::Set(_, Level::Ask)) && decision.verdict == Verdict::Ask;
        let is_pointless = matches!(way, Way::Allow(_)) && decision.verdict != Verdict::Allow;
        if is_milder || !(is_pointless || by_host || decision.steps.iter().any(is_left)) {
            let project = ["--project".to_owned(), policy.places().project.to_string_lossy().into()];
            let words = way.words().into_iter().chain(project.into_iter().filter(|_| !is_here));
            offers.push(Offer {
                effect: way.effect(policy),
                words: words.collect(),
                outcome: decision.verdict,
            });
        }
        config.exceptions.truncate(kept);
    }
    let refusal = match obstacle {
        Obstacle::BuiltIn => "No setting ends this ask: it keeps the guard itself from being bypassed.",
        _ => "No rule, exception or setting of your own would end this stop.",
    };
    if offers.is_empty() { Advice::none(refusal) } else { Advice { offers, note } }
}

fn session<'a>(entry: &Entry, policy: &'a Policy, config: &'a Config) -> Session<'a> {
    let mut session = Session::new(policy, &RealDisk).with_guard(config);
    session.agent = Agent::named(&entry.agent).unwrap_or(session.agent);
    session.in_mode(entry.mode.parse().unwrap_or_default()).in_folder(entry.cwd.as_ref())
}

impl Obstacle {
    fn of(step: &Step) -> Self {
        match (step.rule, &step.reason) {
            (Some(rule), _) => Self::Rule(Box::new(rule.clone())),
            (_, Reason::Stopped(Cause::Safeguard(danger))) => Self::Safeguard(danger.safeguard),
            (_, Reason::Stopped(Cause::HiddenCode(_))) => Self::HiddenCode,
            _ => Self::BuiltIn,
        }
    }

    fn is(&self, step: &Step) -> bool {
        self.name() == Self::of(step).name()
    }

    /// As an exception names it.
    fn name(&self) -> Option<&str> {
        match self {
            Self::Rule(rule) => Some(&rule.text),
            Self::Safeguard(safeguard) => Some(safeguard.as_str()),
            Self::HiddenCode => Some(HIDDEN_CODE),
            Self::BuiltIn => None,
        }
    }

    fn ways(&self, call: &Call, part: &str, policy: &Policy) -> Vec<Way> {
        let except = |command: &str| {
            let mut exception = Exception::new(self.name()?, command).ok()?;
            exception.project = Some(policy.places().workspace().into());
            let has_effect = sayso_audit::exceptions::why_idle(&exception, policy).is_none();
            (call.command().is_some() && has_effect).then_some(Way::Except(exception))
        };
        let mut ways = Vec::from_iter(except(&part.replace(MASK, "*")));
        match self {
            Self::Rule(rule) => {
                // A program that has business with a file has it whatever its other words are.
                let program = part.split_once(' ').filter(|_| rule.pattern.path().is_some());
                ways.extend(program.and_then(|(program, _)| except(&format!("{program} *"))));
                let is_own = matches!(rule.source.scope, Scope::Local | Scope::Project | Scope::User)
                    && rule.source.path == Some(policy.places().file(rule.source.scope));
                ways.extend(is_own.then(|| Way::Remove(rule.clone())));
            }
            &Self::Safeguard(safeguard) => {
                let rule = exact_rule(call, part, policy);
                ways.extend(rule.filter(|rule| defect(rule, Verdict::Allow).is_none()).map(Way::Allow));
                let lower = [Level::Ask, Level::Off]
                    .into_iter()
                    .filter(|&level| level < policy.safeguard(safeguard).0);
                ways.extend(lower.map(|level| Way::Set(safeguard, level)));
            }
            Self::HiddenCode | Self::BuiltIn => {}
        }
        ways
    }
}

/// An allow rule for this command or this file, and no other.
fn exact_rule(call: &Call, part: &str, policy: &Policy) -> Option<String> {
    let content = call.command().map_or(call.content()?, |_| part);
    if content.contains(['*', '\n']) || content.contains(MASK) {
        return None;
    }
    let path = || {
        format!(
            "/{}",
            sayso_policy::paths::expand(&policy.places().home, &policy.places().project, content).display()
        )
    };
    Some(match call.tool.as_str() {
        _ if call.command().is_some() => Pattern::spell("Bash", content),
        "Read" | "Grep" => Pattern::spell("Read", &path()),
        _ => Pattern::spell("Edit", &path()),
    })
}

impl Way {
    /// The settings as they would be. An edit that fails leaves them as they are, so the way is not offered.
    fn applied_to(&self, policy: &Policy) -> Policy {
        let scope = self.scope();
        let path = policy.places().file(scope);
        let text =
            policy.files().iter().find(|file| file.path() == Some(&path)).map_or("", |file| &file.text);
        let changed = match self {
            Self::Except(_) => Ok(text.into()),
            Self::Allow(rule) => edit::add_rules(text, Verdict::Allow, &[rule]),
            Self::Remove(rule) => edit::remove_rules(text, rule.verdict, &[&rule.text]),
            Self::Set(safeguard, level) => {
                edit::set_key(text, &[Safeguard::KEY, safeguard.as_str()], &level.as_str().into())
            }
        };
        let changed = changed.unwrap_or_else(|_| text.into());
        policy.with_file(SettingsFile::parse(
            scope,
            &path,
            if changed.is_empty() { "{}".into() } else { changed },
        ))
    }

    fn scope(&self) -> Scope {
        match self {
            Self::Except(_) | Self::Set(..) => Scope::User,
            Self::Allow(_) => Scope::Local,
            Self::Remove(rule) => rule.source.scope,
        }
    }

    fn words(&self) -> Vec<String> {
        let scope = self.scope().as_str();
        let words: &[&str] = match self {
            Self::Except(exception) => &["except", &exception.rule, exception.command()],
            Self::Allow(rule) => &["add", "allow", rule, "--scope", scope],
            Self::Remove(rule) => &["remove", rule.verdict.as_str(), &rule.text, "--scope", scope],
            Self::Set(safeguard, level) => &["safeguards", safeguard.as_str(), level.as_str()],
        };
        ["sayso"].iter().chain(words).map(|word| word.to_string()).collect()
    }

    fn effect(&self, policy: &Policy) -> String {
        match self {
            Self::Except(exception) => {
                format!("Make an exception for `{}` in this project", exception.command())
            }
            Self::Allow(rule) => format!("Allow {rule} in this project, with no prompt"),
            Self::Remove(rule) => format!("Remove the rule from {}", rule.source.locate(policy.places(), 0)),
            Self::Set(safeguard, Level::Off) => {
                format!("Switch the {safeguard} safeguard off in every project")
            }
            Self::Set(safeguard, level) => {
                format!("Let the {safeguard} safeguard {level} instead, in every project")
            }
        }
    }
}
