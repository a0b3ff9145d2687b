//! Commands and file names that inline Python, JavaScript or the like spells out in its strings.
//!
//! This finds what a rule should stop. It proves nothing: such code never counts as only reading.

use sayso_programs::{PathUse, Walk};
use sayso_shell::{Arg, decode_escapes};

use super::interpreter::{Interpreter, Placement};
use super::state::List;
use super::value::Stream;
use super::{Certainty, DoubtKind, Site};
use crate::variables::has;

const RUNNERS: &str = "$ Command Popen call check_call check_output exec execFile execFileSync execSync execa execl \
    execlp execv execvp getoutput getstatusoutput passthru popen qx run shell_exec spawn spawnSync system \
    capture2 capture2e capture3 cmd execaSync execute pcntl_exec popen2 popen3 proc_open readpipe script system2";
const READERS: &str = "File Path copy copy2 copyFile copyFileSync copyfile createReadStream dotenv_values file \
    file_get_contents load_dotenv open openSync read readFile readFileSync readTextFile read_bytes \
    read_csv read_text readlines require binread fopen foreach highlight_file include lines \
    loadEnvFile load_file parse_ini_file readLines readTextFileSync read_file readfile show_source slurp";
const HOME_NAMES: &str = "expanduser home homedir";
const TREE_REMOVERS: &str = "emptyDirSync remove_dir removeSync rimraf rm rm_r rm_rf rmSync rmdirSync rmtree";
const REMOVERS: &str = "remove unlink unlinkSync";
const REPLACERS: &str = "createWriteStream file_put_contents truncate writeFile writeFileSync writeTextFile \
    writeTextFileSync";
const WRITERS: &str = "appendFile appendFileSync createWriteStream file_put_contents move remove rename renameSync rm \
    rmSync rmtree emptyDirSync remove_dir removeSync rimraf rm_r rm_rf rmdirSync truncate unlink unlinkSync writeFile writeFileSync writeTextFile write_bytes write_text \
    binwrite spew writeLines writeTextFileSync write_file";
/// Their `write` takes a path, where others take text.
const WRITE_TO_PATH: [&str; 3] = ["File.", "IO.", "Bun."];
/// Their strings are only shown, searched for or compared.
const TEXT_TAKERS: &str = "append compile count endsWith endswith error find findall includes indexOf info log match \
    print puts replace replaceAll search split startsWith startswith sub test warn write";

/// The strings between one pair of parentheses, or outside all.
#[derive(Default)]
struct Group<'c> {
    /// The name before the parenthesis.
    callee: &'c str,
    /// The nearest callee around it that is in one of the lists.
    purpose: &'c str,
    strings: Vec<String>,
}

/// The code's groups, and all the names in it.
fn scan(code: &str) -> (Vec<Group<'_>>, Vec<&str>) {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let is_listed = |name| [RUNNERS, READERS, WRITERS, TEXT_TAKERS].iter().any(|list| has(list, name));
    let (mut open, mut closed, mut names) = (vec![Group::default()], Vec::new(), Vec::new());
    let (mut rest, mut last_name) = (code, "");
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '"' | '\'' | '`' => {
                let (text, taken) = string_at(rest);
                length = taken;
                // Perl and Ruby need no parentheses, and JavaScript has tagged templates.
                match open.last_mut() {
                    Some(group) if !is_listed(last_name) && (first != '`' || !group.purpose.is_empty()) => {
                        group.strings.push(text)
                    }
                    _ => closed.push(Group {
                        callee: if is_listed(last_name) { last_name } else { "`" },
                        purpose: last_name,
                        strings: vec![text],
                    }),
                }
            }
            '#' if code[..code.len() - rest.len()].ends_with([' ', '\n']) || rest.len() == code.len() => {
                length = rest.find('\n').unwrap_or(rest.len());
            }
            '(' => {
                let purpose = if is_listed(last_name) {
                    last_name
                } else {
                    open.last().map_or("", |outer| outer.purpose)
                };
                open.push(Group { callee: last_name, purpose, strings: Vec::new() });
            }
            ')' if open.len() > 1 => closed.extend(open.pop()),
            _ if is_name(first) => {
                length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
                names.push(&rest[..length]);
            }
            _ => {}
        }
        let before = &code[..code.len() - rest.len()];
        last_name = if &rest[..length] == "write" && WRITE_TO_PATH.iter().any(|owner| before.ends_with(owner))
        {
            "writeFile"
        } else if is_name(first) {
            &rest[..length]
        } else if first == ' ' {
            last_name
        } else {
            ""
        };
        rest = &rest[length..];
    }
    closed.extend(open);
    (closed, names)
}

/// The string that `code` starts with, and its length with the quotes.
fn string_at(code: &str) -> (String, usize) {
    let quote = ["\"\"\"", "'''"].into_iter().find(|triple| code.starts_with(triple)).unwrap_or(&code[..1]);
    let body = &code[quote.len()..];
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if body[at..].starts_with(quote) {
            return (decode_escapes(&body[..at]), at + 2 * quote.len());
        } else if character == '\n' && matches!(quote, "'" | "\"") {
            return (String::new(), at + 1);
        }
    }
    (String::new(), code.len())
}

impl Interpreter<'_> {
    pub fn scan_foreign_code(&mut self, code: &Stream, is_file: bool) {
        // A file on disk is the project's own code, unless this call has written it.
        let code = match &code.file {
            Some(path) => self.written.get(path).cloned().filter(|written| written.file.is_none()),
            None => (!is_file || !code.value.taint.origins.is_empty()).then(|| code.clone()),
        };
        for choice in code.iter().flat_map(|code| &code.value.choices) {
            match choice {
                Arg::Unknown(word) if word.prefix.is_empty() && word.suffix.is_empty() => {
                    self.doubt(DoubtKind::HiddenCode, "it runs code that can't be read");
                }
                _ => {
                    let placement =
                        Placement { site: self.placement.site.max(Site::Script), ..self.placement };
                    self.under(placement, |this| this.follow_strings(&choice.to_string()));
                }
            }
        }
    }

    fn follow_strings(&mut self, code: &str) {
        let (groups, names) = scan(code);
        let is_open_for_writing = |group: &Group| {
            let is_mode = |mode: &String| {
                mode.starts_with('>')
                    || mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']) && !mode.contains('.')
            };
            matches!(group.callee, "open" | "openSync" | "fopen") && group.strings.iter().any(is_mode)
        };
        let uses = |list| names.iter().any(|name| has(list, name));
        let writes = uses(WRITERS) || groups.iter().any(is_open_for_writing);
        // A string that is kept in a variable may reach any call that has none of its own.
        let takes_variable = |list| {
            groups
                .iter()
                .any(|group| has(list, group.callee) && group.strings.iter().all(|text| text.len() <= 3))
        };
        let (runs_variable, opens_variable) =
            (takes_variable(RUNNERS), takes_variable(READERS) || takes_variable(WRITERS));
        let may_start_at_home = uses(HOME_NAMES) || code.contains("HOME");
        if uses(READERS) {
            for group in groups.iter().filter(|group| !has(TEXT_TAKERS, group.callee)) {
                self.follow_joined_paths(&group.strings, may_start_at_home);
            }
        }
        for group in groups.iter().filter(|group| !has(TEXT_TAKERS, group.purpose)) {
            let is_loose = group.purpose.is_empty();
            if has(RUNNERS, group.purpose) {
                self.follow_command(&group.strings, true);
            } else if (is_loose && runs_variable) || (group.callee == "`" && !code.contains("console.")) {
                self.conditionally(|this| this.follow_command(&group.strings, false));
            }

            let is_copy = group.purpose.starts_with("copy");
            let is_path = |text: &&String| text.len() < 1024 && !text.contains('\n');
            for (index, name) in group.strings.iter().enumerate().filter(|(_, text)| is_path(text)) {
                // Perl puts the mode in front of the name.
                let name =
                    if group.callee == "open" { name.trim_start_matches(['+', '<', '>', ' ']) } else { name };
                let path = match name.strip_prefix("~/") {
                    Some(rest) => Arg::Literal(self.around.home.join(rest).to_string_lossy().into()),
                    None if name == "~" => Arg::Literal(self.around.home.to_string_lossy().into()),
                    None => name.into(),
                };
                let run = self.placement.parent;
                let is_unlinked = group.callee == "Path"
                    && ["'", "\""].iter().any(|quote| code.contains(&format!("{name}{quote}).unlink(")));
                if index == 0
                    && (has(TREE_REMOVERS, group.purpose) || has(REMOVERS, group.purpose) || is_unlinked)
                {
                    let walk = has(TREE_REMOVERS, group.purpose).then(Walk::default);
                    // In a call within the call, the string is only a part of the path.
                    let is_whole =
                        group.callee == group.purpose || matches!(group.callee, "expanduser" | "Path");
                    let certainty = if is_whole { Certainty::Sure } else { Certainty::Possible };
                    self.touch(&path, PathUse::Delete, walk.as_ref(), certainty, run);
                    continue;
                }
                let empties = is_open_for_writing(group)
                    && group.strings.get(1).is_some_and(|mode| mode.starts_with('w'));
                if index == 0 && (empties || has(REPLACERS, group.callee)) {
                    self.write_to(&path, true, run);
                    continue;
                }
                let mut touch =
                    |access, certainty| self.touch(&path, access, None, certainty, self.placement.parent);
                if is_open_for_writing(group) || has(WRITERS, group.purpose) || (is_copy && index > 0) {
                    if index == 0 || is_copy || matches!(group.purpose, "move" | "rename" | "renameSync") {
                        touch(PathUse::Write, Certainty::Sure);
                    }
                } else if has(READERS, group.purpose) || (is_loose && opens_variable) {
                    touch(PathUse::Read, if is_loose { Certainty::Possible } else { Certainty::Sure });
                    if writes && (is_loose || group.purpose == "Path") {
                        touch(PathUse::Write, Certainty::Possible);
                    }
                }
            }
        }
    }

    /// Paths that are put together from several strings, or from the home folder and some, and that exist.
    fn follow_joined_paths(&mut self, strings: &[String], may_start_at_home: bool) {
        let home = format!("{}/", self.around.home.display());
        let pieces: Vec<&str> = strings
            .iter()
            .take(64)
            .filter_map(|text| text.rsplit('}').next())
            .filter(|text| text.len() < 256)
            .collect();
        for length in 1..=4 {
            let starts = [(length > 1).then_some(""), may_start_at_home.then_some(home.as_str())];
            for (start, window) in starts
                .into_iter()
                .flatten()
                .flat_map(|start| pieces.windows(length).map(move |window| (start, window)))
            {
                let path = Arg::Literal(format!("{start}{}", window.join("/")));
                if self
                    .content_of(&path)
                    .file
                    .is_some_and(|file| self.around.disk.kind(&file) == Some(crate::FileKind::File))
                {
                    self.touch(&path, PathUse::Read, None, Certainty::Possible, self.placement.parent);
                }
            }
        }
    }

    /// The strings of a call that starts a command: each may be a shell line, and together they may be its words.
    fn follow_command(&mut self, strings: &[String], is_sure: bool) {
        let is_line = |text: &&String| text.contains(' ') || strings.len() == 1;
        let is_list = strings.len() > 1 && !strings[0].contains(' ');
        for line in strings.iter().take(if is_sure { 1 } else { usize::MAX }).filter(is_line) {
            self.in_subshell(|this| this.eval(&line.as_str().into()));
        }
        if is_list {
            let items = strings.iter().map(|word| word.as_str().into()).collect();
            self.in_subshell(|this| this.program(List { items, ..List::default() }, &[]));
        }
    }
}
