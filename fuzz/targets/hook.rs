//! The input is what a hook reads from standard input.

#![no_main]

use std::hint::black_box;

use sayso_engine::{Event, Session, guard};
use sayso_fuzz::{DISK, POLICY, answer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut event) = Event::parse(bytes) else { return };
    let Ok(call) = event.take_call() else { return };
    let mut session = Session::new(&POLICY, &*DISK).in_mode(event.mode());
    if let Some(folder) = &event.cwd {
        session = session.in_folder(folder);
    }
    answer(&session, &call);
    black_box(guard::suggest(&session, &call));
});
