//! A bubblewrap jail with the system's programs, and with no network, no home and no environment.

use std::process::Command;

const WALLS: &str = "--unshare-all --new-session --die-with-parent --clearenv --uid 1000 --gid 1000
    --proc /proc --dev /dev --tmpfs /tmp --tmpfs /home --tmpfs /etc
    --ro-bind /usr /usr --ro-bind-try /etc/alternatives /etc/alternatives
    --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64";

/// The caller adds what else to mount, and then the program.
pub fn empty() -> Command {
    let mut command = Command::new("bwrap");
    command.args(WALLS.split_whitespace());
    command
}
