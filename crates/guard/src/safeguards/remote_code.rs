//! `remote-code`: running what was just downloaded or decoded, and so what nobody has read.

use sayso_programs::{ActKind, CodeSource};
use sayso_rules::Safeguard;
use sayso_shell::Arg;

use super::Danger;
use super::scene::{Finding, Scene, codes};
use crate::search::{Run, Target, Touch};

pub fn find(scene: &Scene) -> Vec<Finding> {
    let finding = |(index, run): (usize, &Run)| {
        // In `$(curl …)` alone, the download is the command.
        let is_bare_word = matches!(run.argv.as_slice(), [Arg::Unknown(word)] if word.prefix.is_empty())
            && run.input.is_empty();
        let sources = if is_bare_word { &run.fed_by } else { &run.executes };
        let source = sources.iter().find_map(|&source| scene.act(source, ActKind::Downloads))?;
        let danger = Danger::new(Safeguard::RemoteCode, "runs code that").to(source.does);
        (!only_fills_in(run)).then(|| {
            scene.at(index, danger.instead("Save it to a file and read it before you run it").unsaid())
        })
    };
    scene
        .acts(ActKind::RemoteCode, Safeguard::RemoteCode)
        .chain(scene.runs().filter_map(finding))
        .chain(scene.touches().filter_map(|touch| of_connected_shell(scene, touch)))
        .collect()
}

/// `bash -i >& /dev/tcp/host/port`
fn of_connected_shell(scene: &Scene, touch: &Touch) -> Option<Finding> {
    let is_socket = matches!(&touch.target, Target::Path { written, .. } if written.starts_with("/dev/tcp"));
    let run = scene.analysis.runs.get(touch.runs_before).filter(|_| is_socket && touch.run.is_none())?;
    let danger = Danger::new(Safeguard::RemoteCode, "hands a shell to another machine");
    codes(run).any(|code| code.source == CodeSource::Stdin).then(|| scene.at_touch(touch, danger))
}

/// Whether the agent wrote the code, and the download is only a value in it: `ssh web "deploy $VERSION"`.
fn only_fills_in(run: &Run) -> bool {
    let is_begun = |text: &Arg| !text.prefix().trim().is_empty();
    codes(run).any(|code| matches!(&code.source, CodeSource::Inline(text) if is_begun(text)))
        || run.builtin && run.invocation.program == "eval" && run.argv.get(1).is_some_and(is_begun)
}
