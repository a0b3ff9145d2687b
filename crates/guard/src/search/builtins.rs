//! The shell's own commands, as far as they steer what runs later.

use std::path::Path;
use std::rc::Rc;

use sayso_programs::PathUse;
use sayso_shell::{Arg, Shape};

use super::flow::Done;
use super::interpreter::{Interpreter, Placement, scalar};
use super::simple::Environment;
use super::state::{Folder, List};
use super::value::{Stream, Taint, Value, is_number, shape};
use super::{Certainty, DoubtKind, Site, declarations, output};
use crate::{FileKind, paths};

#[derive(Clone, Copy)]
pub struct BuiltinUse<'c> {
    pub name: &'c str,
    pub args: &'c [Arg],
    pub taint: &'c Taint,
    pub environment: &'c Environment,
    /// Of its run.
    pub index: usize,
}

pub type Builtin = for<'a> fn(&mut Interpreter<'a>, BuiltinUse) -> Done;

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        ":" | "true" | "false" => |_, _| Done::default(),
        "echo" => |this, call| this.printed_by(call.index, output::echo(call.args).into()).into(),
        "printf" => printf,
        "test" | "[" => |this, call| {
            this.test(call.args);
            Done::default()
        },
        "cd" | "chdir" | "pushd" | "popd" => change_folder,
        "command" | "builtin" | "exec" | "noglob" | "nocorrect" | "-" | "repeat" => precommand,
        "eval" | "source" | "." | "trap" => run_code,
        "exit" | "return" | "break" | "continue" | "shift" | "wait" => jump,
        "set" | "shopt" | "setopt" | "unsetopt" => set,
        "alias" | "compgen" | "hash" | "enable" | "disable" | "unalias" | "unfunction" | "autoload"
        | "emulate" => rename,
        "read" | "mapfile" | "readarray" | "getopts" => declarations::read,
        "unset" | "let" => declarations::change,
        _ if declarations::declares(name) => declarations::declare,
        _ => return None,
    })
}

impl BuiltinUse<'_> {
    /// The leading options, and the words after them.
    pub fn split_options(&self) -> (&[Arg], &[Arg]) {
        let is_option = |arg: &&Arg| {
            arg.literal().is_some_and(|word| word.starts_with('-') && word.len() > 1 && word != "--")
        };
        let (options, rest) = self.args.split_at(self.args.iter().take_while(is_option).count());
        (options, rest.strip_prefix(&["--".into()]).unwrap_or(rest))
    }

    fn list(&self, items: &[Arg]) -> List {
        List { items: items.to_vec(), taint: self.taint.clone() }
    }

    fn as_parent(&self, this: &Interpreter) -> Placement {
        Placement { parent: Some(self.index), transparent: true, ..this.placement }
    }
}

fn printf(this: &mut Interpreter, call: BuiltinUse) -> Done {
    let (name, words) = match call.args {
        [option, name, words @ ..] if option.literal() == Some("-v") => (Some(name.clone()), words),
        [option, words @ ..] if option.prefix().starts_with("-v") => (Some(option.after(2)), words),
        words => (None, words.strip_prefix(&["--".into()]).unwrap_or(words)),
    };
    let value = match words {
        [Arg::Literal(format), args @ ..] => output::printf(format, args),
        _ => Value::text(),
    };
    let printed = this.printed_by(call.index, value.into());
    let Some(name) = name else { return printed.into() };
    if let Some(name) = this.variable_name(&name) {
        this.assign(name, printed.value);
    }
    Done::default()
}

fn change_folder(this: &mut Interpreter, call: BuiltinUse) -> Done {
    let (options, operands) = call.split_options();
    let here = this.state.folder().cloned();
    let previous = this.variable(if call.name == "popd" { "DIRSTACK" } else { "OLDPWD" }).value;
    let target = match operands {
        [] if call.name == "cd" => this.variable("HOME").value,
        [] if call.name == "popd" => previous,
        [Arg::Literal(dash)] if dash == "-" => previous,
        [Arg::Literal(number)] if number.starts_with('+') => Value::text(),
        [folder] if call.name != "popd" => folder.clone().into(),
        _ => Value::text(),
    };
    let is_physical = options.iter().any(|option| option.prefix().contains('P'));
    let before = this.state.clone();
    let mut is_sure = !this.disk_may_differ && matches!(call.name, "cd" | "pushd");
    let mut folders = Vec::new();
    for name in &target.choices {
        this.touch(name, PathUse::Names, None, Certainty::Sure, Some(call.index));
        let folder = name.literal().and_then(|name| this.folder_at(name, is_physical));
        is_sure &= folder
            .as_ref()
            .is_some_and(|folder| this.around.disk.kind(&folder.real) == Some(FileKind::Directory));
        // The shell does not get past a `..` that follows something other than a folder.
        is_sure &= !name.prefix().trim_start_matches(['.', '/']).contains("..");
        if let Some(folder) = &folder {
            // Where `..` follows a link, the text and the disk lead to different folders.
            let name = Arg::Literal(folder.real.to_string_lossy().into());
            this.touch(&name, PathUse::Names, None, Certainty::Sure, Some(call.index));
        }
        folders.push(folder);
    }
    this.state.folders = folders.into();
    let left = here.map_or_else(Value::text, |folder| Value::literal(folder.logical.to_string_lossy()));
    this.store("OLDPWD", scalar(left.clone()));
    match call.name {
        "pushd" => this.store("DIRSTACK", scalar(left)),
        "popd" => this.store("DIRSTACK", scalar(Value::text())),
        _ => {}
    }
    let prints = call.name != "cd" || operands.first().is_some_and(|operand| operand.prefix() == "-");
    let output = if prints { Value::text().into() } else { Stream::default() };
    // What would run after a failure is followed even where the folder is there, but leads nowhere.
    Done { failed: Some(super::state::State { live: before.live && !is_sure, ..before }), output }
}

impl Interpreter<'_> {
    pub fn folder_at(&self, name: &str, is_physical: bool) -> Option<Folder> {
        let (path, root) = (Path::new(name), Path::new("/"));
        let (logical, real) = match self.state.folder() {
            Some(folder) => (folder.logical.as_path(), folder.real.as_path()),
            None if path.is_absolute() => (root, root),
            None => return None,
        };
        let physical = paths::resolve(self.around.disk, real, path)?;
        let logical = if is_physical { physical.clone() } else { paths::normalize(logical, path) };
        let real =
            if name.contains("..") { paths::resolve(self.around.disk, root, &logical)? } else { physical };
        Some(Folder { logical, real })
    }
}

/// The words that stand before a command and change how it is found.
fn precommand(this: &mut Interpreter, call: BuiltinUse) -> Done {
    let (options, mut words) = call.split_options();
    let has = |letter| options.iter().any(|option| option.prefix().contains(letter));
    if call.name == "command" && (has('v') || has('V')) {
        let value = match words {
            [Arg::Literal(name)] if !has('V') => output::located(name),
            _ => Value::text(),
        };
        return Stream::from(value).into();
    }
    if call.name == "exec" && words.is_empty() && !this.input.is_silent() {
        this.doubt(DoubtKind::HiddenCode, "it changes the input of all that follows");
    }
    if call.name == "repeat" || (call.name == "exec" && has('a')) {
        words = words.get(1..).unwrap_or_default();
    }
    this.under(call.as_parent(this), |this| {
        this.descend(|this| this.dispatch(call.list(words), call.environment, false))
    })
}

fn run_code(this: &mut Interpreter, call: BuiltinUse) -> Done {
    let words = call.args.strip_prefix(&["--".into()]).unwrap_or(call.args);
    this.under(call.as_parent(this), |this| match (call.name, words) {
        ("eval", _) => this
            .run_shell_code(call.index, &Value::from(output::join_words(words)).tainted(call.taint).into()),
        ("trap", [code, _, ..]) => {
            let code = Stream::from(Value::from(code.clone()).tainted(call.taint));
            this.in_subshell(|this| this.run_shell_code(call.index, &code));
            if this.placement.site == Site::Call {
                this.traps.push((call.index, code));
            }
            Done::default()
        }
        ("source" | ".", [file, args @ ..]) => {
            this.touch(file, PathUse::Read, None, Certainty::Sure, Some(call.index));
            let outer = Rc::clone(&this.state.arguments);
            if !args.is_empty() {
                this.state.arguments = call.list(args).into();
            }
            let done = this.run_script_file(call.index, file, args);
            let output = this.settle(done);
            this.state.arguments = outer;
            output.into()
        }
        _ => Done::default(),
    })
}

fn jump(this: &mut Interpreter, call: BuiltinUse) -> Done {
    // zsh evaluates these arguments as arithmetic.
    call.args.iter().for_each(|arg| this.evaluate(arg));
    match (call.name, call.args) {
        ("wait", _) => {}
        ("shift", args) => {
            let count = args.first().map_or(Some(1), |count| count.literal()?.parse().ok());
            let items = &mut Rc::make_mut(&mut this.state.arguments).items;
            match count.filter(|&count| !items.iter().take(count).any(super::value::splits)) {
                Some(count) if count <= items.len() => drop(items.drain(..count)),
                Some(_) => {}
                None => *items = List::unknown().items,
            }
        }
        ("exit", [] | [_])
            if call.args.iter().all(|status| status.literal().is_some() && is_number(status)) =>
        {
            this.state.live = false;
        }
        _ => {
            let state = this.state.clone();
            let escaped = |frame: &super::interpreter::Frame| {
                Some(
                    frame
                        .escaped
                        .clone()
                        .map_or_else(|| state.clone(), |earlier| this.joined(earlier, &state)),
                )
            };
            let states: Vec<_> = this.frames.iter().map(escaped).collect();
            this.frames.iter_mut().zip(states).for_each(|(frame, state)| frame.escaped = state);
            this.left_early = Some(
                this.left_early.clone().map_or_else(|| state.clone(), |earlier| this.joined(earlier, &state)),
            );
        }
    }
    Done::default()
}

fn set(this: &mut Interpreter, call: BuiltinUse) -> Done {
    let names = |part| {
        call.args
            .iter()
            .any(|arg| arg.prefix().to_lowercase().contains(part) || shape(arg) == Some(Shape::Text))
    };
    this.globbing.matches_hidden |= names("dot");
    this.globbing.ignores_case |= names("case");
    this.globbing.drops_unmatched |= names("null");
    let sets_options = call.args.first().is_none_or(|first| first.prefix().starts_with(['-', '+']));
    let dashes = call.args.iter().position(|arg| arg.literal() == Some("--"));
    if call.name == "set" && (dashes.is_some() || !sets_options) {
        this.state.arguments = call.list(&call.args[dashes.map_or(0, |at| at + 1)..]).into();
    }
    Stream::from(Value::text()).into()
}

/// The builtins that make a name stand for something else.
fn rename(this: &mut Interpreter, call: BuiltinUse) -> Done {
    this.follow_callback(call.args);
    let (options, words) = call.split_options();
    match (call.name, words) {
        ("hash", [program, Arg::Literal(name)]) if !options.is_empty() => {
            this.aliases.push((name.clone(), super::spell(std::slice::from_ref(program))));
        }
        ("alias" | "hash", _) => {
            for word in words {
                match word.literal().map(|word| word.split_once('=')) {
                    Some(Some((name, text))) if !this.aliases.contains(&(name.into(), text.into())) => {
                        this.aliases.push((name.into(), text.into()));
                    }
                    Some(_) => {}
                    None => this.doubt(DoubtKind::HiddenCode, "it defines an alias that can't be read"),
                }
            }
        }
        ("emulate", [.., option, code]) if option.literal() == Some("-c") => drop(this.eval(code)),
        _ => this.state.functions = Rc::default(),
    }
    Stream::from(Value::text()).into()
}
