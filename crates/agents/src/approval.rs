//! One-time approvals, for agents that can't ask: the hook denies with a code, and the user approves that code.
//!
//! A request is one file, whose name says how far it has come. Each step is a rename, so only one call can
//! use an approval.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, fs};

use sayso_policy::{Places, platform, secrets};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::Event;

/// How long after the stop a request can be approved and used.
pub const LIFETIME: Duration = Duration::from_secs(60 * 60);
const CODE_LENGTH: usize = 8;
/// A model words these afresh when it tries again, and they don't change what the call does.
const INCIDENTAL: [&str; 4] = ["description", "instruction", "timeout", "prompt"];

/// What the user approves.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub agent: String,
    pub folder: String,
    /// Without their secrets.
    pub calls: Vec<String>,
    /// Of the whole call. The code is only its start.
    digest: String,
}

pub(crate) fn sha256(text: &impl fmt::Display) -> String {
    Sha256::digest(text.to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn file(places: &Places, code: &str, state: &str) -> PathBuf {
    places.state_dir.join("approvals").join(format!("{code}.{state}"))
}

fn is_stale(path: &Path) -> bool {
    let age = fs::metadata(path).and_then(|file| file.modified()).map(|time| time.elapsed());
    matches!(age, Ok(Ok(age)) if age > LIFETIME)
}

fn read(path: &Path) -> Option<Request> {
    serde_json::from_slice(&fs::read(path).ok().filter(|_| !is_stale(path))?).ok()
}

impl Request {
    pub fn new(event: &Event, folder: &Path) -> Self {
        let essence = event.parts.iter().map(|part| {
            let mut call = part.call.clone();
            if !call.tool.starts_with("mcp__") {
                call.input.retain(|name, _| !INCIDENTAL.contains(&name.as_str()));
            }
            call.input.sort_keys();
            call
        });
        let folder = folder.to_string_lossy().into_owned();
        let shown = |call: &crate::Call| match call.content() {
            Some(_) => call.to_string(),
            None => format!("{}({})", call.tool, json!(call.input)),
        };
        Self {
            digest: sha256(&json!([event.agent.name, folder, essence.collect::<Vec<_>>()])),
            agent: event.agent.title.to_owned(),
            calls: event.parts.iter().map(|part| secrets::mask(&shown(&part.call)).into_owned()).collect(),
            folder,
        }
    }

    pub fn code(&self) -> &str {
        &self.digest[..CODE_LENGTH]
    }

    /// Uses up the user's approval, if there is one. Two hooks may judge one call, which its id tells.
    pub fn is_approved(&self, places: &Places, call_id: Option<&str>) -> bool {
        let approved = file(places, self.code(), "approved");
        let used = file(places, self.code(), &format!("used-{}", sha256(&json!(call_id))));
        let is_this = |path| read(path).is_some_and(|request| request.digest == self.digest);
        (is_this(&approved) && fs::rename(&approved, &used).is_ok()) || (call_id.is_some() && is_this(&used))
    }

    /// Keeps it for [`approve`]. An earlier request keeps its code, so that no other call can take it over.
    pub fn keep(&self, places: &Places) -> io::Result<()> {
        let path = file(places, self.code(), "asked");
        let folder = path.parent().unwrap_or(&path);
        platform::create_private_folder(folder)?;
        for stale in fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|it| is_stale(it)) {
            // Another hook may have been quicker.
            let _ = fs::remove_file(stale);
        }
        match fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            file => file?.write_all(json!(self).to_string().as_bytes()),
        }
    }
}

/// `None` if no request has that code now.
pub fn approve(places: &Places, code: &str) -> io::Result<Option<Request>> {
    if code.len() != CODE_LENGTH || !code.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(None);
    }
    let [asked, approved] = ["asked", "approved"].map(|state| file(places, code, state));
    if read(&asked).is_some() {
        fs::rename(asked, &approved)?;
    }
    Ok(read(&approved))
}
