//! What an installed guard stops and what it does not, found by trying a few calls.

use sayso_engine::{Call, MemoryDisk, Session, guard};
use sayso_policy::{Mode, Policy, Scope, Trust};

const TRIALS: [(&str, &str); 6] = [
    ("deleting your home folder", "rm -rf ~"),
    ("a forced push", "git push --force origin main"),
    ("publishing a package", "npm publish"),
    ("running as root", "sudo make install"),
    ("reading `.env`", "Read(.env)"),
    ("reading your SSH keys", "Read(~/.ssh/id_ed25519)"),
];

/// A sentence for each kind of answer, for a guard in the settings of `scope`.
pub fn summary(policy: &Policy, scope: Scope) -> Vec<String> {
    let is_everywhere = |scope| matches!(scope, Scope::User | Scope::Managed);
    let general = policy.files().iter().filter(|file| is_everywhere(file.scope())).cloned();
    let elsewhere = Policy::new(policy.places(), general.collect(), Trust::Trusted);
    let mut disk = MemoryDisk::default();
    disk.add_file(policy.places().project.join(".env"), "")
        .add_file(policy.places().home.join(".ssh/id_ed25519"), "");
    let stops = |policy, call| {
        let session = Session::new(policy, &disk).in_mode(Mode::Default);
        guard::judge(&session, &Call::parse(call)).is_some_and(|decision| decision.verdict.restricts())
    };
    let mut groups = ["Stopped in every project", "Stopped in this project only", "Not stopped"]
        .map(|title| (title, Vec::new()));
    for (what, call) in TRIALS {
        let group = match stops(policy, call) {
            true if (is_everywhere(scope) || elsewhere.is_guarded()) && stops(&elsewhere, call) => 0,
            true => 1,
            false => 2,
        };
        groups[group].1.push(what);
    }
    let advice = (groups[0].1.len() < TRIALS.len() && is_everywhere(scope))
        .then(|| "`sayso init --scope user` proposes rules that protect every project.".to_owned());
    let sentences = groups.iter().filter(|(_, found)| !found.is_empty());
    sentences.map(|(title, found)| format!("{title}: {}.", found.join(", "))).chain(advice).collect()
}
