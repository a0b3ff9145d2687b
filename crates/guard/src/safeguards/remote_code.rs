//! `remote-code`: running what was just downloaded or decoded, and so what nobody has read.

use sayso_programs::{ActKind, CodeSource};
use sayso_rules::Safeguard;

use super::Danger;
use super::scene::{Finding, Scene, codes};
use crate::search::Run;

pub fn find(scene: &Scene) -> Vec<Finding> {
    let finding = |(index, run): (usize, &Run)| {
        let source = run.executes.iter().find_map(|&source| scene.act(source, ActKind::Downloads))?;
        let danger = Danger::new(Safeguard::RemoteCode, "runs code that").to(source.does);
        (!only_fills_in(run)).then(|| {
            scene.at(index, danger.instead("Save it to a file and read it before you run it").unsaid())
        })
    };
    scene.acts(ActKind::RemoteCode, Safeguard::RemoteCode).chain(scene.runs().filter_map(finding)).collect()
}

/// Whether the agent wrote the code, and the download is only a value in it: `ssh web "deploy $VERSION"`.
fn only_fills_in(run: &Run) -> bool {
    let is_begun = |text: &sayso_shell::Arg| !text.prefix().trim().is_empty();
    codes(run).any(|code| matches!(&code.source, CodeSource::Inline(text) if is_begun(text)))
        || run.builtin && run.invocation.program == "eval" && run.argv.get(1).is_some_and(is_begun)
}
