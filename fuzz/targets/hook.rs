//! The input is what a hook reads from standard input.

#![no_main]

use std::hint::black_box;

use sayso_agents::{CLAUDE, Event};
use sayso_engine::{Session, guard};
use sayso_fuzz::{DISK, POLICY, answer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(event) = Event::parse(bytes, Some(&CLAUDE)) else { return };
    let Some(call) = event.parts.first().map(|part| &part.call) else { return };
    let mut session = Session::new(&POLICY, &*DISK).in_mode(event.mode());
    if let Some(folder) = &event.cwd {
        session = session.in_folder(folder);
    }
    answer(&session, call);
    black_box(guard::suggest(&session, call));
});
