//! `sayso` with no arguments, as Copilot CLI starts it: it runs Claude Code's local hook, but drops `args`.

use std::io::IsTerminal;
use std::path::Path;

use sayso_policy::{Places, Policy, Sources};

use super::Args;

/// The arguments that the hook's entry has. `None` if this is no hook: only hooks get the project's variable.
pub fn args() -> Option<Args> {
    std::env::var_os("COPILOT_CLI").filter(|_| !std::io::stdin().is_terminal())?;
    let project = std::env::var_os("CLAUDE_PROJECT_DIR")?;
    let written = || {
        let places = Places::discover(Some(Path::new(&project))).ok()?;
        let policy = Policy::load(&Sources { managed: None, user: None, ..Sources::new(&places) });
        let guards = policy.guard_installations();
        let with_args = guards.iter().filter(|guard| guard.hook.is_some_and(|hook| hook.args.is_some()));
        let guard = with_args.min_by_key(|guard| guard.observing)?;
        Some(Args { observe: guard.observing, log: guard.log.clone().map(Into::into), ..Args::default() })
    };
    Some(written().unwrap_or_default())
}
