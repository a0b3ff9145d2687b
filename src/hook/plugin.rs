//! The plugin's hook beside an installed one.
//!
//! The host runs both. It joins their decisions into one, but shows each one's remarks. So the plugin leaves
//! the remarks to the installed hook, and always decides: it can't be sure that the other one runs.

use sayso_policy::{Hook, Policy, platform};

use super::{Event, host_flags};

/// Whether a hook in the settings answers this event too. In doubt none does: better two messages than none.
pub fn has_twin(event: &Event) -> bool {
    let Ok(places) = super::places(event) else { return false };
    let policy = Policy::load(&host_flags::sources(&places).0);
    let name = event.name.as_deref().unwrap_or("PreToolUse");
    policy.guard_installations().iter().any(|guard| {
        let hooks = || guard.file.keys.hooks.iter();
        guard.disabled.is_none() && hooks().any(|hook| hook.event == name && always_answers(hook))
    })
}

fn always_answers(hook: &Hook) -> bool {
    hook.weakness().is_none()
        && hook.guard_arguments().is_some_and(|(program, args)| {
            // An absolute path is found as it stands.
            platform::find_program(&program).is_some()
                && !args.iter().any(|arg| arg == "--observe" || arg == "--plugin")
        })
}
