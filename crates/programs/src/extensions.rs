//! What a command prefix can grow into.

use sayso_shell::Arg;

use crate::schema::{Arity, Kind, Modifier, OptionSpec, Role, Slot};
use crate::{Catalog, Class, Invocation, scan};

/// A longer command that starts with a given prefix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extension {
    pub kind: ExtensionKind,
    /// The words that make the difference, such as `push` or `--pre`.
    pub cause: String,
    /// The whole command, prefix included. Any code in it is harmless.
    pub example: Vec<String>,
    /// What the example does.
    pub invocation: Invocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtensionKind {
    Subcommand,
    Option,
    Operands,
}

impl Extension {
    /// The example's class, or [`Class::RunsAnything`] if it starts a command of the caller's choice.
    pub fn class(&self) -> Class {
        let starts_command = self
            .invocation
            .effects
            .iter()
            .any(|effect| matches!(effect, crate::Effect::Runs(_) | crate::Effect::Code(_)));
        if starts_command { Class::RunsAnything } else { self.invocation.class }
    }

    /// The example as a line for a shell.
    pub fn command(&self) -> String {
        shlex::try_join(self.example.iter().map(String::as_str)).unwrap_or_default()
    }
}

impl Catalog {
    /// Every subcommand under the prefix, and the options and operands that make it, or one of
    /// those, do more. Nothing for a program outside the catalog.
    pub fn extensions(&self, prefix: &[Arg]) -> Vec<Extension> {
        let mut found = Vec::new();
        let words: Option<Vec<String>> =
            prefix.iter().map(|word| word.literal().map(str::to_owned)).collect();
        if let Some(words) = words {
            self.extend(&words, &mut found);
        }
        found
    }

    fn extend(&self, prefix: &[String], found: &mut Vec<Extension>) {
        let example = |kind, cause: &str, more: &[String]| {
            let example = [prefix, more].concat();
            let argv: Vec<Arg> = example.iter().map(|word| word.as_str().into()).collect();
            Extension { kind, cause: cause.to_owned(), invocation: self.describe(&argv), example }
        };
        let bare = example(ExtensionKind::Operands, "", &[]);
        if !bare.invocation.known {
            return;
        }
        let path: Vec<Arg> = bare.invocation.subcommands.iter().map(|word| word.as_str().into()).collect();
        let scan = scan::scan(self, &bare.invocation.program, &path, false);
        let record = scan.record();

        let slots = record
            .base()
            .operands
            .split_ascii_whitespace()
            .take_while(|word| *word != "--")
            .filter_map(Slot::parse);
        let slots = slots.filter(|slot| slot.role.kind != Kind::Args).skip(bare.invocation.operands.len());
        let operands: Vec<String> = slots.map(|slot| sample(slot.role).to_owned()).collect();
        let plain = example(ExtensionKind::Operands, &operands.join(" "), &operands);
        let does_more = |than: &Extension, other: &Extension| {
            other.class() != Class::Unknown
                && (other.class() > than.class() || than.class() == Class::Unknown)
                || other.invocation.prints_secrets && !than.invocation.prints_secrets
        };

        let options = scan.specs().filter(|spec| !spec.canonical().contains(['*', '~'])).map(|spec| {
            example(ExtensionKind::Option, spec.canonical(), &[with_sample(spec), operands.clone()].concat())
        });
        let risks = record.risks.lines().filter_map(shlex::split).map(|words| {
            let option = words.iter().find(|word| word.starts_with('-'));
            let kind = if option.is_some() { ExtensionKind::Option } else { ExtensionKind::Operands };
            example(kind, &option.cloned().unwrap_or_else(|| words.join(" ")), &words)
        });
        // Under a wrapper any operand is a command already, and its options add nothing to that.
        let baseline = if plain.class() == Class::Unknown && self.has_subcommands(scan.key()) {
            None
        } else {
            Some(&plain)
        };
        let raises = |other: &Extension| {
            baseline.map_or(other.class() == Class::RunsAnything, |plain| does_more(plain, other))
        };
        // `xargs` alone runs `echo`, and yet a command of the caller's choice is more.
        let beyond_bare = |other: &Extension| other.class() == Class::RunsAnything || does_more(&bare, other);
        found.extend(options.filter(raises).chain(risks.filter(|risk| beyond_bare(risk))));
        if beyond_bare(&plain) && !operands.is_empty() {
            found.push(plain);
        }

        if !bare.invocation.operands.is_empty() || scan.unknown_subcommand {
            return;
        }
        for name in self.subcommands(scan.key()) {
            let word = name.replace('*', "example");
            let child = example(ExtensionKind::Subcommand, &word, std::slice::from_ref(&word));
            // An alias is listed where its entry is, and never followed, so this ends.
            if child.invocation.subcommands.strip_prefix(bare.invocation.subcommands.as_slice())
                == Some(&[word])
            {
                let prefix = child.example.clone();
                found.push(child);
                self.extend(&prefix, found);
            } else if child.invocation.program != bare.invocation.program
                || !child.invocation.subcommands.starts_with(&bare.invocation.subcommands)
            {
                found.push(child);
            }
        }
    }
}

fn with_sample(spec: OptionSpec) -> Vec<String> {
    let name = spec.canonical();
    let value = |place| sample(spec.role(place)).to_owned();
    match spec.arity() {
        Arity::Flag => vec![name.to_owned()],
        Arity::Attached if name.len() == 2 => vec![format!("{name}{}", value(0))],
        Arity::Attached => vec![format!("{name}={}", value(0))],
        Arity::Values(1) if !name.starts_with(['-', '+']) => vec![format!("{name}={}", value(0))],
        Arity::Values(count) => [name.to_owned()].into_iter().chain((0..count).map(value)).collect(),
        Arity::Many => vec![name.to_owned(), value(0)],
        Arity::Command => vec![name.to_owned(), value(0), ";".to_owned()],
    }
}

pub fn sample(role: Role) -> &'static str {
    use Kind::*;
    match role.kind {
        _ if role.has(Modifier::At) => "@example.txt",
        _ if role.has(Modifier::Field) => "name=@example.txt",
        Command | Package | Program | Words | Shell => "id",
        Python | Code => "print(1)",
        JavaScript => "console.log(1)",
        ShellFile => "example.sh",
        PythonFile => "example.py",
        JavaScriptFile => "example.js",
        Awk | Depth => "1",
        Jq | Dir | Cwd | Into => ".",
        Mode => "644",
        Env => "NAME=example",
        Url => "https://example.com",
        Target => "copy.txt",
        Path | Names | Load | Read | Write | Edit | Delete | Config | Source | Move | CodeFile => {
            "example.txt"
        }
        Text | Args | Task | Include | Exclude | ExcludeFile | ExcludeDir | Glob | Type | Extension => {
            "example"
        }
    }
}
