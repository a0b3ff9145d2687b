//! A single-threaded runtime that unwinds on a signal, so that every [`Group`](crate::Group) is dropped.

use std::io;

use crate::platform::signalled;

/// Runs `work` to its end, or gives `None` if the process is told to stop first.
pub fn run_until_signalled<T>(work: impl Future<Output = T>) -> io::Result<Option<T>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            // The handlers must be in place before `work` starts its first child.
            biased;
            signalled = signalled() => signalled.map(|()| None),
            done = work => Ok(Some(done)),
        }
    });
    // Drops every task, without waiting for a thread that is blocked on stdin or a name look-up.
    runtime.shutdown_background();
    outcome
}
