//! The crate through its public face. Agreement with the host is tested in the engine's recorded verdicts.

mod defects;
mod editing;
mod installing;
mod loading;
mod matching;
mod regex;
mod writing;

use proptest::test_runner::{Config, RngSeed};
use sayso_policy::{Places, Policy, Scope, SettingsFile};

fn places() -> Places {
    Places::new("/home/dev", "/home/dev/project")
}

fn policy(files: &[(Scope, &str)]) -> Policy {
    Policy::from_files(
        &places(),
        files.iter().map(|&(scope, text)| SettingsFile::parse(scope, places().file(scope), text)),
    )
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 500, ..Config::default() }
}
