//! Which files the agent has made or seen, from Claude Code's record of the running conversation.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;
use sayso_guard::Conversation;
use serde::Deserialize;

/// Of a longer record only the end is read.
const MAX_BYTES: u64 = 64 << 20;
const MAX_SUBAGENTS: usize = 64;
/// These put a new file in the place of an old one, whose content it may still hold.
const REPLACERS: [&str; 5] = ["sed -i", "perl -", "mv ", "stash", "sponge"];

/// It is read when a safeguard is about to stop a call, and not before.
#[derive(Debug)]
pub struct Transcript {
    path: PathBuf,
    deeds: OnceLock<Deeds>,
}

#[derive(Debug, Default)]
struct Deeds {
    created: HashSet<PathBuf>,
    seen: HashSet<PathBuf>,
    /// When the agent's shell commands ran.
    commands: Vec<RangeInclusive<Timestamp>>,
}

#[derive(Deserialize)]
struct Line {
    timestamp: Timestamp,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    id: String,
    name: String,
    input: Input,
    tool_use_id: String,
    is_error: bool,
    content: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    command: String,
    file_path: PathBuf,
}

impl Transcript {
    pub fn at(path: PathBuf) -> Self {
        Self { path, deeds: OnceLock::new() }
    }

    /// Whether a file that is born during the command may be an older one in truth.
    pub fn may_replace_files(command: &str) -> bool {
        REPLACERS.iter().any(|words| command.contains(words))
    }

    fn deeds(&self) -> &Deeds {
        self.deeds.get_or_init(|| {
            let subagents =
                fs::read_dir(self.path.with_extension("").join("subagents")).into_iter().flatten();
            let mut deeds = Deeds::default();
            for path in
                subagents.flatten().take(MAX_SUBAGENTS).map(|entry| entry.path()).chain([self.path.clone()])
            {
                deeds.read(&path);
            }
            deeds
        })
    }
}

impl Deeds {
    fn read(&mut self, path: &Path) -> Option<()> {
        let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
        let mut file = File::open(path).ok()?;
        file.seek(SeekFrom::Start(length.saturating_sub(MAX_BYTES))).ok()?;
        let mut open_calls = HashMap::new();
        for line in BufReader::new(file.take(MAX_BYTES)).split(b'\n').map_while(Result::ok) {
            let Ok(Line { timestamp, message }) = serde_json::from_slice(&line) else { continue };
            for block in message.content {
                if !block.name.is_empty() {
                    open_calls.insert(block.id.clone(), (timestamp, block));
                } else if let Some((start, call)) = open_calls.remove(&block.tool_use_id) {
                    self.note(call, &block, start..=timestamp);
                }
            }
        }
        Some(())
    }

    fn note(&mut self, call: Block, result: &Block, time: RangeInclusive<Timestamp>) {
        let Input { command, file_path } = call.input;
        match call.name.as_str() {
            "Bash" if !Transcript::may_replace_files(&command) => self.commands.push(time),
            "Read" | "Edit" | "MultiEdit" | "Write" if !result.is_error => {
                let path = file_path.canonicalize().unwrap_or(file_path);
                if result
                    .content
                    .as_str()
                    .is_some_and(|text| call.name == "Write" && text.starts_with("File created"))
                {
                    self.created.insert(path.clone());
                }
                self.seen.insert(path);
            }
            _ => {}
        }
    }
}

impl Conversation for Transcript {
    fn made(&self, path: &Path) -> bool {
        let deeds = self.deeds();
        let birth = || Timestamp::try_from(fs::symlink_metadata(path).ok()?.created().ok()?).ok();
        deeds.created.contains(path)
            || birth().is_some_and(|birth| deeds.commands.iter().any(|time| time.contains(&birth)))
    }

    fn has_seen(&self, file: &Path) -> bool {
        self.deeds().seen.contains(file)
    }
}
