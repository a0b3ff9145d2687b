//! Entries that undo the sandbox.

use std::path::Path;

use super::names_host;
use crate::Places;

/// Anyone can open an account there and receive data. `any` stands for a name that anyone can rent.
#[rustfmt::skip]
const TAKE_UPLOADS: &[&str] = &[
    "github.com", "api.github.com", "gist.github.com", "uploads.github.com", "gitlab.com", "bitbucket.org",
    "codeberg.org", "huggingface.co", "upload.pypi.org", "pastebin.com", "transfer.sh", "webhook.site",
    "discord.com", "slack.com", "hooks.slack.com", "api.telegram.org", "docs.google.com", "www.googleapis.com",
    "storage.googleapis.com", "s3.amazonaws.com", "any.s3.amazonaws.com", "any.cloudfront.net",
    "any.blob.core.windows.net", "any.azurewebsites.net", "any.workers.dev", "any.trycloudflare.com",
    "any.vercel.app", "any.netlify.app", "any.herokuapp.com", "any.fly.dev", "any.ngrok.io", "any.ngrok-free.app",
];

/// Under the home folder. They count whether or not they are on this process's `PATH`.
const PROGRAM_FOLDERS: &[&str] = &[".local/bin", "bin", ".cargo/bin", "go/bin", "/usr/local/bin"];

/// Under the home folder: what shells, git, cargo and the desktop load and run.
#[rustfmt::skip]
const START_UP_FILES: &[&str] = &[
    ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".config/fish", ".gitconfig",
    ".config/git", ".ssh", ".cargo/config.toml", ".config/autostart", ".config/systemd", "Library/LaunchAgents",
];

/// A host that the entry of a list of domains takes in, and to which anyone can have data sent.
pub fn upload_host(entry: &str) -> Option<&'static str> {
    TAKE_UPLOADS.iter().copied().find(|host| names_host(entry, host, 443))
}

/// What a command that may change `path` could have run outside the sandbox later.
pub fn way_out(path: &Path, places: &Places) -> Option<String> {
    let in_home = |names: &'static [&str]| names.iter().map(|name| places.home.join(name));
    // The project is writable anyway.
    let on_path = places.program_folders.iter().filter(|folder| !folder.starts_with(&places.project));
    let overlaps = |other: &std::path::PathBuf| other.starts_with(path) || path.starts_with(other);
    let programs = in_home(PROGRAM_FOLDERS).chain(on_path.cloned()).find(overlaps);
    let start_up = || in_home(START_UP_FILES).chain([places.config_dir.clone()]).find(overlaps);
    match programs {
        Some(folder) => Some(format!("the programs in {}", places.shorten(&folder))),
        None => start_up().map(|file| places.shorten(&file)),
    }
}
