//! The sandbox as text and as JSON.

use std::io::{self, Write};

use sayso_engine::host::sandbox::{self, Placement};
use sayso_engine::test_file::Answer;
use sayso_engine::{Call, Session};
use sayso_policy::Verdict;

use super::Inert;

/// Where a command runs, and what becomes of its connections to the addresses in it.
pub fn write_placement(
    out: &mut impl Write,
    session: &Session,
    call: &Call,
    answer: &Answer,
) -> io::Result<()> {
    let may_run = answer.outcome().verdict != Verdict::Deny;
    let Some(placement) = answer.sandbox.as_ref().filter(|_| may_run) else { return Ok(()) };
    writeln!(out, "\n{placement}")?;
    let confined = call.command().filter(|_| *placement == Placement::Inside);
    for (host, port) in confined.map(sandbox::hosts_in).unwrap_or_default() {
        let fate = match sandbox::reach(session, &host, port) {
            Verdict::Allow => "is allowed",
            Verdict::Ask => "gets a prompt of its own",
            Verdict::Deny => "is refused",
        };
        writeln!(out, "A connection to {} {fate}.", Inert(host))?;
    }
    Ok(())
}
