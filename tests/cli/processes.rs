//! Watching processes come and go.

use std::time::Duration;
use std::{fs, thread};

pub fn eventually(mut holds: impl FnMut() -> bool) {
    let held = (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        holds()
    });
    assert!(held, "it never came true");
}

/// A dead process that nobody has reaped yet is not alive.
pub fn is_alive(pid: &str) -> bool {
    let pid = rustix::process::Pid::from_raw(pid.trim().parse().unwrap()).unwrap();
    let is_zombie = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_pid()))
        .is_ok_and(|stat| stat.contains(") Z "));
    rustix::process::test_kill_process(pid).is_ok() && !is_zombie
}
