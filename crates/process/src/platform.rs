//! What differs between operating systems in starting and ending processes.
//!
//! It stands apart from `sayso_policy::platform`, which has the rest, because it needs an async runtime.

use std::io;

use process_wrap::tokio::{ChildWrapper, CommandWrap};

/// Makes the command the leader of all that it starts, with no terminal.
pub fn lead_group(command: &mut CommandWrap) {
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessSession);
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
}

/// Asks a group to end, where the system has a way to ask.
pub fn ask_to_end(group: &dyn ChildWrapper) {
    #[cfg(unix)]
    {
        const SIGTERM: i32 = 15;
        // This fails only when the group is already empty.
        let _ = group.signal(SIGTERM);
    }
}

/// Waits until this process is told to stop.
#[cfg(unix)]
pub async fn signalled() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
        _ = hangup.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
pub async fn signalled() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}
