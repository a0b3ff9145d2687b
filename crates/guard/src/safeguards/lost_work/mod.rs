//! `lost-work`: deleting, overwriting or discarding what exists nowhere else.

mod files;
mod git;
mod unsaved;
pub(super) mod worth;

use sayso_programs::ActKind;
use sayso_rules::{Access, Safeguard};

use self::unsaved::Unsaved;
use super::Danger;
use super::scene::{Finding, Scene, Shared};

pub fn find(scene: &Scene) -> Vec<Finding> {
    let is_experiment =
        |index: usize| scene.run(index).folder.as_ref().is_some_and(|folder| scene.shared.is_scratch(folder));
    let acts = scene.runs().filter_map(|(index, _)| {
        let act = scene.act(index, ActKind::Discards).filter(|_| !is_experiment(index))?;
        Some(scene.at(index, danger(act.does)))
    });
    let by_git =
        scene.runs().filter_map(|(index, run)| Some(scene.at(index, git::of_run(scene, index, run)?)));
    acts.chain(by_git).chain(files::find(scene)).collect()
}

/// For a tool that replaces a file's whole content.
pub fn of_writing_tool(shared: &Shared, name: &str) -> Option<Finding> {
    let path = shared.context.locate(name).pop()?;
    if shared.context.disk.kind(&path).is_none() || shared.context.agent.opens(Access::Edit, &path) {
        return None;
    }
    let danger = Unsaved::at(shared, &path).danger(shared, "overwrites")?;
    let is_known = shared.context.conversation.is_some_and(|past| past.has_seen(&path));
    (!is_known).then(|| shared.of_tool(&path, Access::Edit, danger.instead("Read the file and edit it")))
}

fn danger(does: &'static str) -> Danger {
    Danger::new(Safeguard::LostWork, does)
}
