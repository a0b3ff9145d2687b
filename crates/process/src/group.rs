//! A child together with everything that it starts.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::platform::{self, Family};

/// How long a process has to tidy up (lock files, containers) before it is killed.
const GRACE: Duration = Duration::from_millis(500);

/// Dropping it kills the whole group, unless it was [released](Group::release).
pub struct Group {
    child: Box<dyn ChildWrapper>,
    family: Family,
    released: bool,
}

impl Group {
    /// Starts the command with its stdout and stderr piped, and with no terminal to ask for a password on.
    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        platform::lead_group(&mut command);
        let mut child = command.spawn()?;
        let stdout = child.stdout().take().expect("stdout is piped");
        let stderr = child.stderr().take().expect("stderr is piped");
        let family = Family::of(child.id().expect("it has not been waited for"));
        Ok((Self { child, family, released: false }, stdout, stderr))
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.child.stdin().take()
    }

    /// Waits for the first process of the group.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    /// Asks the group to end, then kills what is left of it.
    pub async fn stop(mut self) {
        self.family.ask_to_end();
        let _ = tokio::time::timeout(GRACE, self.wait()).await;
    }

    /// Lets what was put in the background live on.
    pub fn release(mut self) {
        self.released = true;
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.released {
            self.family.kill();
            let _ = self.child.start_kill();
        }
    }
}
