//! Developer tools that read more into a word than it seems to say.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Class, Effect, Launch, PathUse, words};

/// cloc unpacks these with a shell command.
const ARCHIVES: &str = "tar gz tgz bz2 xz z zip ear war jar whl rpm deb gem zst";

/// `aws` and `az` load a value from a file, also inside a word and through `~` and `$NAME`.
pub fn cloud(reading: &mut Reading) {
    reading.assign_operands();
    let out = &reading.out;
    let values = || out.options.iter().filter_map(|option| Some((&option.name, option.value.as_ref()?)));
    let is_expanded = |effect: &Effect| matches!(effect, Effect::Path { arg, .. } if arg.prefix().starts_with('~') || arg.prefix().contains('$'));
    let loads_inside =
        values().any(|(_, value)| value.prefix().contains("@=") || value.prefix().contains("=@"));
    // The first version of `aws` downloads a value that is a URL.
    let downloads = values().any(|(name, value)| {
        !name.ends_with("-url")
            && ["http://", "https://"].iter().any(|start| value.prefix().starts_with(start))
    });
    if loads_inside || out.effects.iter().any(is_expanded) {
        reading.doubt();
    }
    if downloads {
        reading.raise(Class::Fetches);
    }
}

/// gcloud puts a region into the name of the host that it calls.
pub fn gcloud(reading: &mut Reading) {
    reading.assign_operands();
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-,".contains(c));
    let is_place = |name| reading.out.values(name).all(|place| place.literal().is_some_and(is_plain));
    if !(is_place("--region") && is_place("--location")) {
        reading.raise(Class::Fetches);
    }
}

/// cloc puts its operands into shell commands unquoted.
pub fn cloc(reading: &mut Reading) {
    reading.assign_operands();
    let is_plain = |text: &str| {
        let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
        text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
            && !ARCHIVES.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
    };
    if !reading.out.operands.iter().all(|operand| operand.literal().is_some_and(is_plain)) {
        reading.give_up();
    }
}

/// Jujutsu takes expressions such as `glob:*` and `all()` for paths.
pub fn fileset(reading: &mut Reading) {
    reading.assign_operands();
    let is_expression =
        |operand: &Arg| operand.prefix().contains([':', '(', '~', '|', '&', '"', '\'', '*', '?', '[', '{']);
    if reading.out.operands.iter().any(is_expression) {
        reading.doubt();
        reading.touch(".".into(), PathUse::Read, true);
    }
}

/// `uv pip install` does what `pip install` does, so a rule about that is about it too.
pub fn uv_pip(reading: &mut Reading) {
    reading.assign_operands();
    let out = &reading.out;
    let options = out.options.iter().map(|option| {
        let name = Arg::from(option.name.as_str());
        option.value.as_ref().map_or(name.clone(), |value| words::concat(&name, "=", value))
    });
    // uv's own `--python` names a version, where pip's names a program to run.
    let options = options.filter(|option| !option.prefix().starts_with("--python"));
    let command = out.subcommands.iter().map(|name| Arg::from(name.as_str()));
    let argv = command.chain(options).chain(out.operands.iter().cloned()).collect();
    reading.run(Launch { argv, ..Launch::default() });
}
