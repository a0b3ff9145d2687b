//! The input is a shell command, for the host model and the guard.

#![no_main]

use sayso_engine::{Call, Session};
use sayso_fuzz::{DISK, POLICY, answer};

libfuzzer_sys::fuzz_target!(|command: &str| {
    answer(&Session::new(&POLICY, &*DISK), &Call::bash(command));
});
