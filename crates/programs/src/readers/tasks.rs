//! Task runners whose operands are not all tasks.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::schema::Kind;
use crate::{Class, Effect, Launch, words};

/// Programs that projects install, and call through their package manager with no script.
const INSTALLED_TOOLS: &str = "biome changeset cypress drizzle-kit eslint expo jest lerna mocha next ng nx oxlint
    playwright prettier prisma rimraf semantic-release tauri ts-node tsc tsx turbo vercel vite vitest vue-tsc wrangler";

const USUAL_SCRIPTS: &str = "build check clean dev e2e fmt format generate lint start test typecheck watch";

/// With no script of that name, `pnpm NAME`, `yarn NAME` and `bun NAME` run the program NAME.
pub fn script(reading: &mut Reading) {
    reading.assign_operands();
    let is_task = reading.out.effects.iter().any(|effect| matches!(effect, Effect::Task { .. }));
    let operands = &reading.out.operands;
    let Some(name) = operands.first().and_then(Arg::literal).filter(|_| is_task) else { return };
    let is_among = |names: &str| names.split_ascii_whitespace().any(|other| other == name);
    let has_subcommand = operands.get(1).and_then(Arg::literal).is_some_and(sayso_shell::is_name);
    if is_among(INSTALLED_TOOLS) || has_subcommand && !name.contains(':') && !is_among(USUAL_SCRIPTS) {
        let argv = operands.clone();
        reading.transparent = true;
        reading.run(Launch { argv, ..Launch::default() });
    }
}

/// `NAME=value` sets a variable, which the recipes paste into shell lines.
pub fn make(reading: &mut Reading) {
    let takes_number = reading.out.has("--jobs");
    let mut has_goal = false;
    for operand in reading.out.operands.clone() {
        if let Some((name, value)) = words::split_once(&operand, '=') {
            read_variable(reading, name, value);
        } else if !(takes_number && operand.literal().is_some_and(words::is_number)) {
            has_goal = true;
            reading.apply(Kind::Task.into(), &operand, true);
        }
    }
    if !has_goal {
        reading.apply(Kind::Task.into(), &"".into(), true);
    }
}

fn read_variable(reading: &mut Reading, name: &str, value: Arg) {
    let is_switch = |text: &str| words::is_number(text) || matches!(text, "" | "true" | "false");
    if value.literal().is_some_and(is_switch) {
        return;
    }
    // Any other value may become a program, as with `CC=`.
    reading.doubt();
    let text = value.prefix();
    if let Some((_, call)) = text.split_once("(shell ") {
        reading.shell_code(call.rsplit_once(')').map_or(call, |(code, _)| code).into());
    } else if name.ends_with('!') || text.contains([';', '`', '|', '&']) {
        reading.shell_code(value);
    } else if name.contains("SHELL") {
        reading.raise(Class::RunsAnything);
    }
}
