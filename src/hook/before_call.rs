//! The answer to `PreToolUse`.

use std::sync::LazyLock;

use sayso_agents::Moment;
use sayso_engine::guard::{self, Config};
use sayso_engine::{CachedDisk, Conversation, Session, Transcript};
use sayso_policy::{Places, Policy, Sources, Trust, Verdict};
use sayso_profiles::timer;

use super::{Args, Event, approval, host_flags, lapse, message};
use crate::commands::Outcome;
use crate::{log, output};

/// The rules as the running host has them, and the user's own additions to the guard.
pub fn load(event: &Event, places: &Places) -> (Policy, Result<Config, guard::ConfigError>) {
    let (sources, are_flags_known) = if event.agent.is_claude() {
        host_flags::sources(places)
    } else {
        let trust = if event.moment == Moment::BeforePrompt { (event.agent.allows)(places) } else { None };
        (Sources { trust: trust.unwrap_or(Trust::AsRecorded), ..Sources::new(places) }, true)
    };
    let config = guard::load_config(places).map(|mut config| {
        config.binary = std::env::current_exe().ok();
        config.doubts_allow_rules = !are_flags_known;
        config.is_paused = guard::pause::until(places).is_some();
        config
    });
    (Policy::load(&sources), config)
}

pub fn session<'a>(event: &Event, policy: &'a Policy, config: &'a Config) -> Session<'a> {
    // The process judges one call, so nothing is looked up twice.
    static DISK: LazyLock<CachedDisk> = LazyLock::new(CachedDisk::default);
    let mut session = Session::new(policy, &*DISK).in_mode(event.mode()).with_guard(config);
    session.agent = event.agent;
    match &event.cwd {
        Some(folder) => session.in_folder(folder),
        None => session,
    }
}

fn conversation(event: &Event, places: &Places) -> Option<Box<dyn Conversation>> {
    Some(if event.agent.is_claude() {
        Box::new(Transcript::at(event.transcript_path.clone()?))
    } else {
        Box::new(log::Past::of(places, event.session_id.as_ref()?))
    })
}

/// Another agent's call may name any folder to run in, where the project's allow rules mean something else.
fn may_allow(event: &Event, session: &Session) -> bool {
    event.agent.is_claude()
        || (event.moment == Moment::BeforePrompt
            && (event.agent.allows)(session.places).is_some()
            && session.is_in_working_directory(&session.cwd))
}

pub fn answer(args: &Args, event: &Event) -> anyhow::Result<Outcome> {
    let places = super::places(event)?;
    let lapsed = timer::check(&places);
    let (policy, config) = load(event, &places);
    let policy = lapse::rules_left(lapsed.as_ref(), policy);
    let builtin = Config::builtin();
    let conversation = conversation(event, &places);
    let mut session = session(event, &policy, config.as_ref().unwrap_or(&builtin));
    session.sandbox = super::sandbox::start(&policy);
    session.conversation = conversation.as_deref();
    let (call, weighed) = guard::weigh_parts(&session, &event.parts, may_allow(event, &session))
        .ok_or(sayso_agents::EventError::NoTool)?;
    let answer = match (&weighed, &config) {
        // A deny still holds beside a broken file; anything milder might not.
        (_, Err(error)) if !weighed.as_ref().is_ok_and(|decision| decision.verdict == Verdict::Deny) => {
            anyhow::bail!("{error}")
        }
        (Ok(decision), _) => Some((decision.verdict, message::of_decision(&session, call, decision))),
        (Err(_), _) if !event.agent.is_claude() => None,
        (Err(_), _) => {
            guard::suggest(&session, call).map(|found| (Verdict::Ask, message::of_suggestion(&found)))
        }
    };
    let lapsed = lapsed.filter(|_| event.agent.is_claude());
    let answer = match answer.or_else(|| lapse::answer(lapsed.as_ref()?, &session, call)) {
        Some((Verdict::Ask, reason)) if !event.can_ask && !args.observe => {
            Some(approval::instead(event, &session, &reason)?)
        }
        other => other,
    };
    if std::env::var_os("REGEX_PERMISSIONS_DEBUG").is_some_and(|value| value == "1") {
        output::remark(message::trace(&session, call, &weighed));
    }
    let answer = answer.map(|(verdict, reason)| (guard::answer_in(session.mode, verdict), reason));
    let mut entry = log::Entry {
        agent: event.agent.name.into(),
        conversation: event.session_id.clone(),
        id: event.tool_use_id.clone(),
        observed: args.observe,
        ..log::Entry::new(&session, &call.to_string(), &weighed)
    };
    entry.add_parts(event.parts.iter().map(|part| &part.call).filter(|&other| !std::ptr::eq(other, call)));
    if let Some((verdict, reason)) = &answer {
        if !weighed.as_ref().is_ok_and(|decision| decision.verdict <= *verdict) {
            entry.overrule(*verdict, reason);
        }
        entry.answer = Some(*verdict);
    }
    let given = answer.as_ref().filter(|_| !args.observe).map(|(verdict, reason)| (*verdict, &**reason));
    let outcome = event.reply(given).map_or_else(super::keep_silent, |mut reply| {
        if event.agent.is_claude()
            && let Some(warning) =
                weighed.as_ref().ok().and_then(|decision| message::dropped_file(&policy, decision))
            && !(args.plugin && super::plugin::has_twin(event))
        {
            reply["systemMessage"] = warning.into();
        }
        super::reply(&reply)
    });
    // A call that reaches a prompt has been logged once already.
    if event.moment == Moment::BeforeCall || entry.answer == Some(Verdict::Allow) {
        log::record(&places, session.guard, entry, args.log.as_deref());
    }
    // The process ends here, and freeing each rule first would only delay that.
    drop(weighed);
    std::mem::forget(policy);
    Ok(outcome)
}
