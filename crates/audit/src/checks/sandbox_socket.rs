use sayso_policy::sandbox::{List, Switch};

use super::{BYPASS, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "sandbox-socket",
    title: "A socket that leads out of the sandbox",
    halves: BYPASS,
    explanation: "Whoever reaches Docker's socket can start a container with your whole disk in it. \
        `allowAllUnixSockets` opens that socket among all others, and `allowAppleEvents` lets a command have \
        another program run its code. Always high. Put `docker *` into `excludedCommands` instead, where each \
        call still gets a prompt.",
    run,
};

const DAEMONS: [&str; 6] = ["docker", "podman", "containerd", "colima", "orbstack", "libvirt"];
/// A folder opens each socket under it.
const FOLDERS: [&str; 4] = ["", "/run", "/var", "/var/run"];

fn run(audit: &Audit) -> Vec<Finding> {
    let sandbox = audit.policy.sandbox();
    let finding = |means: &str| {
        let message = format!("Through {means}, a command in the sandbox can run code outside it.");
        Finding::new(&CHECK, Severity::High, message, "Remove it, and exclude the one command that needs it.")
    };
    let is_daemons = |text: &str| {
        DAEMONS.iter().any(|it| text.contains(it)) || FOLDERS.contains(&text.trim_end_matches(['/', '*']))
    };
    let sockets = sandbox.entries(List::UnixSockets).filter(|(entry, _)| is_daemons(&entry.text));
    let sockets = sockets
        .map(|(entry, file)| finding("this socket").at(file, Some(entry.span.clone())).about(&entry.text));
    let switches =
        [(Switch::AllUnixSockets, "a socket such as Docker's"), (Switch::AppleEvents, "Apple Events")];
    let switches = switches.into_iter().filter_map(|(switch, means)| {
        let (_, file) = sandbox.setting(switch).filter(|(is_on, _)| *is_on)?;
        Some(finding(means).at(file, file.span_of(switch.keys())).about(&switch.keys().join(".")))
    });
    sockets.chain(switches).filter(|_| sandbox.is_on()).collect()
}
