//! Each change is run once for each of its writes, and fails or dies at that write.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use jiff::Timestamp;

use super::{Home, OWN, change, lists, servers};
use crate::{Error, Lists, Profiles, READ_ONLY};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Kill,
    /// This write fails, and each one after it.
    FullDisk,
}

thread_local! {
    /// The fault, and how many writes come before it.
    static PLAN: Cell<Option<(Fault, usize)>> = const { Cell::new(None) };
    static HAS_STRUCK: Cell<bool> = const { Cell::new(false) };
}

pub fn strike() -> Result<(), Error> {
    let Some((fault, writes)) = PLAN.get() else { return Ok(()) };
    PLAN.set(Some((fault, writes.saturating_sub(1))));
    HAS_STRUCK.set(writes == 0);
    match (fault, writes) {
        (Fault::Kill, 0) => resume_unwind(Box::new(())),
        (Fault::FullDisk, 0) => Err(Error::Refused("the disk is full".into())),
        _ => Ok(()),
    }
}

type Operation = fn(&Profiles) -> Result<(), Error>;

/// The profile that is active before, and what is done.
const OPERATIONS: [(&str, Operation); 6] = [
    ("normal", |profiles| profiles.activate("work", &servers(), None)),
    ("normal", |profiles| profiles.activate("work", &servers(), Some(Timestamp::MAX))),
    ("work", |profiles| profiles.activate(READ_ONLY, &servers(), None)),
    ("work", |profiles| profiles.deactivate().map(drop)),
    ("work", |profiles| {
        profiles.edit("work", &change("deny=Agent", "allow=WebSearch"), &servers()).map(drop)
    }),
    ("normal", |profiles| profiles.edit("work", &change("deny=Agent", ""), &servers()).map(drop)),
];

fn state(home: &Home) -> (String, Lists, Lists, bool) {
    let profiles = home.open();
    let rules = home.rules().without(&lists("ask=LSP"));
    let is_timed = home.places.profile_timer().exists();
    (profiles.active_name().unwrap(), profiles.get("work").unwrap().rules, rules, is_timed)
}

fn at_each_write(fault: Fault, is_edited_after: bool) {
    for (active, operation) in OPERATIONS {
        let home = Home::with_active(active);
        let before = state(&home);
        operation(&home.open()).unwrap();
        let after = state(&home);
        for writes in 0.. {
            let home = Home::with_active(active);
            let profiles = home.open();
            PLAN.set(Some((fault, writes)));
            let outcome = catch_unwind(AssertUnwindSafe(move || operation(&profiles)));
            PLAN.set(None);
            if !HAS_STRUCK.replace(false) {
                assert_ne!(writes, 0);
                break;
            }
            // The hook must know of a timed profile even if no command ever runs again.
            assert!(!after.3 || home.rules() != after.2 || home.places.profile_timer().exists());
            if is_edited_after {
                home.edit_by_hand("ask=LSP", "");
            }
            let found = state(&home);
            match outcome {
                Ok(Ok(())) => assert_eq!(found, after),
                Ok(Err(_)) => assert_eq!(found, before),
                Err(_) => assert!(found == before || found == after, "write {writes}: {found:?}"),
            }
            home.open().deactivate().unwrap();
            if is_edited_after {
                assert_eq!(home.rules(), Lists::read(OWN).unwrap().with(&lists("ask=LSP")));
            } else {
                assert_eq!(home.text(), OWN);
            }
        }
    }
}

#[test]
fn after_a_kill_the_change_is_whole_or_absent() {
    at_each_write(Fault::Kill, false);
}

#[test]
fn so_it_is_if_the_host_saves_a_rule_before_the_next_command() {
    at_each_write(Fault::Kill, true);
}

#[test]
fn on_a_full_disk_the_outcome_is_the_one_reported() {
    at_each_write(Fault::FullDisk, false);
}
