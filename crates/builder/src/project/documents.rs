//! The commands that a project's documents show: shell blocks, and code in running text.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use sayso_tasks::files::{Files, file_name};

use super::mentions::Mention;

/// In the order of how well they know what is run day to day.
const DOCUMENTS: &[&str] = &["claude.md", "agents.md", "contributing.md", "development.md", "readme.md"];
const SHELL_LANGUAGES: &[&str] =
    &["", "sh", "bash", "zsh", "shell", "console", "shell-session", "sh-session", "terminal"];

pub fn mentions(files: &Files) -> Vec<Mention> {
    let folders = ["", ".claude", ".github", "docs"].map(|name| files.root.join(name));
    let mut paths = folders.iter().flat_map(|folder| files.files_in(folder)).collect::<Vec<_>>();
    let rank = |path: &std::path::PathBuf| {
        DOCUMENTS.iter().position(|name| file_name(path).eq_ignore_ascii_case(name))
    };
    paths.retain(|path| rank(path).is_some());
    paths.sort_by_key(rank);
    let in_file = |path: &std::path::PathBuf| {
        let lines = commands(&files.text(path).unwrap_or_default());
        let file = files.short(path);
        lines.into_iter().map(move |text| Mention { text, folder: files.root.clone(), file: file.clone() })
    };
    paths.iter().flat_map(in_file).collect()
}

fn commands(markdown: &str) -> Vec<String> {
    let (mut commands, mut block) = (Vec::new(), None);
    for event in Parser::new(markdown) {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                let language = info.split([' ', ',', '{']).next().unwrap_or("").to_lowercase();
                block = SHELL_LANGUAGES.contains(&language.as_str()).then(String::new);
            }
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)), _) => block = Some(String::new()),
            (Event::Text(text), Some(block)) => block.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => {
                commands.extend(block.take().iter().flat_map(|text| lines(text)))
            }
            (Event::Code(code), _) if code.contains(' ') => commands.extend(lines(&code)),
            _ => {}
        }
    }
    commands
}

/// Where some lines start with a prompt, the others are output.
fn lines(block: &str) -> Vec<String> {
    let block = block.replace("\\\n", " ");
    let typed: Vec<&str> = block.lines().filter_map(|line| line.trim_start().strip_prefix("$ ")).collect();
    let lines = if typed.is_empty() { block.lines().collect() } else { typed };
    lines
        .into_iter()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}
