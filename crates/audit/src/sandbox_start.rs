//! Whether Claude Code's sandbox can start on this machine, found by trying what it would try.

use std::fmt;
use std::process::{Command, Stdio};

use sayso_engine::host::sandbox::{Obstacle, obstacle};
use sayso_engine::{RealDisk, Session};
use sayso_policy::{Policy, platform};

#[derive(Debug, PartialEq, Eq)]
pub enum Start {
    Starts,
    /// Only with `enableWeakerNestedSandbox`, as in a container.
    StartsNested,
    Fails(Failure),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// Claude Code notices this, and runs commands outside.
    Noticed(Obstacle),
    /// It does not notice this, and every command fails.
    NoNamespaces,
}

/// Runs `bwrap` around `true`.
pub fn try_start(policy: &Policy) -> Start {
    if let Some(obstacle) = obstacle(&Session::new(policy, &RealDisk)) {
        return Start::Fails(Failure::Noticed(obstacle));
    }
    let bwrap = policy.sandbox().program("bwrap").map(Into::into).or_else(|| platform::find_program("bwrap"));
    let Some(bwrap) = bwrap.filter(|_| platform::SANDBOX_MOUNTS) else { return Start::Starts };
    let runs = |more: &[&str]| {
        let mut command = Command::new(&bwrap);
        command
            .args(["--unshare-user", "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/"])
            .args(more)
            .arg("true");
        command.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    };
    match () {
        () if runs(&["--proc", "/proc"]) => Start::Starts,
        () if runs(&[]) => Start::StartsNested,
        () => Start::Fails(Failure::NoNamespaces),
    }
}

impl Failure {
    /// What to do, as a clause.
    pub fn remedy(&self) -> String {
        match self {
            Self::Noticed(Obstacle::Missing(programs)) => {
                let packages = programs.join(" ").replace("bwrap", "bubblewrap");
                format!("install that with your package manager, as in `sudo apt-get install {packages}`")
            }
            Self::Noticed(Obstacle::Platform) => "run Claude Code in WSL 2".to_owned(),
            Self::Noticed(Obstacle::NotEnabledHere) => "ask your administrator".to_owned(),
            Self::NoNamespaces => "allow that; Ubuntu needs an AppArmor profile for bwrap".to_owned(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Noticed(obstacle) => obstacle.fmt(out),
            Self::NoNamespaces => out.write_str("bwrap may not create user namespaces"),
        }
    }
}

/// For `doctor`.
pub(crate) fn notes(policy: &Policy) -> Vec<crate::doctor::Note> {
    use sayso_policy::sandbox::Switch;

    use crate::doctor::{Status, note};
    let sandbox = policy.sandbox();
    let start = try_start(policy);
    let state = match &start {
        Start::Fails(why) if !sandbox.is_on() => {
            note(Status::Note, format!("off, and it could not start: {why}; {}", why.remedy()))
        }
        _ if !sandbox.is_on() => {
            note(Status::Note, "off, but it can start here; `sayso init --sandbox` sets it up")
        }
        Start::Fails(why) => {
            let effect = match why {
                Failure::NoNamespaces => "every command fails",
                Failure::Noticed(Obstacle::NotEnabledHere) => "commands run outside",
                Failure::Noticed(_) if sandbox.has(Switch::FailIfUnavailable) => "Claude Code won't start",
                Failure::Noticed(_) => "commands run outside",
            };
            note(Status::Broken, format!("on, but {effect}: {why}; {}", why.remedy()))
        }
        Start::StartsNested if !sandbox.has(Switch::WeakerNested) => note(
            Status::Broken,
            "on, but every command fails: in this container it needs `enableWeakerNestedSandbox`",
        ),
        _ => note(Status::Ok, "on, and it can start here"),
    };
    let lacking = [
        (Switch::AutoAllow, "commands inside still prompt, since `autoAllowBashIfSandboxed` is not true"),
        (Switch::FailIfUnavailable, "the guard does not count on it, since `failIfUnavailable` is not true"),
    ];
    let lacking = lacking.into_iter().find(|(switch, _)| state.status == Status::Ok && !sandbox.has(*switch));
    [state].into_iter().chain(lacking.map(|(_, text)| note(Status::Note, text))).collect()
}
