//! What one piece of a task's shell text does by itself, and which other tasks it calls.

use std::path::{Path, PathBuf};

use sayso_engine::guard::{self, Analysis, Run, Site, Target};
use sayso_engine::paths::normalize;
use sayso_engine::{Session, host};
use sayso_policy::secrets::secret_file;
use sayso_programs::{Catalog, Class, CodeSource, Effect, Invocation, Language, PathUse};
use sayso_shell::Arg;
use sayso_tasks::Request;
use sayso_tasks::files::{Files, file_name};
use sayso_tasks::task::is_shell_script;

use crate::generalise::names;

/// What builds write and clear away. Only a path with one of these in it may be deleted unasked.
const OUTPUT_NAMES: &[&str] = &[
    "dist",
    "build",
    "out",
    "target",
    "coverage",
    "htmlcov",
    "tmp",
    "temp",
    "obj",
    "_build",
    "__pycache__",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".cache",
    ".coverage",
    ".nyc_output",
    ".pytest_cache",
    ".output",
];
/// In a script in another language, these show that it may do more than compute and write files.
const TELLING_CODE: &[&str] = &[
    "child_process",
    "execa",
    "zx",
    "shelljs",
    "subprocess",
    "spawn",
    "exec(",
    "system(",
    "popen",
    "fetch(",
    "http",
    "socket",
    "requests",
    "publish",
    "deploy",
    "upload",
    "release",
    "unlink",
    "rmtree",
    "rmsync",
    "rm(",
    "rimraf",
    "remove(",
    "delete",
    "drop",
    "sql",
    "database",
    "$`",
];
const COMPILERS: &[&str] = &["cargo", "go", "dotnet", "swift", "dart"];
/// Generated scripts that stand for the tool of that name.
const LAUNCHERS: &[&str] = &["gradlew", "mvnw"];

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub acts: Vec<(Act, String)>,
    pub calls: Vec<TaskLine>,
    /// It would come out the same in any folder of the project.
    pub is_portable: bool,
}

/// A command that calls a task.
#[derive(Debug)]
pub(crate) struct TaskLine {
    pub request: Request,
    /// What the command is if there is no such task, and then the program that it starts in the task's place.
    pub otherwise: Vec<(Act, String)>,
}

/// Of the kinds of deletion, the later is the graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Act {
    /// Copies, moves or makes files, and nothing else.
    WritesFiles,
    /// Deletes what a build makes.
    Cleans,
    /// Deletes other files, none of them known to lie outside the project and the temporary folders.
    DeletesInside,
    Does(Class),
    /// Runs a program of the project in another language, which shows no sign of more than building.
    OwnCode,
    Unread,
}

pub(crate) fn read(session: &Session, files: &Files, text: &str, folder: &Path) -> Body {
    let analysis = guard::analyze(&session.clone().in_folder(folder), text);
    let mut body = Body { is_portable: !text.contains(['/', '*']), ..Body::default() };
    let reader = Reader { files, analysis: &analysis };
    let mut last_call = None;
    for (index, run) in analysis.runs.iter().enumerate().filter(|(_, run)| !run.builtin) {
        let act = reader.act(index, run);
        body.is_portable &= matches!(act, Act::Does(Class::Reads | Class::Builds)) && run.site == Site::Call;
        // A runner's own folder options are read from its words, so it starts where it was called.
        let request = run.folder.as_deref().filter(|_| run.site != Site::Elsewhere).and_then(|folder| {
            Request::parse(
                &run.argv,
                run.invocation.directory.as_ref().map_or(Some(folder), |moved| start_of(folder, moved))?,
            )
        });
        match (request, last_call.filter(|&call| run.parent == Some(call)).and(body.calls.last_mut())) {
            (Some(request), _) => {
                last_call = request.may_be_other.then_some(index);
                body.calls.push(TaskLine { request, otherwise: vec![(act, run.text())] });
            }
            (None, Some(call)) => call.otherwise.push((act, run.text())),
            (None, None) => body.acts.push((act, run.text())),
        }
    }
    let hidden = analysis.doubts.iter();
    body.acts.extend(hidden.map(|doubt| (Act::Unread, doubt.part.clone())));
    for touch in analysis.accesses.iter().filter(|touch| touch.site != Site::Elsewhere) {
        let Target::Path { real, .. } = &touch.target else { continue };
        let in_home = real.starts_with(&session.places.home);
        let is_outside = !real.starts_with(&files.root) && (in_home || !is_scratch(real));
        let is_private = secret_file(file_name(real)).is_some() || (is_outside && in_home);
        let prints = |&run: &usize| {
            !analysis.runs[run].builtin
                && analysis.runs[run].invocation.class == Class::Reads
                && !analysis.runs[run].invocation.runs_more()
        };
        let what = match touch.access {
            PathUse::Write if is_outside || host::is_protected(real) => "a write to",
            PathUse::Read if is_private && touch.run.as_ref().is_some_and(prints) => "a read of",
            _ => continue,
        };
        body.acts.push((Act::Unread, format!("{what} {}", session.places.shorten(real))));
    }
    for (_, cause) in body.acts.iter_mut().filter(|(_, cause)| !cause.contains(char::is_alphabetic)) {
        text.clone_into(cause);
    }
    body.is_portable &= body.calls.is_empty();
    body
}

/// The folder from which `moved` leads to `folder`, where the text alone tells.
fn start_of<'f>(folder: &'f Path, moved: &Arg) -> Option<&'f Path> {
    let moved = Path::new(moved.literal()?);
    folder.ancestors().find(|start| normalize(start, moved) == folder)
}

fn is_scratch(path: &Path) -> bool {
    ["/dev", "/tmp", "/private/tmp", "/var/tmp"].iter().any(|folder| path.starts_with(folder))
}

/// The project's shell script that a command runs, and how many words name it.
pub(crate) fn shell_script(files: &Files, argv: &[Arg], folder: &Path) -> Option<(PathBuf, usize)> {
    let first = argv.first()?.literal()?;
    let is_shell = matches!(first, "sh" | "bash" | "zsh");
    let name =
        if is_shell { argv.get(1)?.literal()? } else { Some(first).filter(|name| name.contains('/'))? };
    let path = normalize(folder, Path::new(name));
    let is_own =
        path.starts_with(&files.root) && !LAUNCHERS.contains(&file_name(&path)) && !is_installed_tool(&path);
    let text = files.text_if_any(&path).filter(|_| is_own)?;
    (is_shell_script(&text) && (is_shell || text.starts_with("#!") || name.ends_with(".sh")))
        .then_some((path, 1 + usize::from(is_shell)))
}

fn is_installed_tool(path: &Path) -> bool {
    path.iter().any(|name| ["node_modules", "vendor", "venv", ".venv"].iter().any(|folder| name == *folder))
}

fn code(invocation: &Invocation) -> Option<(Language, &CodeSource)> {
    invocation.effects.iter().find_map(|effect| match effect {
        Effect::Code(code) => Some((code.language, &code.source)),
        _ => None,
    })
}

struct Reader<'a> {
    files: &'a Files<'a>,
    analysis: &'a Analysis,
}

impl Reader<'_> {
    fn act(&self, index: usize, run: &Run) -> Act {
        if self.only_names_script(index) {
            return Act::Does(Class::Reads);
        }
        // Where the guard has followed a script, its commands are among the runs.
        let mut inner = (index + 1..self.analysis.runs.len()).filter(|&next| !self.only_names_script(next));
        let is_followed = inner.next().is_some_and(|next| self.analysis.runs[next].parent == Some(index));
        if let Some((path, _)) = run.folder.as_ref().and_then(|at| shell_script(self.files, &run.argv, at)) {
            let is_comment = |line: &str| line.trim_start().starts_with('#') || line.trim().is_empty();
            let is_empty = || self.files.text_if_any(&path).is_some_and(|text| text.lines().all(is_comment));
            return if is_followed || is_empty() { Act::Does(Class::Reads) } else { Act::Unread };
        }
        let tool = self.by_name(run);
        let invocation = tool.as_ref().unwrap_or(&run.invocation);
        match (invocation.class, code(invocation)) {
            (_, Some((Language::Shell, CodeSource::File(_)))) if !is_followed => Act::Unread,
            _ if only_loads_secrets(invocation) => Act::Does(Class::Reads),
            (Class::Deletes, _) => self.deletion(index, invocation),
            (Class::Publishes, _) => Act::Does(Class::Publishes),
            (_, Some((language, CodeSource::File(file)))) if language != Language::Shell => {
                self.own_code(run, file)
            }
            (Class::Reads | Class::Builds | Class::Changes | Class::Unknown, _)
                if tool.is_none() && run.argv[0].prefix().contains('/') =>
            {
                self.own_code(run, &run.argv[0])
            }
            (Class::Unknown, _) => Act::Unread,

            (Class::Builds, _) if runs_own_program(invocation) => own_code(&run.text()),
            _ if invocation.prints_secrets
                || invocation.effects.iter().any(|effect| matches!(effect, Effect::Task { .. })) =>
            {
                Act::Unread
            }
            (Class::Changes, _) if invocation.remote => Act::Does(Class::Fetches),
            (Class::Changes, _) if invocation.only_files => Act::WritesFiles,
            (class, _) => Act::Does(class),
        }
    }

    /// The guard notes `bash x.sh` as a run of `./x.sh` too.
    fn only_names_script(&self, index: usize) -> bool {
        let parent = self.analysis.runs[index].parent.filter(|&parent| parent + 1 == index);
        parent.is_some_and(|parent| {
            matches!(
                code(&self.analysis.runs[parent].invocation),
                Some((Language::Shell, CodeSource::File(_)))
            )
        })
    }

    /// A tool that is named by a path is that tool, unless the path is among the project's own files.
    fn by_name(&self, run: &Run) -> Option<Invocation> {
        let spelled = run.argv[0].to_string();
        let (_, name) = spelled.rsplit_once('/').filter(|_| run.invocation.known)?;
        let path = normalize(run.folder.as_deref()?, Path::new(&spelled));
        let is_tool = LAUNCHERS.contains(&name)
            || is_installed_tool(&path)
            || !path.starts_with(&self.files.root)
            || run.argv[0].literal().is_none();
        is_tool.then(|| Catalog::builtin().describe(&[&[name.into()], &run.argv[1..]].concat()))
    }

    fn own_code(&self, run: &Run, file: &Arg) -> Act {
        let text = run.folder.as_ref().zip(file.literal()).and_then(|(folder, name)| {
            let path = normalize(folder, Path::new(name));
            self.files.text_if_any(&path).filter(|_| path.starts_with(&self.files.root))
        });
        text.map_or(Act::Unread, |text| own_code(&format!("{} {text}", run.text())))
    }

    fn deletion(&self, index: usize, invocation: &Invocation) -> Act {
        let of_target = |target: &Target| match target {
            Target::Path { real, .. } => match real.strip_prefix(&self.files.root) {
                Ok(inside) if is_output(inside) => Act::Cleans,
                Ok(_) => Act::DeletesInside,
                Err(_) if is_scratch(real) => Act::DeletesInside,
                Err(_) => Act::Does(Class::Deletes),
            },
            // What `mktemp` has made.
            Target::Unknown { word, .. } if word.prefix.starts_with("/tmp/tmp.") => Act::Cleans,
            Target::Unknown { .. } => Act::DeletesInside,
        };
        let touches = self
            .analysis
            .accesses
            .iter()
            .filter(|touch| touch.run == Some(index) && touch.access == PathUse::Delete);
        let is_build_tool =
            || Catalog::builtin().describe(&[invocation.program.as_str().into()]).class == Class::Builds;
        match touches.map(|touch| of_target(&touch.target)).max() {
            Some(Act::Cleans) if !invocation.only_files && is_build_tool() => Act::Does(Class::Builds),
            Some(act) if invocation.only_files => act,
            _ => Act::Does(Class::Deletes),
        }
    }
}

/// `cargo run` and `go run` build a program of the project and then start it, to do anything.
pub(crate) fn runs_own_program(invocation: &Invocation) -> bool {
    invocation.subcommands == ["run"] && COMPILERS.contains(&&*invocation.program)
}

/// `doppler run --` and the like hand secrets to a command, which is what counts. Those of production are no routine.
pub(crate) fn only_loads_secrets(invocation: &Invocation) -> bool {
    let mut values = invocation
        .options
        .iter()
        .filter_map(|option| option.value.as_ref())
        .chain(invocation.operands.first());
    invocation.class == Class::Fetches
        && invocation.prints_secrets
        && invocation.understood
        && invocation.effects.iter().any(|effect| matches!(effect, Effect::Runs(_)))
        && values.all(|word| word.literal().is_some_and(|word| !names::is_production(word)))
}

fn is_output(inside: &Path) -> bool {
    inside.iter().any(|name| OUTPUT_NAMES.iter().any(|output| name == *output))
        || inside
            .extension()
            .is_some_and(|ending| ["o", "a", "tsbuildinfo"].iter().any(|made| ending == *made))
}

fn own_code(text: &str) -> Act {
    let text = text.to_lowercase();
    if TELLING_CODE.iter().any(|word| text.contains(word)) { Act::Unread } else { Act::OwnCode }
}
