//! Shell code that arrives as text: in `eval`, after `sh -c`, through a pipe, or in a file.

use std::path::Path;

use sayso_shell::{Arg, Shape, parse};

use super::flow::Done;
use super::interpreter::{Interpreter, Placement, scalar};
use super::state::List;
use super::value::{Stream, Value, single};
use super::{DoubtKind, Site, names};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "ash"];
/// Generated launchers that download a build tool and clean up after themselves.
const LAUNCHERS: [&str; 3] = ["gradlew", "mvnw", "nvm.sh"];
/// What they print for `eval` only sets up their own environment.
const ENVIRONMENT_TOOLS: [&str; 14] = [
    "asdf",
    "brew",
    "conda",
    "direnv",
    "fnm",
    "jenv",
    "micromamba",
    "mise",
    "nodenv",
    "opam",
    "pyenv",
    "rbenv",
    "ssh-agent",
    "zoxide",
];

fn unknown_output() -> Done {
    Stream::from(Value::text()).into()
}

impl<'a> Interpreter<'a> {
    pub fn source_text(&mut self, text: &'a str) -> Done {
        match parse(text) {
            Ok(script) => {
                if self.placement.is_minimal_shell && self.placement.site == Site::Call {
                    self.follow_as_posix(text);
                }
                self.script(&script)
            }
            Err(error) if self.placement.site == Site::Call => {
                self.doubt(DoubtKind::Unreadable, format!("it does not parse: {error}"));
                unknown_output()
            }
            Err(_) => {
                // A shell runs a file up to its first error, and it may be another shell's.
                for script in text.lines().filter_map(|line| parse(line).ok()) {
                    let done = self.conditionally(|this| this.script(&script));
                    self.settle(done);
                }
                unknown_output()
            }
        }
    }

    /// `sh` may be bash, or a shell in which bash's own syntax means something else.
    fn follow_as_posix(&mut self, text: &str) {
        let plain = text.replace("&>", "& >").replace("[[", "[").replace("((", "( (").replace("$( (", "$((");
        if plain != text && parse(&plain).is_ok() {
            let placement = Placement { is_minimal_shell: false, ..self.placement };
            self.in_subshell(|this| this.under(placement, |this| this.eval(&Arg::Literal(plain))));
        }
    }

    /// Follows the code after `-C`, which `mapfile` and `compgen` run.
    pub fn follow_callback(&mut self, args: &[Arg]) {
        for pair in args.windows(2).filter(|pair| pair[0].literal() == Some("-C")) {
            self.in_subshell(|this| this.eval(&pair[1]));
        }
    }

    /// Follows code in the present shell.
    pub fn eval(&mut self, code: &Arg) -> Done {
        let text = match code {
            Arg::Literal(text) => text.clone(),
            Arg::Unknown(word) => {
                if word.shape == Shape::Text {
                    self.doubt(DoubtKind::HiddenCode, "it runs code that can't be read");
                }
                self.store("_hole", scalar(single(&Arg::unknown(word.shape, false)).into()));
                let text = format!("{}${{_hole}}{}", word.prefix, word.suffix);
                if word.shape == Shape::Text && parse(&text).is_err() {
                    return unknown_output();
                }
                text
            }
        };
        if !self.spend(text.len() / 64) {
            return unknown_output();
        }
        let text = self.texts.alloc(text);
        self.descend(|this| this.source_text(text))
    }

    /// Follows what `run` executes as shell code.
    pub fn run_shell_code(&mut self, run: usize, code: &Stream) -> Done {
        let origins = &code.value.taint.origins;
        self.found.runs[run].executes.extend(origins);
        if let Some(path) = &code.file {
            return self.follow_file(run, path);
        }
        let sets_up_environment = |&origin: &usize| {
            let run = &self.found.runs[origin];
            let prints_setup = |word: &Arg| {
                ["init", "env", "shellenv", "activate", "hook", "export", "shell", "-s"]
                    .iter()
                    .any(|verb| word.prefix().starts_with(verb))
            };
            ENVIRONMENT_TOOLS.contains(&run.invocation.program.as_str())
                && run.argv.get(1).is_none_or(prints_setup)
        };
        if code
            .value
            .choices
            .iter()
            .all(|choice| choice.prefix().is_empty() && choice.to_string().chars().count() == 1)
            && !origins.is_empty()
            && origins.iter().all(sets_up_environment)
        {
            return unknown_output();
        }
        self.either(&code.value.choices, Self::eval)
    }

    pub fn run_script_file(&mut self, run: usize, file: &Arg, args: &[Arg]) -> Done {
        self.record_by_name(run, file, args);
        let content = self.content_of(file);
        let is_in_pipe =
            content.file.is_none() && file.literal().is_some_and(|name| name.starts_with(['/', '-']));
        if content.file.is_some() || is_in_pipe {
            return self.run_shell_code(run, &content);
        }
        if file.literal().is_some() {
            self.doubt(DoubtKind::HiddenCode, "its script is not known");
        }
        // A path that is only partly known is still a file of the project or the user, such as `$VENV/bin/activate`.
        let targets = match file {
            Arg::Unknown(word) => self.listed_targets(word).map(|(targets, _)| targets).unwrap_or_default(),
            Arg::Literal(_) => Vec::new(),
        };
        for target in targets {
            if let super::Target::Path { real, .. } = target {
                self.in_subshell(|this| this.follow_file(run, &real));
            }
        }
        unknown_output()
    }

    /// Records `bash x.sh` as a run of `x.sh` too, since a rule may name the script.
    fn record_by_name(&mut self, run: usize, file: &Arg, args: &[Arg]) {
        let Some(name) = file.literal().filter(|name| !name.starts_with("/dev/")) else { return };
        let items =
            [&[Arg::Literal(if name.contains('/') { name.into() } else { format!("./{name}") })], args]
                .concat();
        let invocation = self.around.catalog.describe(&items);
        let placement = Placement {
            parent: Some(run),
            transparent: false,
            site: self.placement.site.max(Site::Script),
            ..self.placement
        };
        self.under(placement, |this| this.record(List { items, ..List::default() }, invocation, &[]));
    }

    /// Follows the command or script that a variable such as `GIT_EDITOR` or `BASH_ENV` makes other programs run.
    pub fn follow_setting(&mut self, name: &str, value: &Value) {
        if name == "PS4" {
            value
                .choices
                .iter()
                .filter(|text| text.literal().is_some())
                .for_each(|text| self.expand_again(text));
        }
        let names_script = matches!(name, "BASH_ENV" | "ENV");
        if !names_script && !names::holds_command(name) {
            return;
        }
        let placement = Placement { site: self.placement.site.max(Site::Script), ..Placement::default() };
        for text in value.choices.iter().filter_map(Arg::literal) {
            let code = match text.strip_prefix(['!', '|']) {
                _ if names_script => format!("source {}", super::spell(&[text.into()])),
                None if name.starts_with("GIT_CONFIG_VALUE_") => format!("git {text}\n{text}"),
                rest => rest.unwrap_or(text).into(),
            };
            self.in_subshell(|this| this.under(placement, |this| this.eval(&Arg::Literal(code))));
        }
    }

    /// Looks into a program that is named by its path, if that is a shell script.
    pub fn run_executable(&mut self, run: usize, program: &Arg, arguments: &List) {
        let Some(path) = self.content_of(program).file else { return };
        let is_written = self.written.contains_key(&path);
        if let Some(original) =
            self.written.get(&path).and_then(|copy| copy.file.as_ref()).filter(|original| **original != path)
        {
            // A copy of a program is that program.
            let items = [&[Arg::Literal(original.to_string_lossy().into())], &arguments.items[..]].concat();
            self.descend(|this| this.program(List { items, taint: arguments.taint.clone() }, &[]));
        }
        let is_installed =
            ["/usr", "/bin", "/sbin", "/opt", "/nix"].iter().any(|folder| path.starts_with(folder));
        let is_for_shell = |text: String| match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
            Some(line) => line.split([' ', '/', '\r']).any(|word| SHELLS.contains(&word)),
            None => !text.contains('\0'),
        };
        if is_written
            || (!is_installed && self.around.disk.read(&path, MAX_SCRIPT_BYTES).is_some_and(is_for_shell))
        {
            self.in_subshell(|this| {
                this.enter_new_shell(arguments.clone());
                this.under(Placement { parent: Some(run), transparent: false, ..this.placement }, |this| {
                    this.follow_file(run, &path)
                });
            });
        }
    }

    fn follow_file(&mut self, run: usize, path: &Path) -> Done {
        let is_launcher =
            path.file_name().is_some_and(|name| LAUNCHERS.iter().any(|launcher| name == *launcher));
        if self.placement.site == Site::Elsewhere || self.open_scripts.iter().any(|open| open == path) {
            return unknown_output();
        }
        self.open_scripts.push(path.into());
        let outer_exit = self.left_early.take();
        if let Some(written) = self.written.get(path).cloned() {
            let done = self.run_shell_code(run, &written);
            self.settle(done);
        }
        let text = self.around.disk.read(path, MAX_SCRIPT_BYTES);
        if text.is_none() && self.around.disk.kind(path) == Some(crate::FileKind::File) {
            self.doubt(DoubtKind::HiddenCode, "its script is over 1 MiB, or is not UTF-8");
        }
        if let Some(text) = text.filter(|_| !is_launcher) {
            let placement = Placement { site: self.placement.site.max(Site::Script), ..self.placement };
            let done = self.under(placement, |this| this.eval(&Arg::Literal(text)));
            self.settle(done);
        }
        std::mem::replace(&mut self.left_early, outer_exit).iter().for_each(|state| self.join(state));
        self.open_scripts.pop();
        unknown_output()
    }
}
