use super::{BOTH, Check};
use crate::{Audit, Finding};

pub static CHECK: Check = Check {
    id: "failed-test",
    title: "A call that is not decided as expected",
    halves: BOTH,
    explanation: "`sayso check` runs the project's `.claude/permissions.test`, as `sayso test` does, and reports \
        each line whose call is decided otherwise or that can't be read. Always high.",
    run,
};

/// The command that runs the test file makes these findings.
fn run(_: &Audit) -> Vec<Finding> {
    Vec::new()
}
