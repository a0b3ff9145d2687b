//! Running a command that has been permitted.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{env, io};

use sayso_process::{Capture, Group};
use tokio::process::Command;

use crate::config::Config;

/// Reported for a command that a signal ended.
const KILLED: i32 = -1;

pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: i32,
    pub timed_out: bool,
    pub truncated: bool,
}

/// Dropping the future kills the command and everything that it started.
pub async fn run(config: &Config, command: &str, folder: &Path) -> io::Result<Finished> {
    let passed = config.environment_passthrough.iter().filter_map(|name| Some((name, env::var_os(name)?)));
    let mut shell = Command::new(&config.shell);
    // Without `--`, a command that starts with a dash would be an option of the shell.
    shell.args(["-c", "--", command]).current_dir(folder).env_clear().envs(passed).stdin(Stdio::null());
    let (mut group, stdout_pipe, stderr_pipe) = Group::spawn(shell)?;

    let mut stdout = Capture::new(config.max_output_size.get());
    let mut stderr = Capture::new(config.max_output_size.get());
    let to_the_end =
        async { tokio::join!(group.wait(), stdout.drain(stdout_pipe), stderr.drain(stderr_pipe)).0 };
    let time_limit = Duration::from_secs(config.timeout_seconds.get().into());
    let status = tokio::time::timeout(time_limit, to_the_end).await.ok().transpose()?;
    match status {
        Some(_) => group.release(),
        None => group.stop().await,
    }
    Ok(Finished {
        truncated: stdout.is_truncated() || stderr.is_truncated(),
        stdout: stdout.into_text(),
        stderr: stderr.into_text(),
        exit_code: status.and_then(|status| status.code()).unwrap_or(KILLED),
        timed_out: status.is_none(),
    })
}
