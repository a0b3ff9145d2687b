//! The hook's entry. The host lets a call through when a hook crashes or hangs, so here both end in `ask`.
//! For another agent they end in a message and exit status 2, which each of them takes for a denial.

mod after_edit;
mod approval;
mod bare;
mod before_call;
mod host_flags;
mod lapse;
mod message;
mod plugin;
mod regex_upkeep;
mod sandbox;
mod start_up;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_agents::{Agent, CLAUDE, Event, EventError, Moment};
use sayso_policy::{Places, Verdict};
use serde_json::{Value, json};
use signal_hook::consts::SIGABRT;
use signal_hook::flag::register_conditional_shutdown;

use crate::commands::Outcome;

const MAX_EVENT_BYTES: u64 = 64 << 20;
const DEADLINE: Duration = Duration::from_secs(4);

/// Whether the answer has been given. Whoever holds this may give it.
static ANSWERED: Mutex<bool> = Mutex::new(false);
/// There is no `ask` to fall back on: the event is another agent's, or unknown.
static BLOCKS: AtomicBool = AtomicBool::new(false);
/// The event is one that decides no call, so a failure is an error to show, not a reason to ask.
static DECIDES_NOTHING: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args, Default)]
pub struct Args {
    /// Whose events to expect [default: tell by the event]
    #[arg(long, value_name = "NAME", value_parser = agent_parser())]
    agent: Option<&'static Agent>,
    /// Answer nothing, and only log what the answer would have been
    #[arg(long)]
    observe: bool,
    /// Also append each answer to this file, as a line of JSON that only you can read
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Run as the plugin's hook: leave the remarks to an installed guard, if there is one
    #[arg(long)]
    plugin: bool,
}

fn agent_parser() -> impl TypedValueParser<Value = &'static Agent> {
    PossibleValuesParser::new(Agent::all().map(|agent| agent.name))
        .map(|name| Agent::named(&name).unwrap_or(&CLAUDE))
}

impl Args {
    /// The command lines that agents usually start, read without the parser.
    pub fn usual() -> Option<Self> {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        match words.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?[..] {
            ["hook"] => Some(Self::default()),
            ["hook", "--plugin"] => Some(Self { plugin: true, ..Self::default() }),
            ["hook", "--agent", name] => Some(Self { agent: Some(Agent::named(name)?), ..Self::default() }),
            [] => bare::args(),
            _ => None,
        }
    }
}

fn places(event: &Event) -> anyhow::Result<Places> {
    let stated =
        std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let places = Places::discover(event.project.as_deref().or(stated.as_deref()).or(event.cwd.as_deref()))?;
    Ok(event.agent.places(places))
}

pub fn run(args: Args) -> Outcome {
    let observes = args.observe;
    BLOCKS.store(args.agent.is_some_and(|agent| !agent.is_claude()), Ordering::Relaxed);
    std::panic::set_hook(Box::new(move |panic| give_up(observes, &format!("it has a fault: {panic}"))));
    let watchdog = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        std::thread::sleep(DEADLINE);
        give_up(observes, "its input or the disk took too long")
    });
    // Running out of stack or memory aborts, which the host would take for consent. Status 2 blocks.
    let on_abort =
        register_conditional_shutdown(SIGABRT, if observes { 0 } else { 2 }, Arc::new(true.into()));
    let outcome = watchdog.and(on_abort).map_err(anyhow::Error::from).and_then(|_| answer(&args));
    outcome.unwrap_or_else(|error| give_up(observes, &format!("{error:#}")))
}

fn answer(args: &Args) -> anyhow::Result<Outcome> {
    let mut bytes = Vec::with_capacity(8 << 10);
    std::io::stdin().lock().take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() as u64 <= MAX_EVENT_BYTES, "the event is over {} MiB", MAX_EVENT_BYTES >> 20);
    let event = Event::parse(&bytes, args.agent);
    let blocks = match &event {
        Ok(event) => !event.agent.is_claude(),
        Err(EventError::Unknown(_)) => true,
        Err(_) => Event::sender(&bytes).is_some_and(|agent| !agent.is_claude()),
    };
    BLOCKS.fetch_or(blocks, Ordering::Relaxed);
    let event = event?;
    DECIDES_NOTHING.store(!event.moment.decides(), Ordering::Relaxed);
    match event.moment {
        Moment::BeforeCall | Moment::BeforePrompt => before_call::answer(args, &event),
        Moment::Idle => Ok(Outcome::Fine),
        _ if args.plugin && plugin::has_twin(&event) => Ok(Outcome::Fine),
        Moment::AfterCall => Ok(after_call(args, &event)),
        Moment::Start if args.observe => Ok(Outcome::Fine),
        Moment::Start => start_up::answer(&event),
    }
}

/// The call has run, so a failure here is only reported.
fn after_call(args: &Args, event: &Event) -> Outcome {
    if !args.observe
        && let Some(outcome) = after_edit::answer(event)
    {
        return outcome;
    }
    let keep_up = || {
        let call = &event.parts.first().ok_or(EventError::NoTool)?.call;
        let (policy, config) = before_call::load(event, &places(event)?);
        regex_upkeep::after_call(&before_call::session(event, &policy, &config?), call)
    };
    match if args.observe { Ok(Vec::new()) } else { keep_up() } {
        Ok(notes) if notes.is_empty() => Outcome::Fine,
        Ok(notes) => reply(&json!({"systemMessage": format!("sayso {}", notes.join("; "))})),
        Err(error) => {
            crate::output::error(format_args!("{error:#}"));
            Outcome::Findings
        }
    }
}

/// Prints the one answer. If that fails, the exit status blocks the call instead.
fn reply(answer: &Value) -> Outcome {
    let mut answered = ANSWERED.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let is_first = !std::mem::replace(&mut *answered, true);
    let failed = is_first && std::io::stdout().write_all(format!("{answer}\n").as_bytes()).is_err();
    if failed { Outcome::BadInput } else { Outcome::Fine }
}

/// Silence is an answer too: after this, nothing that goes wrong turns it into an ask.
fn keep_silent() -> Outcome {
    *ANSWERED.lock().unwrap_or_else(|poisoned| poisoned.into_inner()) = true;
    Outcome::Fine
}

fn give_up(observes: bool, cause: &str) -> ! {
    if DECIDES_NOTHING.load(Ordering::Relaxed) {
        crate::output::error(format_args!("sayso can't check the settings: {}", message::shown(cause)));
        std::process::exit(1);
    }
    let reason = format!("sayso can't judge this call: {}", message::shown(cause));
    let outcome = if observes {
        Outcome::Fine
    } else if BLOCKS.load(Ordering::Relaxed) {
        let answered = ANSWERED.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        crate::output::remark(&reason);
        if *answered { Outcome::Fine } else { Outcome::BadInput }
    } else {
        reply(&sayso_agents::claude_decision((Verdict::Ask, &reason)))
    };
    std::process::exit(if matches!(outcome, Outcome::Fine) { 0 } else { 2 })
}
