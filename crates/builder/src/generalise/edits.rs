//! Rules for changes to the project's files: for those that no task, tool or agent takes its orders from.

use std::path::Path;

use sayso_engine::{Call, Session};
use sayso_policy::{Pattern, Places, secrets};

use super::names::is_in;
use super::{Basis, Candidate, Caution, Lesson};

pub const TOP_FILES: &str = "files at the top of the project";

/// Folders whose files are run by name, by tasks and hooks.
const SCRIPT_FOLDERS: &str = "bin ci hack hooks mise-tasks node_modules script scripts";
/// Hidden folders whose Markdown files instruct an agent or define tasks.
const AGENT_FOLDERS: &str = ".agent .agents .aider .amazonq .augment .claude .claude-plugin .cline .clinerules \
    .codex .continue .cursor .factory .gemini .git .github .gitlab .junie .kilocode .kiro .opencode .pi .qwen \
    .roo .specify .trae .windsurf";
/// Endings of which no file defines a task or a tool's settings, so that one rule serves for all.
const SOURCE_ENDINGS: &str = "c cc cpp css go h hpp html java kt rst adoc scss tex";
/// Endings of which some files do, so that each file gets its own rule.
const MIXED_ENDINGS: &str = "md mdx txt py rb rs js jsx ts tsx php swift";
/// How the names of those files start, in lower case. One with a second dot counts too: `vite.config.ts`.
const STEERING_PROSE: &str = "agent claude gemini qwen copilot skill crush maskfile";
const STEERING_CODE: &str = "cmakelists requirements constraints conanfile runtime setup conftest sitecustomize \
    usercustomize noxfile dodo tasks fabfile manage build package gulpfile gruntfile jakefile dangerfile rakefile \
    deploy install release";
/// Files that a project keeps for good, whether or not it has them today.
const USUAL_STEMS: &str = "readme changelog contributing license licence notice authors security todo";

/// `files in ~/.claude/plans`.
pub fn files_in(folder: &Path, places: &Places) -> String {
    if folder == places.project {
        TOP_FILES.to_owned()
    } else {
        format!("files in {}", places.shorten(folder))
    }
}

/// For a change to `path`: its folder at the top of the project, or else the folder below that.
pub fn edit(path: &Path, session: &Session) -> Lesson {
    let places = session.places;
    let keep = |why| Lesson::keep(files_in(path.parent().unwrap_or(path), places), why);
    let Ok(inside) = path.strip_prefix(&places.project) else { return keep(Caution::Outside) };
    let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
    let names: Vec<&str> = names.iter().map(|name| &**name).collect();
    let Some((file, folders)) = names.split_last() else { return Lesson::Nothing };
    if secrets::secret_file(file).is_some() {
        return Lesson::keep(format!("Edit {file}"), Caution::Secret);
    }
    let plain = &folders[..folders.iter().take(2).take_while(|name| is_plain(name)).count()];
    let patterns: Vec<String> = match folders.first() {
        None => match top_file(file, session.disk.kind(path).is_some()) {
            Ok(pattern) => vec![pattern],
            Err(why) => return keep(why),
        },
        Some(top)
            if is_in(SCRIPT_FOLDERS, top)
                || is_in(AGENT_FOLDERS, top)
                || (top.starts_with('.') && !file.ends_with(".md")) =>
        {
            return Lesson::keep(files_in(&places.project.join(top), places), Caution::Configures);
        }
        Some(top) => {
            let files = if top.starts_with('.') { "**/*.md" } else { "**" };
            (1..=plain.len()).map(|depth| format!("{}/{files}", plain[..depth].join("/"))).collect()
        }
    };
    let rules: Vec<String> =
        patterns.iter().map(|pattern| Pattern::spell("Edit", &format!("/{pattern}"))).collect();
    if rules.is_empty() {
        keep(Caution::TooWide)
    } else {
        Lesson::Allow(Candidate { rules, basis: Basis::Edits })
    }
}

/// The ask rule that keeps a folder's rule from the files that are named like the one of `call`.
pub fn fence(rule: &str, call: &Call) -> Option<String> {
    let folder = rule.strip_prefix("Edit(")?.strip_suffix("/**)").filter(|_| call.tool == "Edit")?;
    let name = Path::new(call.content()?).file_name()?.to_str().filter(|name| is_plain(name))?;
    Some(Pattern::spell("Edit", &format!("{folder}/**/{name}")))
}

fn top_file(name: &str, exists: bool) -> Result<String, Caution> {
    let lower = name.to_lowercase();
    let (stem, ending) = lower.split_once('.').unwrap_or((&lower, ""));
    let is_usual = is_in(USUAL_STEMS, stem);
    let steering = if ending == "md" { STEERING_PROSE } else { STEERING_CODE };
    let is_ordinary = !stem.is_empty()
        && (is_in(MIXED_ENDINGS, ending) || (is_usual && ending.is_empty()))
        && !steering.split_whitespace().any(|start| stem.starts_with(start));
    match name.rsplit_once('.') {
        Some((_, ending)) if is_in(SOURCE_ENDINGS, ending) => Ok(format!("*.{ending}")),
        _ if !is_ordinary => Err(Caution::Configures),
        _ if is_plain(name) && (exists || is_usual) => Ok(name.to_owned()),
        _ => Err(Caution::TooWide),
    }
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "-_.@+".contains(c))
}
