//! The private log of `--log` and `--observe`.

use std::io::{self, Write};
use std::path::Path;

use sayso_engine::guard::Gap;
use sayso_engine::{Call, Decision, Session};
use sayso_policy::{platform, secrets};
use serde_json::json;

pub fn append(
    path: &Path,
    session: &Session,
    call: &Call,
    weighed: &Result<Decision, Gap>,
    observed: bool,
) -> io::Result<()> {
    let decision = weighed.as_ref().ok();
    let rule = decision.and_then(Decision::rule);
    let reason = match weighed {
        Ok(decision) => decision.deciding_step().map(|step| step.why().to_string()).unwrap_or_default(),
        Err(gap) => gap.why.clone(),
    };
    let line = json!({
        "time": jiff::Timestamp::now().to_string(),
        "cwd": session.cwd.to_string_lossy(),
        "mode": session.mode.as_str(),
        "call": secrets::mask(&call.to_string()),
        "answer": decision.map(|decision| decision.verdict.as_str()),
        "rule": rule.map(|rule| secrets::mask(&rule.text)),
        "source": rule.map(|rule| rule.source.locate(session.places, rule.line)),
        "reason": secrets::mask(&reason),
        "observed": observed,
    });
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    // One write to a file in append mode, so that the lines of parallel hooks don't mix.
    platform::append_privately(path)?.write_all(format!("{line}\n").as_bytes())
}
