//! Changes to the levels of the safeguards.

use sayso_policy::{Level, Policy, Safeguard};

use super::Change;
use super::ChangeKind::{Loosened, Tightened};

pub fn changes(old: &Policy, new: &Policy) -> impl Iterator<Item = Change> {
    Safeguard::ALL.into_iter().filter_map(move |safeguard| {
        let in_force = [old, new].map(|policy| policy.safeguard(safeguard).0);
        // A file that is compared on its own may be meant for a scope that can loosen.
        let written = [old, new].map(|policy| {
            policy.files().iter().find_map(|file| file.safeguard(safeguard)).unwrap_or_default()
        });
        let is_in_force = in_force[0] != in_force[1];
        let [before, after] = if is_in_force { in_force } else { written };
        let deed = match after {
            Level::Off => "no longer stops",
            Level::Ask => "now asks before",
            Level::Deny => "now denies",
        };
        let caveat = if is_in_force { "" } else { ", if these are a user's or managed settings" };
        let message = format!("{before} becomes {after}: the guard {deed} {}{caveat}", safeguard.summary());
        let kind = if after < before { Loosened } else { Tightened };
        (before != after)
            .then(|| Change::new(kind, &format!("{}.{safeguard}", Safeguard::KEY), message, None))
    })
}
