//! `infrastructure`: destroying resources in a cloud, a cluster or a hosted service.

use sayso_programs::ActKind;
use sayso_rules::Safeguard;

use super::scene::{Finding, Scene};

pub fn find(scene: &Scene) -> Vec<Finding> {
    // What deletes a database or a bucket is that safeguard's alone, so that one setting decides it.
    let runs = scene.runs().filter(|&(index, _)| !scene.does(index, ActKind::Data));
    let finding = |(index, _)| {
        let act = scene.act(index, ActKind::Infrastructure)?;
        Some(scene.at(index, super::Danger::new(Safeguard::Infrastructure, act.does)))
    };
    runs.filter_map(finding).collect()
}
