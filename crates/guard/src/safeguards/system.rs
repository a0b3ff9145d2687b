//! `system`: disks, power, owners and modes outside the project, and the files that run later.

use std::path::Path;

use sayso_programs::{ActKind, PathUse};
use sayso_rules::{Access, Safeguard};

use super::Danger;
use super::scene::{Finding, Scene, Shared, is_among};
use crate::search::{Certainty, Target, Touch};

const CHANGES_OWNERS: &str = "changes owners or modes outside the project, in";
const DEVICES: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-* \
    /dev/mapper/* /dev/loop* /dev/mem /dev/kmem /dev/port";
const OF_THE_SYSTEM: &str = "/etc /etc/* /private/etc/* /boot/* /bin/* /sbin/* /lib/* /lib64/* /usr/bin/* /usr/sbin/* /usr/lib/* \
    /proc/sys/* /proc/sysrq-trigger /sys/* /System/* /Library/Launch* /var/spool/cron/*";
/// From the home folder.
const RUN_LATER: &str = ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin \
    .zlogout .kshrc .cshrc .tcshrc .xprofile .xinitrc .pam_environment .bashrc.d/* .config/fish/config.fish \
    .config/fish/conf.d/* .config/autostart/* .config/systemd/* .config/environment.d/* Library/LaunchAgents/* .ssh/rc \
    .config/powershell/*profile.ps1 Documents/*PowerShell/*profile.ps1";

pub fn find(scene: &Scene) -> Vec<Finding> {
    let acts = scene
        .runs()
        .filter(|&(index, _)| !scene.is_in_throwaway(index))
        .filter_map(|(index, _)| Some(scene.at(index, danger(scene.act(index, ActKind::System)?.does))));
    let changes =
        scene.touches().filter(|touch| touch.access.changes() && touch.certainty == Certainty::Sure);
    let bomb = has_fork_bomb(scene.code).then(|| Finding {
        danger: danger("starts processes until the machine stops"),
        commands: [scene.code.into()].into(),
        file: None,
    });
    let elsewhere = scene.uses_elsewhere().filter(|(_, _, access, _)| access.changes()).filter_map(
        |(index, name, _, walk)| {
            let path = Path::new(name.literal()?);
            let is_top_folder =
                path.is_absolute() && path.components().count() <= 2 && !scene.shared.is_scratch(path);
            let danger = match scene.does(index, ActKind::Permissions) {
                true => {
                    (walk.is_some() && is_top_folder).then(|| danger(CHANGES_OWNERS).to(name.to_string()))
                }
                false => {
                    of_change(scene.shared, path).filter(|_| scene.run(index).invocation.program != "mkdir")
                }
            };
            Some(scene.at(index, danger?))
        },
    );
    acts.chain(elsewhere).chain(changes.filter_map(|touch| of_touch(scene, touch))).chain(bomb).collect()
}

pub fn of_writing_tool(shared: &Shared, name: &str) -> Vec<Finding> {
    let finding = |path: &Path| Some(shared.of_tool(path, Access::Edit, of_change(shared, path)?));
    shared.context.locate(name).iter().find_map(|path| finding(path)).into_iter().collect()
}

fn danger(does: &'static str) -> Danger {
    Danger::new(Safeguard::System, does)
}

fn of_touch(scene: &Scene, touch: &Touch) -> Option<Finding> {
    let (shared, context) = (scene.shared, scene.context);
    let program = touch.run.map_or("", |run| scene.run(run).invocation.program.as_str());
    let (written, real) = match &touch.target {
        Target::Path { written, real } => (written, real),
        Target::Unknown { word, .. } => {
            let is_device = touch.access == PathUse::Write && is_among(DEVICES, &word.prefix);
            return is_device.then(|| scene.at_touch(touch, danger("writes straight to a disk").unsaid()));
        }
    };
    let danger = if touch.run.is_some_and(|run| scene.does(run, ActKind::Permissions)) {
        let is_own = context.is_in_working_directory(real) && real != context.home
            || shared.is_scratch(real)
            || context.conversation.is_some_and(|past| touch.walk.is_some() && past.made(real));
        let reaches_far = touch.walk.is_some()
            || real.parent().is_none()
            || is_among(OF_THE_SYSTEM, &real.to_string_lossy());
        (reaches_far && !is_own).then(|| danger(CHANGES_OWNERS).to(context.shorten(real)))?
    } else if matches!(program, "mkdir" | "touch") || touch.access.removes() && is_hook(written) {
        return None;
    } else {
        of_change(shared, written).or_else(|| of_change(shared, real))?
    };
    Some(scene.at_touch(touch, danger).on_file(Access::Edit, written))
}

fn of_change(shared: &Shared, path: &Path) -> Option<Danger> {
    let (context, text) = (shared.context, path.to_string_lossy());
    let in_home = path.strip_prefix(context.home).map(Path::to_string_lossy).unwrap_or_default();
    let does = if is_among(DEVICES, &text) {
        "writes straight to the disk"
    } else if is_among("*/.ssh/authorized_keys */.ssh/authorized_keys2", &text) {
        "changes who can log in, in"
    } else if is_among(RUN_LATER, &in_home) || is_hook(path) {
        "changes a file that runs later,"
    } else if is_among(OF_THE_SYSTEM, &text) && !context.is_in_working_directory(path) {
        "changes a file of the system,"
    } else {
        return None;
    };
    (!shared.is_scratch(path)).then(|| danger(does).to(context.shorten(path)))
}

fn is_hook(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(".git/hooks"))
}

/// `name() { name | name & }`
fn has_fork_bomb(code: &str) -> bool {
    code.match_indices("()").take(64).any(|(at, _)| {
        let name = code[..at].trim_end().rsplit([' ', ';', '\n']).next().unwrap_or_default();
        let body: String =
            code[at + 2..].chars().take(4 * name.len() + 32).filter(|c| !c.is_whitespace()).collect();
        body.starts_with(&format!("{{{name}|{name}&"))
    })
}
