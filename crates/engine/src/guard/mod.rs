//! The guard: what the rules' author meant.
//!
//! [`analyze`] finds what a shell text can run and touch. [`stops`] holds that against the deny and ask
//! rules, in every spelling; [`proof`] answers `allow` only if all of it is allowed or only reads.

mod analysis;
mod command_stops;
mod config;
mod dropped;
mod meaning;
mod path_stops;
mod proof;
mod protection;
mod regex_rules;
mod suggestions;
mod walk;

use sayso_policy::{Mode, Rule, SettingsFile, Verdict};

pub use self::analysis::{Analysis, Certainty, Doubt, DoubtKind, Run, Site, Target, Touch};
pub(crate) use self::command_stops::Readings;
pub use self::config::{Config, ConfigError};
pub use self::proof::{Gap, allowing_rule, only_reads, proof};
pub use self::suggestions::{Suggestion, convert, is_patterned, suggest};
use crate::{Call, Decision, Reason, Session, Step, host};

pub fn analyze(session: &Session, command: &str) -> Analysis {
    let (disk, catalog) = (session.disk, &session.guard.catalog);
    analysis::interpret(
        analysis::Surroundings { disk, catalog, home: &session.places.home, cwd: &session.cwd },
        command,
    )
}

/// The hook's answer. `None` leaves the call to the host.
pub fn judge<'a>(session: &Session<'a>, call: &Call) -> Option<Decision<'a>> {
    weigh(session, call).ok()
}

/// What becomes of the call with the guard installed: the host's verdict on the hook's answer.
pub fn decide_guarded<'a>(session: &Session<'a>, call: &'a Call) -> Decision<'a> {
    let Some(mut by_guard) = judge(session, call) else { return host::decide(session, call) };
    let by_host = host::decide_if_hook_allows(session, call);
    if by_host.verdict > by_guard.verdict && (by_guard.verdict == Verdict::Allow || by_host.rule().is_some())
    {
        return by_host;
    }
    if answer_in(session.mode, by_guard.verdict) != by_guard.verdict {
        by_guard.overrule(Step::new(call.tool.as_str(), Verdict::Deny, Reason::Mode(session.mode)));
    }
    by_guard
}

/// The host prompts for a hook's `ask` even in `dontAsk` mode, where it would otherwise deny the call.
pub fn answer_in(mode: Mode, verdict: Verdict) -> Verdict {
    if mode == Mode::DontAsk && verdict == Verdict::Ask { Verdict::Deny } else { verdict }
}

/// As [`judge`], with the cause of a silence.
pub fn weigh<'a>(session: &Session<'a>, call: &Call) -> Result<Decision<'a>, Gap> {
    let analysis = call.command().map(|command| analyze(session, command));
    let mut steps = dropped::stops(session, call);
    steps.extend(protection::of_file_tool(session, call));
    if let Some(analysis) = &analysis {
        steps.extend(stops(session, analysis));
    }
    steps.extend(regex_rules::stops(session, call, analysis.as_ref()));
    for warning in
        session.policy.files().iter().filter(|file| file.is_unreadable()).filter_map(SettingsFile::warning)
    {
        let why = format!("sayso can't judge it: {warning}");
        steps.push(Step::new(call.tool.clone(), Verdict::Ask, Reason::Other(why.into())));
    }
    if !steps.is_empty() {
        return Ok(Decision::from_steps(steps));
    }
    if !matches!(session.mode, Mode::Default | Mode::AcceptEdits | Mode::DontAsk) {
        return Err(Gap::new(&call.tool, format!("the guard allows nothing in {} mode", session.mode)));
    }
    if call.input.get("dangerouslyDisableSandbox").is_some_and(|asked| asked != false) {
        return Err(Gap::new(&call.tool, "it asks to leave the sandbox"));
    }
    match &analysis {
        Some(analysis) => proof(session, analysis).map(Decision::from_steps),
        None => regex_rules::allow_call(session, call)
            .map(Decision::from)
            .ok_or_else(|| Gap::new(&call.tool, "no regex rule allows it")),
    }
}

/// Every reason why an analysed command must not run unasked. A step denies only for a proven match.
pub fn stops<'a>(session: &Session<'a>, analysis: &Analysis) -> Vec<Step<'a>> {
    let mut stops = Stops { session, analysis, steps: Vec::new() };
    command_stops::find(&mut stops);
    path_stops::find(&mut stops);
    protection::of_shell(&mut stops);
    stops.add_doubts();
    stops.steps
}

struct Stops<'s, 'a> {
    session: &'s Session<'a>,
    analysis: &'s Analysis,
    steps: Vec<Step<'a>>,
}

impl<'a> Stops<'_, 'a> {
    /// Adds a step unless the user has made an exception, or its rule already has one as strict.
    fn add(&mut self, step: Step<'a>, run: Option<usize>) {
        let is_same = |known: &Step| known.rule.map(std::ptr::from_ref) == step.rule.map(std::ptr::from_ref);
        if self.steps.iter().any(|known| is_same(known) && known.verdict >= step.verdict) {
            return;
        }
        let runs = std::iter::successors(run, |&index| self.analysis.runs[index].parent);
        let mut commands = runs.map(|index| self.analysis.runs[index].text()).chain([step.part.to_string()]);
        if !step.rule.is_some_and(|rule| commands.any(|command| self.session.guard.excepts(rule, &command))) {
            self.steps.push(step);
        }
    }

    fn add_doubts(&mut self) {
        for doubt in &self.analysis.doubts {
            let step = |why: String| Step::new(doubt.part.clone(), Verdict::Ask, Reason::Other(why.into()));
            match doubt.kind {
                DoubtKind::Unproven => {}
                DoubtKind::Unreadable => self.add(step(format!("sayso can't judge it: {}", doubt.why)), None),
                DoubtKind::HiddenCode => {
                    let guard = self.session.guard;
                    let holds = |rule: &&Rule| !guard.excepts_hidden_code(rule, &doubt.part);
                    let native = self.session.policy.as_meant().iter().filter(|rule| binds_the_shell(rule));
                    if let Some(rule) = native.chain(regex_rules::binding_the_shell(self.session)).find(holds)
                    {
                        let why = format!("{}, which could do what a rule stops", doubt.why);
                        self.add(Step { rule: Some(rule), ..step(why) }, None);
                    }
                }
            }
        }
    }
}

/// Whether a shell command could break this rule.
fn binds_the_shell(rule: &Rule) -> bool {
    let pattern = &rule.pattern;
    let is_parameter =
        || pattern.parameter().is_some_and(|(name, _)| sayso_policy::tools::has_parameter("Bash", name));
    rule.verdict.restricts()
        && match pattern.tool.as_str() {
            "Bash" => pattern.command().is_some() && !is_parameter(),
            "Read" | "Edit" => pattern.path().is_some_and(|path| !path.negated),
            _ => false,
        }
}
