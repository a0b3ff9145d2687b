//! Wrappers whose options hold a command in a syntax of their own.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Class, Launch, words};

/// The settings of ssh whose value is run on this machine.
const SSH_COMMANDS: [&str; 3] = ["proxycommand", "localcommand", "knownhostscommand"];

/// `env -S` splits its value into words, which `env` then reads as if they were written out.
pub fn env(reading: &mut Reading) {
    let Some(line) = reading.out.values("--split-string").next().cloned() else {
        return reading.assign_operands();
    };
    let split = line.literal().and_then(|text| shlex::split(&text.replace("\\_", " ")));
    if split.is_none() || line.prefix().contains(['$', '\\', '#']) {
        reading.doubt();
    }
    let split = split.map_or_else(
        || vec![Arg::unknown(sayso_shell::Shape::Text, true)],
        |split| split.into_iter().map(Arg::Literal).collect(),
    );
    let argv = [vec!["env".into()], split, reading.out.operands.clone()].concat();
    reading.run(Launch { argv, ..Launch::default() });
}

pub fn ssh(reading: &mut Reading) {
    for setting in reading.out.values("-o").cloned().collect::<Vec<_>>() {
        let text = setting.prefix().trim_start();
        let Some((name, value)) = text.split_once(['=', ' ', '\t']) else {
            reading.out.understood &= !words::is_free_text(&setting);
            continue;
        };
        let name = name.to_ascii_lowercase();
        if SSH_COMMANDS.contains(&name.as_str()) {
            let value = value.trim_start_matches(['=', ' ', '\t']);
            reading.shell_code(setting.after(setting.prefix().len() - value.len()));
        } else if name.ends_with("provider") || name == "include" {
            reading.raise(Class::RunsAnything);
        }
    }
    reading.assign_operands();
}

/// Each of socat's addresses is `KIND:what,options`, or a path.
pub fn socat(reading: &mut Reading) {
    for address in reading.out.operands.clone() {
        let (kind, rest) = words::split_once(&address, ':').unwrap_or(("open", address.clone()));
        let what = rest.literal().and_then(|text| text.split(',').next()).map_or(rest.clone(), Arg::from);
        match kind.to_ascii_lowercase().as_str() {
            _ if what.literal() == Some("-") => {}
            "exec" | "system" | "shell" => reading.shell_code(what),
            "open" | "file" | "gopen" | "create" | "creat" => {
                reading.out.effects.push(crate::Effect::MaybePath(what))
            }
            _ => {}
        }
    }
}

/// Pagers and editors run what follows a `!` in a command given with `+`, `-c` or `--cmd`.
pub fn editor(reading: &mut Reading) {
    let commands = reading.out.options.iter().filter_map(|option| match option.name.as_str() {
        "-c" | "--cmd" => option.value.clone(),
        name => name.strip_prefix('+').map(Arg::from),
    });
    let escapes: Vec<Arg> =
        commands.filter_map(|command| Some(words::split_once(&command, '!')?.1)).collect();
    for escape in escapes.into_iter().filter(|escape| escape.literal() != Some("")) {
        reading.shell_code(escape);
    }
    reading.assign_operands();
}
