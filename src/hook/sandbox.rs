//! Whether the running host really has the sandbox that the settings on the disk describe.
//!
//! It takes up a change of the settings about a second late. And if the sandbox is switched on during a session
//! and can't start, commands go on running outside, even under `failIfUnavailable`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use sayso_engine::SandboxStart;
use sayso_policy::{Policy, SettingsFile, platform, read_text};

const SETTLING_TIME: Duration = Duration::from_secs(5);

pub fn start(policy: &Policy) -> SandboxStart {
    let host = || std::env::var("CLAUDE_PID").ok()?.parse().ok();
    let is_settled = |file: &Path| {
        let age = fs::metadata(file).and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        age.is_ok_and(|age| age.is_ok_and(|age| age > SETTLING_TIME))
    };
    let server_has_a_say = || match read_text(&policy.places().served_file(), 1 << 20) {
        Ok(text) => text.contains("sandbox"),
        Err(error) => !error.is_missing(),
    };
    let is_certain = policy.sandbox().auto_allows()
        && std::env::var_os("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB").is_none()
        && policy.files().iter().filter_map(SettingsFile::path).all(is_settled)
        && !server_has_a_say()
        && host().is_some_and(platform::runs_sandbox);
    if is_certain { SandboxStart::Certain } else { SandboxStart::Never }
}
