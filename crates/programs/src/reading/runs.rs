//! Roles that name commands, code and tasks.

use sayso_shell::Arg;

use super::Reading;
use crate::schema::{Kind, Modifier, Role};
use crate::{Class, Code, CodeSource, Effect, Language, Launch, PathUse, generic, words};

impl Reading<'_> {
    pub(super) fn apply_run(&mut self, role: Role, args: &[Arg], is_operand: bool) {
        let Some(first) = args.first() else { return };
        let elsewhere = role.has(Modifier::Elsewhere);
        let inline = || CodeSource::Inline(first.clone());
        let file = || match first.literal() {
            Some("-" | "/dev/stdin" | "/dev/fd/0") => CodeSource::Stdin,
            _ => CodeSource::File(first.clone()),
        };
        let (language, source) = match role.kind {
            Kind::Shell => (Language::Shell, inline()),
            Kind::Words => (Language::Shell, CodeSource::Inline(words::join(args))),
            Kind::Python => (Language::Python, inline()),
            Kind::JavaScript => (Language::JavaScript, inline()),
            Kind::Code => (Language::Other, inline()),
            Kind::ShellFile => (Language::Shell, file()),
            Kind::PythonFile => (Language::Python, file()),
            Kind::JavaScriptFile => (Language::JavaScript, file()),
            Kind::CodeFile => (Language::Other, file()),
            _ => return self.apply_command(role, args, is_operand),
        };
        self.code(Code { language, source, args: Vec::new(), elsewhere });
    }

    fn apply_command(&mut self, role: Role, args: &[Arg], is_operand: bool) {
        let mut argv = args.to_vec();
        match role.kind {
            Kind::Cwd => self.run_directory = argv.pop(),
            Kind::Task => {
                self.out.effects.push(Effect::Task { runner: self.out.program.clone(), name: argv.remove(0) })
            }
            Kind::Args => self.pass_on(args),
            Kind::Env => match words::split_once(&args[0], '=') {
                Some((name, value)) => self.environment.push((name.to_owned(), value)),
                None => self.out.understood &= args[0].literal().is_some(),
            },
            kind => {
                if kind == Kind::Package
                    && let Some(name) = args[0].literal()
                {
                    argv[0] = package_program(name).into();
                }
                if kind == Kind::Program && !is_operand && !self.transparent {
                    self.raise(Class::RunsAnything);
                }
                self.run(Launch { argv, elsewhere: role.has(Modifier::Elsewhere), ..Launch::default() });
            }
        }
    }

    /// Records a command. Its environment and transparency are filled in at the end.
    pub fn run(&mut self, run: Launch) {
        self.out.effects.push(Effect::Runs(run));
    }

    /// Records code. Only a transparent shell's inline code leaves the class as it is.
    pub fn code(&mut self, code: Code) {
        let is_plain_shell = code.language == Language::Shell && matches!(code.source, CodeSource::Inline(_));
        if !(self.transparent && is_plain_shell) {
            self.raise(Class::RunsAnything);
        }
        if let CodeSource::File(path) = &code.source
            && !code.elsewhere
        {
            self.touch(path.clone(), PathUse::Read, false);
        }
        self.out.effects.push(Effect::Code(code));
    }

    pub fn shell_code(&mut self, source: Arg) {
        self.code(Code {
            language: Language::Shell,
            source: CodeSource::Inline(source),
            args: Vec::new(),
            elsewhere: false,
        });
    }

    /// Hands words to the last program or code. Only a shell's or a program's use of them can be followed.
    fn pass_on(&mut self, args: &[Arg]) {
        let followed = self.out.effects.iter_mut().rev().find_map(|effect| match effect {
            Effect::Runs(run) => Some((&mut run.argv, true)),
            Effect::Code(code) => Some((&mut code.args, code.language == Language::Shell || code.elsewhere)),
            _ => None,
        });
        let followed = followed.is_some_and(|(list, followed)| {
            list.extend_from_slice(args);
            followed
        });
        if !followed {
            self.out.effects.extend(args.iter().flat_map(generic::maybe_paths));
        }
    }

    pub(super) fn settle_runs(&mut self) {
        let transparent = self.transparent && self.out.understood && self.out.class == Class::Reads;
        let mut runs = false;
        for effect in &mut self.out.effects {
            if let Effect::Runs(run) = effect {
                runs = true;
                run.transparent = transparent && !run.elsewhere;
                run.environment.extend(self.environment.iter().cloned());
                run.directory = run.directory.take().or_else(|| self.run_directory.clone());
            }
        }
        if runs && !self.transparent {
            self.raise(if self.out.class == Class::Builds { Class::Builds } else { Class::Changes });
        }
        self.out.only_files &= !self.out.runs_more();
    }
}

/// The program that a runner starts for `@scope/name@1.2`, `name==1.2` or `name[extra]`.
fn package_program(package: &str) -> &str {
    if package.starts_with(['.', '/']) {
        return package;
    }
    let name =
        package.strip_prefix('@').and_then(|scoped| scoped.split_once('/')).map_or(package, |(_, name)| name);
    name.split(['@', '=', '<', '>', '[']).next().filter(|name| !name.is_empty()).unwrap_or(package)
}
