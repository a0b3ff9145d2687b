//! Commands among words that the catalog can't account for.

use sayso_programs::{Catalog, PossibleCommand};

use crate::facts::argv;

fn possible(command: &str) -> Vec<PossibleCommand> {
    let (catalog, argv) = (Catalog::builtin(), argv(command));
    catalog.possible_commands(&argv, &catalog.describe(&argv))
}

#[test]
fn a_command_is_found_after_dashes_in_quotes_and_by_its_own_words() {
    for (command, inner) in [
        ("croft -- deploy now", "deploy now"),
        ("cargo msrv find -- rm a", "rm a"),
        ("croft in rm -rf a", "rm -rf a"),
        ("bun run rm -rf a", "rm -rf a"),
        ("croft git push", "git push"),
    ] {
        assert!(possible(command).contains(&PossibleCommand::Words(argv(inner))), "{command}");
    }
    for command in ["croft --exec 'rm a' x", "croft --exec='rm a'", "git push --new-hook 'rm a'"] {
        assert!(possible(command).contains(&PossibleCommand::Line("rm a".into())), "{command}");
    }
}

#[test]
fn known_text_and_a_subcommand_are_no_command() {
    for command in
        ["git commit -m 'rm -rf a'", "grep -- 'rm -rf' a", "echo rm -rf a", "croft rm a", "git log -- rm"]
    {
        assert_eq!(possible(command), [], "{command}");
    }
}
