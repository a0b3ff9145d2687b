//! Git commands that are harmless or not by the state of the repository. A rule can't tell, but a safeguard can.

use sayso_policy::{Level, Levels, Safeguard};
use sayso_programs::Invocation;

/// The safeguard that stops every harmful use of this command, if it is on.
pub fn safeguard_of(command: &Invocation, levels: Levels) -> Option<Safeguard> {
    let safeguard = match (command.program.as_str(), command.subcommands.first()?.as_str()) {
        ("git", "push") => Safeguard::Publishing,
        ("git", "branch" | "checkout" | "clean" | "reset" | "restore" | "rm" | "stash" | "switch") => {
            Safeguard::LostWork
        }
        _ => return None,
    };
    (levels.of(safeguard) != Level::Off).then_some(safeguard)
}
