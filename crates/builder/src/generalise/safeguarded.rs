//! Wildcards for the git commands whose harmful uses a safeguard stops.

use sayso_policy::{Safeguard, Scope};
use sayso_programs::{Class, Invocation};

use super::command::{Named, form, title};
use super::names::is_in;
use super::{Basis, Generaliser};

/// Everyday subcommands, of which only some uses discard work.
const EVERYDAY: &str = "branch checkout stash switch";

impl Generaliser<'_> {
    /// Only personal rules can count on a safeguard, since teammates may not have the guard.
    #[must_use]
    pub fn for_scope(self, scope: Scope) -> Self {
        Self { trusts_safeguards: self.guarded && scope != Scope::Project, ..self }
    }

    pub(super) fn safeguard_of(&self, invocation: &Invocation) -> Option<Safeguard> {
        sayso_audit::safeguard_of(invocation, self.session.safeguards).filter(|_| self.trusts_safeguards)
    }

    /// A wildcard for the subcommand, and nothing narrower: a rule that spells out the act would lift the safeguard.
    pub(super) fn safeguarded(&self, invocation: &Invocation) -> Option<Named> {
        let safeguard = self.safeguard_of(invocation)?;
        let name = invocation.subcommands[0].as_str();
        let basis = match invocation.class {
            Class::Reads | Class::RunsAnything => return None,
            _ if is_in(EVERYDAY, name) => Basis::Known,
            _ => Basis::Review(format!(
                "only the {safeguard} safeguard stops a harmful {}",
                title(invocation, &[])
            )),
        };
        Some(Named { forms: vec![form(&["git".into(), name.into()], true, Some(0))?], basis })
    }
}
