//! The answer in place of an `ask`, for an agent that can't ask.

use anyhow::Context as _;
use sayso_agents::approval::Request;
use sayso_engine::Session;
use sayso_policy::Verdict;

use super::Event;

/// A denial that says how to approve the call, unless the user has. The agent hears an allow as silence.
pub fn instead(event: &Event, session: &Session, reason: &str) -> anyhow::Result<(Verdict, String)> {
    let request = Request::new(event, &session.cwd);
    if request.is_approved(session.places, event.tool_use_id.as_deref()) {
        return Ok((Verdict::Allow, "you approved it once".into()));
    }
    request.keep(session.places).context("it needs a yes, and the request for one can't be saved")?;
    let advice = format!(
        "This needs the user's yes, and {} can't ask for it. To allow it once, the user runs this in a terminal \
         of their own, and you then repeat the same call:\nsayso approve {}",
        event.agent.title,
        request.code()
    );
    Ok((Verdict::Deny, format!("{reason}\n{advice}\n")))
}
