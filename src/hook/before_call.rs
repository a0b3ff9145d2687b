//! The answer to `PreToolUse`.

use std::sync::LazyLock;

use sayso_engine::guard::{self, Config};
use sayso_engine::{CachedDisk, Session, Transcript};
use sayso_policy::{Places, Policy, Verdict};
use sayso_profiles::timer;

use super::{Args, Event, host_flags, lapse, message};
use crate::commands::Outcome;
use crate::{log, output};

/// The rules as the running host has them, and the user's own additions to the guard.
pub fn load(places: &Places) -> (Policy, Result<Config, guard::ConfigError>) {
    let (sources, are_flags_known) = host_flags::sources(places);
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
    let session = Session::new(policy, &*DISK).in_mode(event.mode()).with_guard(config);
    match &event.cwd {
        Some(folder) => session.in_folder(folder),
        None => session,
    }
}

pub fn answer(args: &Args, mut event: Event) -> anyhow::Result<Outcome> {
    let call = event.take_call()?;
    let places = super::places(&event)?;
    let lapsed = timer::check(&places);
    let (policy, config) = load(&places);
    let policy = lapse::rules_left(lapsed.as_ref(), policy);
    let builtin = Config::builtin();
    let transcript = event.transcript_path.take().map(Transcript::at);
    let mut session = session(&event, &policy, config.as_ref().unwrap_or(&builtin));
    session.conversation = transcript.as_ref().map(|transcript| transcript as _);
    let weighed = guard::weigh(&session, &call);
    let answer = match (&weighed, &config) {
        // A deny still holds beside a broken file; anything milder might not.
        (_, Err(error)) if !weighed.as_ref().is_ok_and(|decision| decision.verdict == Verdict::Deny) => {
            anyhow::bail!("{error}")
        }
        (Ok(decision), _) => Some((decision.verdict, message::of_decision(&session, &call, decision))),
        (Err(_), _) => {
            guard::suggest(&session, &call).map(|found| (Verdict::Ask, message::of_suggestion(&found)))
        }
    };
    let answer = answer.or_else(|| lapse::answer(lapsed.as_ref()?, &session, &call));
    if std::env::var_os("REGEX_PERMISSIONS_DEBUG").is_some_and(|value| value == "1") {
        output::remark(message::trace(&session, &call, &weighed));
    }
    let mut entry = log::Entry {
        conversation: event.session_id.take(),
        id: event.tool_use_id.take(),
        observed: args.observe,
        ..log::Entry::new(&session, &call.to_string(), &weighed)
    };
    if let Some((verdict, reason)) = &answer {
        if weighed.is_err() {
            entry.overrule(*verdict, reason);
        }
        entry.answer = Some(guard::answer_in(session.mode, *verdict));
    }
    let outcome = answer.filter(|_| !args.observe).map_or_else(super::keep_silent, |(verdict, reason)| {
        let mut reply = super::decision(guard::answer_in(session.mode, verdict), &reason);
        if let Some(warning) =
            weighed.as_ref().ok().and_then(|decision| message::dropped_file(&policy, decision))
            && !(args.plugin && super::plugin::has_twin(&event))
        {
            reply["systemMessage"] = warning.into();
        }
        super::reply(&reply)
    });
    log::record(&places, session.guard, entry, args.log.as_deref());
    // The process ends here, and freeing each rule first would only delay that.
    drop(weighed);
    std::mem::forget(policy);
    Ok(outcome)
}
