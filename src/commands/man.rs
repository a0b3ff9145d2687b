//! `sayso man`: one page for all commands.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_mangen::Man;

use super::{Cli, Outcome};

const CLOSING: &str = r#".SH "EXIT STATUS"
0 if all is well, 1 for findings, 2 for bad input.
.SH ENVIRONMENT
.TP
.B CLAUDE_CONFIG_DIR
Claude Code's folder, in place of ~/.claude.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
~/.claude/settings.json, .claude/settings.json, .claude/settings.local.json
The user's, the project's and the local rules.
.TP
\&.claude/permissions.test
The calls that
.B sayso test
checks.
"#;

pub fn run() -> anyhow::Result<Outcome> {
    let mut sayso = Cli::command().disable_help_subcommand(true);
    sayso.build();
    let (man, mut page) = (Man::new(sayso.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    writeln!(page, ".SH COMMANDS")?;
    describe_subcommands(&sayso, &mut page)?;
    page.extend(CLOSING.as_bytes());
    crate::output::raw_stdout().write_all(&page)?;
    Ok(Outcome::Fine)
}

fn describe_subcommands(parent: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (man, mut sections) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        writeln!(page, ".SS \"{}\"", command.get_bin_name().unwrap_or(command.get_name()))?;
        // Each comes as a section of a page of its own, and becomes a paragraph here.
        for line in String::from_utf8_lossy(&sections).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
        describe_subcommands(command, page)?;
    }
    Ok(())
}
