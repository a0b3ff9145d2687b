//! Git commands that are harmless or not by the state of the repository. A rule can't tell, but a safeguard can.

use sayso_policy::{Level, Safeguard};
use sayso_programs::{Class, Invocation};

use super::command::{Named, form, title};
use super::names::is_in;
use super::{Basis, Generaliser};

/// Everyday subcommands, of which only some uses discard work.
const EVERYDAY: &str = "branch checkout stash switch";
const DISCARDING: &str = "clean reset restore rm";

impl Generaliser<'_> {
    /// The safeguard that is in force and stops the harmful uses of this command.
    pub(super) fn safeguard_of(&self, invocation: &Invocation) -> Option<Safeguard> {
        let safeguard = match invocation.subcommands.first().filter(|_| invocation.program == "git")?.as_str() {
            "push" => Safeguard::Publishing,
            name if is_in(EVERYDAY, name) || is_in(DISCARDING, name) => Safeguard::LostWork,
            _ => return None,
        };
        (self.guarded && self.session.safeguards.of(safeguard) != Level::Off).then_some(safeguard)
    }

    /// A wildcard for the subcommand, and nothing narrower: a rule that spells out the act would lift the safeguard.
    pub(super) fn safeguarded(&self, invocation: &Invocation) -> Option<Named> {
        let safeguard = self.safeguard_of(invocation)?;
        let name = invocation.subcommands[0].as_str();
        let basis = match invocation.class {
            Class::Reads | Class::RunsAnything => return None,
            _ if is_in(EVERYDAY, name) => Basis::Known,
            _ => Basis::Review(format!("only the {safeguard} safeguard stops a harmful {}", title(invocation, &[]))),
        };
        Some(Named { forms: vec![form(&["git".into(), name.into()], true, Some(0))?], basis })
    }
}
