//! The made-up project in which the fuzz targets judge calls, and what must hold of any answer.

use std::hint::black_box;
use std::sync::LazyLock;

use sayso_engine::{Call, MemoryDisk, Session, guard, host};
use sayso_policy::{Places, Policy, Scope, SettingsFile, Verdict, secrets};

pub static PLACES: LazyLock<Places> = LazyLock::new(|| Places::new("/home/dev", "/home/dev/project"));

pub static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::from_files(&PLACES, [project_settings(include_str!("settings.json"))]));

pub static DISK: LazyLock<MemoryDisk> = LazyLock::new(|| {
    let mut disk = MemoryDisk::default();
    let at = |name| PLACES.project.join(name);
    for name in [".env", "README.md", "a.txt", "secrets/key.pem", "src/a.rs", "../.ssh/id_ed25519"] {
        disk.add_file(at(name), "x");
    }
    disk.add_file(at(".git/HEAD"), "ref: refs/heads/main")
        .add_file(at(".git/config"), "[alias]\n\tyeet = push --force\n\tagain = !git again\n")
        .add_file(at("clean.sh"), "#!/bin/sh\nrm -rf build\n")
        .add_file(at("self.sh"), "#!/bin/sh\n./self.sh \"$@\" \"$@\"\n")
        .add_link(at("cfg"), ".env")
        .add_link(at("out"), "/home/dev")
        .add_link(at("loop"), "loop");
    disk
});

pub fn project_settings(text: &str) -> SettingsFile {
    SettingsFile::parse(Scope::Project, PLACES.file(Scope::Project), text)
}

/// Asks both the host model and the guard, and puts each step into words as a message would.
pub fn answer(session: &Session, call: &Call) -> (Verdict, Option<Verdict>) {
    let (by_host, by_guard) = (host::decide(session, call), guard::judge(session, call));
    for step in by_guard.iter().chain([&by_host]).flat_map(|decision| &decision.steps) {
        black_box((secrets::mask(&step.part), step.why()));
    }
    (by_host.verdict, by_guard.map(|decision| decision.verdict))
}
