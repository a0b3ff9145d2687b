//! What differs between operating systems in starting and ending processes.
//!
//! It stands apart from `sayso_policy::platform`, which has the rest, because it needs an async runtime.

#![cfg_attr(windows, allow(dead_code))]

use std::collections::HashSet;
use std::io;

use process_wrap::tokio::CommandWrap;

/// Makes the command the leader of all that it starts, with no terminal.
pub fn lead_group(command: &mut CommandWrap) {
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessSession);
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
}

/// The processes that stem from a leader. Programs such as `timeout` leave its process group, so these are
/// all of its session, and their children. A job object on Windows needs no such list.
pub struct Family {
    leader: u32,
    /// Those that have been found. One that has left the session is hard to find once its parent has ended.
    members: HashSet<u32>,
}

impl Family {
    pub fn of(leader: u32) -> Self {
        Self { leader, members: HashSet::new() }
    }

    pub fn ask_to_end(&mut self) {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::TERM);
    }

    pub fn kill(&mut self) {
        // Each round finds the children that were started during the one before.
        #[cfg(unix)]
        while self.signal(rustix::process::Signal::KILL) {}
    }

    /// Says whether new members were found.
    #[cfg(unix)]
    fn signal(&mut self, signal: rustix::process::Signal) -> bool {
        let (all, known) = (processes(), self.members.len());
        while let Some(process) = all.iter().find(|process| {
            let belongs = process.session == self.leader || self.members.contains(&process.parent);
            belongs && !self.members.contains(&process.id)
        }) {
            self.members.insert(process.id);
        }
        for id in self.members.iter().filter_map(|&id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            // It may have ended by now.
            let _ = rustix::process::kill_process(id, signal);
        }
        self.members.len() > known
    }
}

#[cfg(unix)]
struct Process {
    id: u32,
    parent: u32,
    session: u32,
}

#[cfg(target_os = "linux")]
fn processes() -> Vec<Process> {
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // After the name come the state, the parent, the process group and the session.
        let stat = String::from_utf8_lossy(&stat);
        let field = |at| stat.rsplit_once(')')?.1.split_whitespace().nth(at)?.parse().ok();
        Some(Process { id, parent: field(1)?, session: field(3)? })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn processes() -> Vec<Process> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, ProcessRefreshKind::nothing());
    let read = |process: &sysinfo::Process| {
        let (parent, session) = (process.parent()?.as_u32(), process.session_id()?.as_u32());
        Some(Process { id: process.pid().as_u32(), parent, session })
    };
    system.processes().values().filter_map(read).collect()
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
