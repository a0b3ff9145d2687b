//! Entries from the user's own file.

use sayso_programs::{Catalog, Class};

use crate::facts::{Facts, argv};

fn check(catalog: &Catalog, command: &str, facts: &str) {
    assert_eq!(Facts::of(&catalog.describe(&argv(command))).check(facts), Ok(()), "{command}");
}

#[test]
fn the_manuals_entry_does_what_its_examples_say() {
    let manual = include_str!("../../catalog/README.md");
    let text = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let catalog = Catalog::with_entries(text).unwrap();
    let file: toml::Table = text.parse().unwrap();
    for (command, facts) in file["examples"].as_table().unwrap() {
        check(&catalog, command, facts.as_str().unwrap());
    }
    check(&catalog, "deploy --verb ls", "reads deploy/list --verbose");
    check(&catalog, "deploy describe-x", "reads deploy/describe-x");
    check(&catalog, "deploy --tag x rm", "deletes unsure deploy/remove path:x");
    check(&catalog, "deploy other", "unknown unsure deploy/other");
    check(&catalog, "deploy $X", "unknown unsure path:…");
    check(&catalog, "cat a", "reads read:a");
}

#[test]
fn an_entry_replaces_the_built_in_one() {
    let text = "other = 1\n[programs.cat]\nclass = 'changes'\n";
    assert_eq!(
        Catalog::with_entries_under(text, "programs").unwrap().describe(&argv("cat")).class,
        Class::Changes
    );
    assert_eq!(Catalog::with_entries_under(text, "none").unwrap().describe(&argv("cat")).class, Class::Reads);
}

#[test]
fn a_flag_that_is_taken_back_no_longer_counts() {
    let text = "[x]\nclass = 'deletes'\nstyle = 'negations booleans'\noptions = '-n|--dry-run'\n\
                when = [{ if = '-n', class = 'reads' }]";
    let catalog = Catalog::with_entries(text).unwrap();
    check(&catalog, "x --dry-run=true", "reads --dry-run");
    check(&catalog, "x -n --no-dry-run", "deletes !--dry-run");
    check(&catalog, "x -n=false", "deletes !--dry-run");
    check(&catalog, "x --dry-run=$X", "unknown unsure");
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let catalog =
        Catalog::with_entries("\u{feff}[x]\r\nclass = ' reads '\r\noptions = '''\r\n-a\r\n-b'''\r\n")
            .unwrap();
    check(&catalog, "x -ab", "reads");
}

#[test]
fn names_that_mean_each_other_end() {
    let catalog = Catalog::with_entries("a.means = 'b'\nb.means = 'a'").unwrap();
    assert_eq!(catalog.describe(&argv("a")).class, Class::Unknown);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, line, cause) in [
        ("\n[x]\nclass = 'Reads'", 2, "x: unknown class `Reads`"),
        ("[x]\n\nklass = 'reads'", 3, "unknown field `klass`"),
        ("[x]\noptions = '-o=wirte'", 1, "`wirte` in `-o=wirte`"),
        ("[x]\noptions = '@y'", 1, "unknown set `@y`"),
        ("sets.y = '@y'\n[x]\noptions = '@y'", 2, "holds itself"),
        ("[x]\nwhen = [{ if = '#x' }]", 1, "unknown condition `#x`"),
        ("[x]\nwhen = [{ class = 'reads' }]", 1, "needs an `if`"),
        ("[x]\naliases = 'x'", 1, "described twice"),
        ("[x\n", 1, "unclosed table"),
    ] {
        let error = Catalog::with_entries(text).unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{text:?} gave {error}");
    }
}

#[test]
fn a_program_outside_the_catalog_gets_a_generic_reading() {
    let catalog = Catalog::builtin();
    check(
        &catalog,
        "./bin/croft confirm -rf --key=@a",
        "unknown unsure program:croft -r -f --key=@a path:confirm path:@a path:a",
    );
    check(&catalog, "croft -- -f", "unknown unsure operand:-f path:-f");
    check(&catalog, "$X/rm -rf a", "deletes program:rm delete:a/** !files");
}
