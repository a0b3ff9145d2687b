use sayso_policy::install::Disabled;

use super::{BOTH, Check};
use crate::{Audit, Finding, Severity};

pub static CHECK: Check = Check {
    id: "hooks-disabled",
    title: "A setting that switches the guard off",
    halves: BOTH,
    explanation: "The guard is installed, but `disableAllHooks` or `allowManagedHooksOnly` keeps Claude Code from \
        running it. Any project can set the first. Deny and ask rules then hold only in the spellings that \
        Claude Code itself sees. Always high.",
    run,
};

fn run(audit: &Audit) -> Vec<Finding> {
    let installed = audit.policy.guard_installations();
    let own = installed.iter().filter(|_| !audit.policy.is_guarded()).filter_map(|guard| guard.disabled);
    let elsewhere =
        audit.policy.hooks_disabled(sayso_policy::Scope::User).filter(|_| audit.context.guarded_elsewhere);
    let switch = own.chain(elsewhere).find_map(|disabled| match disabled {
        Disabled::AllHooks(file) => Some((file, "disableAllHooks", "Remove the key.")),
        Disabled::ManagedOnly(file) => {
            Some((file, "allowManagedHooksOnly", "Install the guard with `--scope managed`."))
        }
        Disabled::DroppedFile => None,
    });
    Vec::from_iter(switch.map(|(file, key, fix)| {
        let message =
            format!("`{key}` stops the guard, so your rules hold only as Claude Code matches them.");
        Finding::new(&CHECK, Severity::High, message, fix).at(file, file.span_of(&[key])).about(key)
    }))
}
