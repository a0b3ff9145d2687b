//! The bubblewrap jail: this program starts itself again inside, with one scenario on stdin.

use std::env;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::scenario::Scenario;

pub const HOST: &str = "/opt/claude";
pub const RECORDER: &str = "/opt/xtask";
pub const MOUNTED: &str = "/opt/bin";

pub struct Jail {
    /// Each program's path outside, and inside.
    programs: Vec<(PathBuf, PathBuf)>,
    transcript: bool,
}

impl Jail {
    pub fn new(host: PathBuf, mounts: &[PathBuf], transcript: bool) -> Result<Self> {
        let mut programs = vec![(host, HOST.into()), (env::current_exe()?, RECORDER.into())];
        for mount in mounts {
            let outside = mount.canonicalize().with_context(|| format!("can't mount {}", mount.display()))?;
            programs.push((outside, Path::new(MOUNTED).join(mount.file_name().unwrap_or_default())));
        }
        Ok(Self { programs, transcript })
    }

    /// Returns the scenario with the host's verdicts.
    pub fn ask(&self, scenario: &str) -> Result<Scenario> {
        let mut input = tempfile::tempfile()?;
        input.write_all(scenario.as_bytes())?;
        input.rewind()?;

        let mut command = crate::jail::empty();
        for (outside, inside) in &self.programs {
            command.arg("--ro-bind").args([outside, inside]);
        }
        command.args([RECORDER, "jailed"]).args(self.transcript.then_some("--transcript"));
        let output = command
            .stdin(input)
            .stderr(Stdio::piped())
            .output()
            .context("can't run bwrap; install bubblewrap")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
        Scenario::parse(str::from_utf8(&output.stdout)?)
    }
}
