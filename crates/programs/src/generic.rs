//! The best reading of a program outside the catalog.

use sayso_shell::Arg;

use crate::{Effect, Invocation, Opt, words};

pub fn describe(program: &str, args: &[Arg]) -> Invocation {
    let mut invocation = Invocation { program: program.to_owned(), ..Invocation::default() };
    let mut options_ended = false;
    for arg in args {
        let text = arg.prefix();
        if options_ended || !text.starts_with('-') || text == "-" {
            invocation.effects.extend(maybe_paths(arg));
            invocation.operands.push(arg.clone());
        } else if arg.literal() == Some("--") {
            options_ended = true;
        } else if let Some((name, value)) = words::split_once(arg, '=') {
            invocation.effects.extend(maybe_paths(&value));
            invocation.options.push(Opt { name: name.to_owned(), value: Some(value) });
        } else if text.starts_with("--") {
            invocation.options.push(Opt { name: arg.to_string(), value: None });
        } else if arg.literal().is_some() && text[1..].bytes().all(|byte| byte.is_ascii_alphabetic()) {
            invocation
                .options
                .extend(text[1..].chars().map(|letter| Opt { name: format!("-{letter}"), value: None }));
        } else {
            let end = text.ceil_char_boundary(2);
            let value = Some(arg.after(end)).filter(|value| value.literal() != Some(""));
            invocation.effects.extend(value.iter().flat_map(maybe_paths));
            invocation.options.push(Opt { name: text[..end].to_owned(), value });
        }
    }
    invocation
}

/// The word itself, and what it would name as `name=path`, `@path` or `file://path`.
pub fn maybe_paths(arg: &Arg) -> impl Iterator<Item = Effect> + use<> {
    let value = words::split_once(arg, '=').map_or_else(|| arg.clone(), |(_, value)| value);
    let inner = ["@", "file://"].iter().find_map(|mark| words::strip_prefix(&value, mark)).unwrap_or(value);
    let inner = (inner != *arg).then_some(inner);
    [Some(arg.clone()), inner]
        .into_iter()
        .flatten()
        .filter(|arg| arg.literal() != Some(""))
        .map(Effect::MaybePath)
}
