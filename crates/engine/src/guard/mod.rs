//! The guard as Claude Code's hook: a session and a call go in, and a decision comes out.

mod files;
pub mod pause;
mod suggestions;

use sayso_agents::Part;
pub use sayso_guard::config::{Exception, HIDDEN_CODE, edit as config_edit};
pub use sayso_guard::search::{Analysis, Certainty, Doubt, DoubtKind, Run, Site, Target, Touch};
use sayso_guard::{Action, Answer, decide};
pub use sayso_guard::{Cause, Config, ConfigError, Gap, Lack, OnDisk};
use sayso_policy::{Mode, Verdict};

pub(crate) use self::files::Files;
pub use self::files::{config_path, load_config, update_config};
pub use self::suggestions::{Suggestion, convert, is_patterned, suggest};
use crate::{Call, Decision, Reason, Session, Step, host};

pub fn analyze(session: &Session, command: &str) -> Analysis {
    sayso_guard::search::analyze(&session.context(), command)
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
    weigh_action(session, call, &call.action(), true)
}

/// The strictest answer among the parts of one call, with the part that earns it. A call of several
/// parts is never allowed, nor is any unless `may_allow`.
pub fn weigh_parts<'a, 'p>(
    session: &Session<'a>,
    parts: &'p [Part],
    may_allow: bool,
) -> Option<(&'p Call, Result<Decision<'a>, Gap>)> {
    let may_allow = may_allow && parts.len() == 1;
    let weighed = parts.iter().map(|it| (&it.call, weigh_action(session, &it.call, &it.action(), may_allow)));
    weighed
        .min_by_key(|(_, weighed)| std::cmp::Reverse(weighed.as_ref().ok().map(|decision| decision.verdict)))
}

fn weigh_action<'a>(
    session: &Session<'a>,
    call: &Call,
    action: &Action,
    may_allow: bool,
) -> Result<Decision<'a>, Gap> {
    let mut context = session.context();
    let leaves_sandbox = call.input.get("dangerouslyDisableSandbox").is_some_and(|asked| asked != false);
    let mode_allows = context.stance.allows;
    context.stance.allows &= may_allow && !leaves_sandbox;
    context.stance.is_confined = host::sandbox::is_confined(session, call);
    match decide(&context, action) {
        Answer::Stop(stops) => Ok(Decision::from_steps(stops.into_iter().map(Step::from).collect())),
        Answer::Allow(proof) => Ok(Decision::from_steps(proof.grants().iter().map(Step::from).collect())),
        Answer::Confined(_) => {
            let command = call.content().unwrap_or_default().trim().to_owned();
            Ok(Step::new(command, Verdict::Allow, Reason::Sandboxed).into())
        }
        Answer::Silent(gap) if gap.is_pause() => Err(gap),
        Answer::Silent(_) if !may_allow => Err(Gap::new(
            &call.tool,
            Lack::Withheld(format!("nothing stops it, and the rest is left to {}", session.agent.title)),
        )),
        Answer::Silent(_) if !mode_allows => Err(Gap::new(
            &call.tool,
            Lack::Withheld(format!(
                "in {} mode the guard only stops calls, and ends no prompts",
                session.mode
            )),
        )),
        Answer::Silent(_) if leaves_sandbox => {
            Err(Gap::new(&call.tool, Lack::Withheld("it asks to leave the sandbox".into())))
        }
        Answer::Silent(gap) => Err(gap),
    }
}
