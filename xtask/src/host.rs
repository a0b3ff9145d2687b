//! Finds the real Claude Code, installing it from npm where need be.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const PACKAGE: &str = "@anthropic-ai/claude-code";
const PINNED: &str = include_str!("../../crates/engine/host-version").trim_ascii();

#[derive(clap::Args)]
pub struct Host {
    /// Claude Code's native binary, in place of one from npm
    #[arg(long, value_name = "PATH", conflicts_with = "host_version")]
    claude: Option<PathBuf>,
    /// The release to install under target/: a version, or a tag such as `latest`
    #[arg(long, value_name = "VERSION", default_value = PINNED)]
    host_version: String,
}

impl Host {
    pub fn binary(&self) -> Result<PathBuf> {
        let path = match &self.claude {
            Some(path) => path.clone(),
            None => install(&self.host_version)?,
        };
        path.canonicalize().with_context(|| format!("no Claude Code at {}", path.display()))
    }
}

fn install(version: &str) -> Result<PathBuf> {
    let folder = crate::repository().join("target/host").join(version);
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let binary = folder.join(format!("node_modules/{PACKAGE}-linux-{processor}/claude"));
    let is_tag = !version.starts_with(|first: char| first.is_ascii_digit());
    if is_tag || !binary.exists() {
        let status = Command::new("npm")
            .args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"])
            .arg(&folder)
            .arg(format!("{PACKAGE}@{version}"))
            .stdout(io::stderr())
            .status()
            .context("can't run npm; install it, or pass --claude")?;
        ensure!(status.success(), "npm could not install {PACKAGE}@{version}");
    }
    Ok(binary)
}
