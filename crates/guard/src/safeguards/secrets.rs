//! `secrets`: credentials that would reach the conversation, or another machine.
//!
//! A source is a run whose output holds credentials. It is harmless as long as that output goes
//! into a program, a variable or a file.

use std::path::{Path, PathBuf};

use sayso_programs::{ActKind, Class, Effect, Output, PathUse, Walk};
use sayso_rules::secrets::{self, HOME_SECRETS, is_credential_name, secret_file};
use sayso_rules::{Access, Safeguard};
use sayso_shell::Arg;

use super::Danger;
use super::scene::{Finding, Scene, Shared, file_name, inline_code, is_among};
use crate::FileKind;
use crate::search::{Certainty, Run, Target, Touch};

const MAX_SOURCES: usize = 1_000;
const MAX_BYTES: u64 = 1 << 20;
/// What lies among the credentials in a home folder, and is none.
const PUBLIC: &str =
    "*.pub known_hosts* authorized_keys* allowed_signers pubring.* *.conf *.log active_config config_*";
const OF_THE_SYSTEM: &str = "/etc/shadow /etc/gshadow /etc/master.passwd /etc/ssh/ssh_host_*_key /etc/ssl/private/* /proc/*/environ \
    /run/secrets/* /var/run/secrets/*/token";
/// Keys in such folders are made up.
const FIXTURES: &str = "testdata fixtures __fixtures__ test-fixtures node_modules";
const PRINTERS: [&str; 5] = ["print", "console.log", "puts", "stdout.write", "echo"];
/// A variable's name follows these in other languages.
const LOOKUPS: [&str; 6] =
    ["os.environ[", "os.environ.get(", "os.getenv(", "process.env.", "process.env[", "ENV["];

#[derive(Clone)]
struct Origin {
    run: usize,
    what: String,
    file: Option<PathBuf>,
    /// It is one value, which a request may well need.
    is_variable: bool,
}

pub fn find(scene: &Scene) -> Vec<Finding> {
    let mut of_files: Vec<Origin> =
        scene.touches().filter_map(|touch| of_touch(scene, touch)).take(MAX_SOURCES).collect();
    let of_copies: Vec<Origin> =
        of_files.iter().flat_map(|source| readers_of_copies(scene, source)).collect();
    of_files.extend(of_copies);
    let of_runs = scene.runs().filter_map(|(index, run)| of_run(scene, index, run));
    let read_elsewhere = scene.uses_elsewhere().filter(|(_, _, access, _)| *access == PathUse::Read);
    of_files.extend(read_elsewhere.filter_map(|(index, name, ..)| of_name(scene, index, name)));
    of_files.into_iter().chain(of_runs).take(MAX_SOURCES).filter_map(|source| leak(scene, source)).collect()
}

pub fn of_reading_tool(shared: &Shared, name: &str) -> Vec<Finding> {
    let path = shared.context.locate(name).into_iter().find(|path| is_secret(shared, path));
    let finding =
        |path: PathBuf| shared.of_tool(&path, Access::Read, shows(credentials_in(shared, &path), false));
    path.map(finding).into_iter().collect()
}

fn shows(what: String, is_variable: bool) -> Danger {
    Danger::new(Safeguard::Secrets, "shows the conversation").to(what).instead(if is_variable {
        "Test that it is set with `test -n`, or pass it to the program that needs it"
    } else {
        "Let the program that needs them load them, or list only their names with `cut -d= -f1`"
    })
}

fn credentials_in(shared: &Shared, path: &Path) -> String {
    format!("the credentials in {}", shared.context.shorten(path))
}

/// Narrower than the guard's own test, which may err on the safe side because it only withholds an allow.
fn is_secret(shared: &Shared, path: &Path) -> bool {
    let (context, name) = (shared.context, file_name(path));
    if !context.holds_secrets(path) {
        return is_among(OF_THE_SYSTEM, &path.to_string_lossy());
    }
    let has_none = |text: String| secret_file(&name).is_some_and(|kind| !kind.is_confirmed_by(|| Some(text)));
    let inside = path.strip_prefix(context.project).unwrap_or(path);
    // What is committed is a fixture or encrypted, except that people do commit `.env`.
    let is_committed =
        || name != ".env" && shared.repository(path).is_some_and(|git| git.tracks(path) == Ok(true));
    !(is_among(PUBLIC, &name)
        || path.ends_with(".ssh/config")
        || path.ends_with(".aws/config")
        || shared.is_scratch(path)
        || inside.iter().any(|part| is_among(FIXTURES, &part.to_string_lossy()))
        || context.disk.read(path, MAX_BYTES).is_some_and(has_none)
        || is_committed())
}

fn of_touch(scene: &Scene, touch: &Touch) -> Option<Origin> {
    let index = touch.run.filter(|_| touch.access == PathUse::Read)?;
    let (run, shared) = (scene.run(index), scene.shared);
    let is_meant = match touch.certainty {
        Certainty::Sure => true,
        Certainty::Guessed => scene.does(index, ActKind::Sends),
        Certainty::Possible | Certainty::IfTracked => false,
    };
    let (written, real) = match &touch.target {
        _ if !is_meant => return None,
        Target::Path { written, real } => (written, real),
        Target::Unknown { word, .. } => return of_name(scene, index, &Arg::Unknown(Box::new(word.clone()))),
    };
    let is_beyond_git = |path: &Path| {
        touch.walk.as_ref().is_some_and(|walk| walk.tracked_only)
            && shared.repository(path).is_none_or(|git| git.tracks(path) == Ok(false))
    };
    let named =
        [written, real].into_iter().find(|path| is_secret(shared, path) && !is_beyond_git(path)).cloned();
    let path = named.or_else(|| swept_up(scene, index, real, touch.walk.as_deref()?))?;
    let source = Origin {
        run: index,
        what: credentials_in(shared, &path),
        file: Some(path.clone()),
        is_variable: false,
    };
    may_find_credentials(scene, run, &path).then_some(source)
}

/// The later runs that read a copy or an archive which the source has made.
fn readers_of_copies(scene: &Scene, source: &Origin) -> Vec<Origin> {
    let is_copy = |copy: &&Touch| copy.run == Some(source.run) && copy.access == PathUse::Write;
    let copies: Vec<&Touch> =
        scene.touches().filter(|_| scene.does(source.run, ActKind::Copies)).filter(is_copy).collect();
    let reads_one = |touch: &&Touch| {
        touch.access == PathUse::Read && copies.iter().any(|copy| copy.target == touch.target)
    };
    let readers =
        scene.touches().filter(reads_one).filter_map(|touch| touch.run.filter(|&run| run > source.run));
    readers.map(|run| Origin { run, ..source.clone() }).collect()
}

/// For a file that can't be looked at.
fn of_name(scene: &Scene, run: usize, name: &Arg) -> Option<Origin> {
    let text = name.to_string();
    let is_secret = secret_file(text.rsplit('/').next()?).is_some_and(|kind| kind.markers.is_empty())
        || is_among(OF_THE_SYSTEM, &text)
        || HOME_SECRETS.iter().any(|pattern| text.ends_with(&pattern[1..]))
        || text.ends_with("/.aws/credentials");
    let what = format!("the credentials in {text}");
    (is_secret && !scene.shared.is_scratch(Path::new(name.prefix()))).then_some(Origin {
        run,
        what,
        file: None,
        is_variable: false,
    })
}

/// The `.env` of a folder that is read whole. Looking deeper would slow every search.
fn swept_up(scene: &Scene, index: usize, folder: &Path, walk: &Walk) -> Option<PathBuf> {
    let takes_all =
        !walk.skips_hidden && !walk.skips_ignored && !walk.tracked_only && walk.include.is_empty();
    let leaves_it_out =
        walk.exclude.iter().chain(&walk.exclude_files).any(|glob| sayso_rules::name_matches(glob, ".env"));
    let file = folder.join(".env");
    let is_seen_to_match =
        || scene.run(index).invocation.class != Class::Reads || patterns(scene.run(index)).is_some();
    (takes_all
        && !leaves_it_out
        && is_seen_to_match()
        && scene.context.disk.kind(&file) == Some(FileKind::File)
        && !scene.shared.is_scratch(&file))
    .then_some(file)
}

/// The plain words that a search looks for, if it prints only the lines that have one.
fn patterns(run: &Run) -> Option<Vec<String>> {
    let search = &run.invocation;
    let widens = ["--invert-match", "--after-context", "--before-context", "--context", "--file"];
    if !["grep", "rg"].contains(&search.program.as_str()) || widens.iter().any(|option| search.has(option)) {
        return None;
    }
    let given: Vec<&Arg> = search.values("--regexp").collect();
    let given = if given.is_empty() { vec![search.operands.first()?] } else { given };
    let texts: Vec<&str> = given.into_iter().map(Arg::literal).collect::<Option<_>>()?;
    let words = texts
        .iter()
        .flat_map(|text| text.split('|'))
        .map(|word| word.trim_matches(['^', '$', '\\', '(', ')']));
    let is_plain =
        |word: &str| !word.is_empty() && !word.contains(['.', '*', '[', '\\', '?', '+', '(', ')', '{']);
    words.map(|word| is_plain(word).then(|| word.to_lowercase())).collect()
}

/// `grep PORT .env` shows none.
fn may_find_credentials(scene: &Scene, run: &Run, file: &Path) -> bool {
    let Some(words) = patterns(run).filter(|_| file_name(file).contains("env")) else { return true };
    let Some(text) = scene.context.disk.read(file, MAX_BYTES) else {
        return words.iter().any(|word| is_among("*key* *token* *secret* *pass* *url*", word));
    };
    let is_credential = |line: &str| {
        let name = line.split('=').next().unwrap_or_default().trim_start_matches("export ").trim();
        is_credential_name(name) || secrets::contains(line)
    };
    text.lines()
        .any(|line| words.iter().any(|word| line.to_lowercase().contains(word)) && is_credential(line))
}

fn of_run(scene: &Scene, index: usize, run: &Run) -> Option<Origin> {
    let source = |what: String, is_variable| Some(Origin { run: index, what, file: None, is_variable });
    if scene.does(index, ActKind::Environment) {
        return source("every variable, with any credentials among them".into(), false)
            .filter(|_| !scene.is_in_throwaway(index));
    }
    if let Some(act) = scene.act(index, ActKind::Secret) {
        return source(act.does.into(), false);
    }
    if let Some(path) = run.input_file.as_ref().filter(|path| is_secret(scene.shared, path)) {
        let source =
            Origin { file: Some(path.clone()), ..source(credentials_in(scene.shared, path), false)? };
        return may_find_credentials(scene, run, path).then_some(source);
    }
    let name = run.credential.as_deref().or_else(|| variable_printed_by(run))?;
    source(format!("the value of {name}"), true)
}

/// The credential that a command is asked for by name.
fn variable_printed_by(run: &Run) -> Option<&str> {
    let (program, operands) = (run.invocation.program.as_str(), &run.invocation.operands);
    if program == "printenv" || matches!(program, "declare" | "typeset") && run.invocation.has("-p") {
        return operands.iter().filter_map(Arg::literal).find(|name| is_credential_name(name));
    }
    inline_code(run).filter_map(Arg::literal).find_map(|code| {
        let printed = PRINTERS.iter().flat_map(|printer| code.split(printer).skip(1));
        let looked_up = printed.filter_map(|rest| {
            LOOKUPS.iter().find_map(|lookup| rest.trim_start_matches(['(', ' ']).strip_prefix(lookup))
        });
        let names = looked_up.filter_map(|rest| {
            let (name, after) = rest.trim_start_matches(['\'', '"']).split_at_checked(
                rest.trim_start_matches(['\'', '"']).find(|c: char| !c.is_alphanumeric() && c != '_')?,
            )?;
            // Anything else, such as a comparison or a slice, prints less than the value.
            let rest = after.trim_start_matches(['\'', '"', ']', ')']);
            (rest.is_empty() || rest.starts_with([';', '\n', ','])).then_some(name)
        });
        names.into_iter().find(|name| is_credential_name(name))
    })
}

/// Whether what goes into the run comes out again.
fn passes_on(scene: &Scene, index: usize) -> bool {
    let run = scene.run(index);
    let invocation = &run.invocation;
    if run.builtin {
        return matches!(invocation.program.as_str(), "echo" | "printf")
            || crate::search::passes_input_on(&invocation.program);
    }
    let prints = |code: &Arg| {
        PRINTERS.iter().any(|name| code.prefix().contains(name)) && !code.prefix().contains("dotenv")
    };
    let writes_files =
        invocation.effects.iter().any(|effect| matches!(effect, Effect::Path { access: PathUse::Write, .. }));
    let only_reads = invocation.class == Class::Reads
        || invocation.known && !invocation.understood && invocation.class == Class::Unknown;
    !scene.does(index, ActKind::Conceals)
        && (only_reads && invocation.output != Output::Number && !invocation.runs_more()
            || scene.does(index, ActKind::Shows)
            || scene.does(index, ActKind::Copies) && !run.is_shown && !writes_files
            || inline_code(run).any(prints))
}

fn leak(scene: &Scene, source: Origin) -> Option<Finding> {
    let first = scene.run(source.run);
    let is_producer = scene.does(source.run, ActKind::Secret)
        || scene.does(source.run, ActKind::Environment)
        || first.credential.is_none() && source.is_variable;
    let emits = is_producer || passes_on(scene, source.run);
    // The runs that get the credentials, through nothing that keeps them to itself.
    let keeps = |&middle: &usize| {
        let between = scene.run(middle);
        between.fed_by.contains(&source.run)
            && (!passes_on(scene, middle) || picks_harmless_variables(scene, &source, between))
    };
    let later = scene
        .runs()
        .filter(|(_, run)| emits && run.fed_by.contains(&source.run) && !run.fed_by.iter().any(keeps));
    let reached: Vec<usize> = [source.run].into_iter().chain(later.map(|(index, _)| index)).collect();

    let is_sent = |&index: &usize| {
        let is_own_file = index == source.run && !source.is_variable && !is_producer;
        scene.does(index, ActKind::Sends) && (is_own_file || is_sent_as_data(scene.run(index), &source))
    };
    let is_shown = |&index: &usize| {
        scene.run(index).is_shown && if index == source.run { emits } else { !keeps(&index) }
    };
    if reached.iter().any(is_sent) {
        return Some(
            scene.at(source.run, Danger::new(Safeguard::Secrets, "sends another machine").to(source.what)),
        );
    }
    let finding =
        reached.iter().any(is_shown).then(|| scene.at(source.run, shows(source.what, source.is_variable)))?;
    Some(Finding { file: source.file.map(|path| (Access::Read, path)), ..finding })
}

/// `env | grep PATH` shows none.
fn picks_harmless_variables(scene: &Scene, source: &Origin, filter: &Run) -> bool {
    let is_public =
        |word: &String| crate::search::is_public_name(word.trim_end_matches('=').to_uppercase().as_str());
    match &source.file {
        Some(file) => !may_find_credentials(scene, filter, file),
        None => patterns(filter).is_some_and(|words| words.iter().all(is_public)),
    }
}

/// A credential in a header is being used for what it is meant for.
fn is_sent_as_data(run: &Run, source: &Origin) -> bool {
    let is_unknown = |value: &Arg| value.literal().is_none();
    let options =
        || run.invocation.options.iter().filter(|option| option.value.as_ref().is_some_and(is_unknown));
    let signs_in = options()
        .any(|option| is_among("--header --user --auth --oauth2-bearer --password --cookie", &option.name));
    let is_body = options().any(|option| is_among("--data* --form* --post-data --body*", &option.name));
    !signs_in && (!source.is_variable || is_body || !run.input.is_empty() && run.credential.is_none())
}
