//! How PowerShell or cmd comes by its code: from the tool, its command line, a pipe or a file.

use std::path::Path;
use std::rc::Rc;

use sayso_powershell::{CodeOrigin, Given, Launch, Node, ParseError, cmd, decode_command};
use sayso_shell::{Arg, Shape};

use super::objects::Objects;
use crate::search::interpreter::{Interpreter, Placement};
use crate::search::output::join_words;
use crate::search::value::{Stream, Taint, Value, concatenate};
use crate::search::{DoubtKind, Site};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    PowerShell,
    Cmd,
}

impl Dialect {
    pub(super) fn of_script(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1 {
            "ps1" | "psm1" => Some(Self::PowerShell),
            "bat" | "cmd" => Some(Self::Cmd),
            _ => None,
        }
    }

    fn parse(self, text: &str) -> Result<Node, ParseError> {
        if self == Self::Cmd { cmd::parse(text) } else { sayso_powershell::parse(text) }
    }
}

/// What `cmd /c` runs, as one line.
fn line_for_cmd(words: &[Arg]) -> Option<Arg> {
    // Git Bash needs `//c`.
    let after_switch = |word: &Arg| {
        let rest = word
            .prefix()
            .strip_prefix('/')?
            .trim_start_matches('/')
            .strip_prefix(['c', 'C', 'k', 'K', 'r', 'R'])?;
        Some(word.after(word.prefix().len() - rest.len()))
    };
    let (at, first) = words.iter().enumerate().find_map(|(at, word)| Some((at, after_switch(word)?)))?;
    let words = [first]
        .into_iter()
        .filter(|first| first.literal() != Some(""))
        .chain(words[at + 1..].iter().cloned());
    let quoted = |(index, word): (usize, Arg)| {
        let is_one_word = index > 0 || word.literal().is_some_and(|it| it.to_lowercase().ends_with(".exe"));
        let needs_quotes = word.literal().is_some_and(|it| it.is_empty() || it.contains(' '));
        if is_one_word && needs_quotes {
            [&word, &"\"".into()].into_iter().fold("\"".into(), concatenate)
        } else {
            word
        }
    };
    Some(join_words(&words.enumerate().map(quoted).collect::<Vec<_>>()))
}

impl Interpreter<'_> {
    /// Follows the code of the PowerShell tool.
    pub fn powershell_text(&mut self, code: &str) {
        self.in_new_process(Dialect::PowerShell, |this| this.follow_text(Dialect::PowerShell, code));
    }

    /// Follows the run if it starts PowerShell or cmd, and returns what that prints.
    pub fn follow_windows_shell(&mut self, run: usize, program: &str, taint: &Taint) -> Option<Stream> {
        let dialect = match program {
            "pwsh" | "powershell" => Dialect::PowerShell,
            "cmd" => Dialect::Cmd,
            _ => return None,
        };
        let words = self.found.runs[run].argv[1..].to_vec();
        let inline = |text: Arg| Stream::from(Value::from(text).tainted(taint));
        let follow = |this: &mut Self| {
            if dialect == Dialect::Cmd {
                let code = line_for_cmd(&words).map_or_else(|| this.typed_code(), inline);
                return this.follow_code(dialect, &code);
            }
            let launch =
                Launch::read(&words.iter().map(Arg::prefix).collect::<Vec<_>>(), program == "powershell");
            if let Some(folder) = launch.folder.and_then(|at| words.get(at)) {
                let folder = this.paths_in(&folder.clone().into(), false);
                this.run_posix(&Objects::from("cd").then(folder));
            }
            let code = match launch.source {
                CodeOrigin::Words(at) => inline(join_words(&words[at..])),
                CodeOrigin::Encoded(at) => {
                    match words.get(at).and_then(Arg::literal).and_then(decode_command) {
                        Some(code) => inline(Arg::Literal(code)),
                        None => inline(Arg::unknown(Shape::Text, false)),
                    }
                }
                CodeOrigin::File(at) if let Some(file) = words.get(at) => {
                    let given = |word: &Arg| match word.literal().and_then(|word| word.strip_prefix('-')) {
                        Some(name) => Given::Parameter(name.into(), None),
                        None => Given::Value(word.clone().into()),
                    };
                    return this.follow_script(
                        dialect,
                        file,
                        &words[at + 1..].iter().map(given).collect::<Vec<_>>(),
                    );
                }
                CodeOrigin::Input => this.typed_code(),
                CodeOrigin::File(_) | CodeOrigin::Nothing => Stream::default(),
            };
            this.follow_code(dialect, &code)
        };
        let placement = Placement { parent: Some(run), transparent: false, ..self.placement };
        let output = self.under(placement, |this| this.in_new_process(dialect, follow));
        Some(Value::text().tainted(&output.taint).into())
    }

    /// What a shell that is given no code reads from its input.
    fn typed_code(&self) -> Stream {
        if self.around.types_unseen && self.input.is_silent() {
            Value::text().into()
        } else {
            self.input.clone()
        }
    }

    fn in_new_process(&mut self, dialect: Dialect, follow: impl FnOnce(&mut Self) -> Objects) -> Objects {
        let (outer, part, first_run) =
            (std::mem::take(&mut self.powershell), self.part.clone(), self.found.runs.len());
        let output = self.descend(follow);
        while let Some(block) = self.powershell.uncalled.pop() {
            self.set_object("args", Objects::unknown());
            self.perhaps(|this| this.call_block(&block, &[]));
        }
        if dialect == Dialect::PowerShell {
            self.found.in_powershell.push(first_run..self.found.runs.len());
        }
        (self.powershell, self.part) = (outer, part);
        output
    }

    /// Follows code that arrives as text, in the present process.
    pub(super) fn follow_code(&mut self, dialect: Dialect, code: &Stream) -> Objects {
        if let Some(run) = self.placement.parent {
            self.found.runs[run].executes.extend(&code.value.taint.origins);
        }
        if let Some(path) = &code.file {
            return self.follow_file_of(dialect, path, &[]);
        }
        let mut output = Objects::default();
        for choice in &code.value.choices {
            let text = match choice {
                Arg::Literal(text) => text.clone(),
                Arg::Unknown(word) => {
                    if word.shape == Shape::Text {
                        self.hides_code("it runs code that can't be read");
                    }
                    self.powershell
                        .variables
                        .insert("env:_hole".into(), Arg::unknown(word.shape, false).into());
                    let hole = if dialect == Dialect::Cmd { "%_hole%" } else { "${env:_hole}" };
                    let text = format!("{}{hole}{}", word.prefix, word.suffix);
                    if word.shape == Shape::Text && dialect.parse(&text).is_err() {
                        continue;
                    }
                    text
                }
            };
            output = output.then(self.with_input(Stream::default(), |this| this.follow_text(dialect, &text)));
        }
        output
    }

    fn follow_text(&mut self, dialect: Dialect, text: &str) -> Objects {
        self.follow_with_arguments(dialect, text, None)
    }

    fn follow_with_arguments(
        &mut self,
        dialect: Dialect,
        text: &str,
        arguments: Option<&[Given<Objects>]>,
    ) -> Objects {
        if !self.spend(text.len() / 64) {
            return Objects::unknown();
        }
        match (dialect.parse(text), arguments) {
            (Ok(script), Some(arguments)) => self.call_block(&Rc::new(script), arguments),
            (Ok(script), None) => self.objects_of(&script),
            (Err(error), _) if self.placement.site == Site::Call => {
                self.doubt(DoubtKind::Unreadable, format!("it does not parse: {error}"));
                Objects::unknown()
            }
            (Err(_), _) => {
                for line in text.lines().filter_map(|line| dialect.parse(line).ok()) {
                    self.perhaps(|this| this.objects_of(&line));
                }
                Objects::unknown()
            }
        }
    }

    pub(super) fn follow_script(
        &mut self,
        dialect: Dialect,
        file: &Arg,
        arguments: &[Given<Objects>],
    ) -> Objects {
        let content = self.as_path(file).map(|path| self.content_of(&path)).unwrap_or_default();
        match &content.file {
            Some(path) => self.follow_file_of(dialect, path, arguments),
            // Such as `$root\build.ps1`, which is still the project's or the user's own.
            None if file.to_string().contains('.') => Objects::unknown(),
            None => self.follow_code(dialect, &content),
        }
    }

    fn follow_file_of(&mut self, dialect: Dialect, path: &Path, arguments: &[Given<Objects>]) -> Objects {
        if self.placement.site == Site::Elsewhere || self.open_scripts.iter().any(|open| open == path) {
            return Objects::unknown();
        }
        self.open_scripts.push(path.into());
        // What the call itself wrote is not the project's own code.
        if let Some(written) = self.written.get(path).cloned() {
            self.descend(|this| this.follow_code(dialect, &written));
        }
        if let Some(text) = self.around.disk.read(path, MAX_SCRIPT_BYTES) {
            let placement = Placement { site: self.placement.site.max(Site::Script), ..self.placement };
            let before = self.state.clone();
            let uncalled = std::mem::take(&mut self.powershell.uncalled);
            self.under(placement, |this| this.follow_with_arguments(dialect, &text, Some(arguments)));
            self.powershell.uncalled = uncalled;
            self.join(&before);
        }
        self.open_scripts.pop();
        Objects::unknown()
    }
}
