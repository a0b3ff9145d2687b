//! `sayso --help`, with the commands grouped by job.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::Cli;
use crate::output::BOLD;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Start here", &["init", "explain", "doctor"]),
    (
        "Live with the guard",
        &["install", "uninstall", "safeguards", "log", "why", "except", "pause", "resume", "approve"],
    ),
    ("End prompts", &["learn", "report", "mcp"]),
    ("Change rules", &["load", "add", "remove", "read-only", "profile"]),
    ("Share and check a policy", &["sync", "merge", "check", "lint", "bypass", "diff", "test"]),
    ("For other programs", &["hook", "serve"]),
    ("Help", &["completions", "man"]),
];

pub fn grouped() -> Command {
    let sayso = Cli::command();
    let mut lists = String::new();
    for (heading, names) in GROUPS {
        let _ = writeln!(lists, "{BOLD}{heading}:{BOLD:#}");
        for command in names.iter().filter_map(|name| sayso.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            let _ = writeln!(lists, "  {BOLD}{:12}{BOLD:#} {about}", command.get_name());
        }
        lists.push('\n');
    }
    sayso.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{lists}{BOLD}Options:{BOLD:#}\n{{options}}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let sayso = Cli::command();
        let mut known: Vec<&str> = sayso.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        known.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, known);
    }
}
