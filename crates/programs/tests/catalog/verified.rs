//! Which commands may run with no rule.

use sayso_programs::{Catalog, LedgerLine};

use crate::facts::argv;

fn is_verified(catalog: &Catalog, command: &str) -> bool {
    catalog.describe(&argv(command)).verified
}

#[test]
fn no_verified_entry_has_changed_since() {
    let has_changed = |line: &LedgerLine| {
        Catalog::builtin().checklist(line.command).is_none_or(|now| now.fingerprint != line.fingerprint)
    };
    let lines = LedgerLine::all(include_str!("../../catalog/verified.txt"));
    let changed: Vec<&str> = lines.filter(has_changed).map(|line| line.command).collect();
    assert!(changed.is_empty(), "run `cargo xtask verify` for {changed:?}");
}

#[test]
fn the_entry_and_each_spelling_must_be_verified() {
    let catalog = Catalog::builtin();
    for command in [
        "grep -rn --count x .",
        "git -C a --no-pager log -5 --no-color",
        "find -L . -name a -exec wc -l {} +",
        "ps aux",
        "python3 --version",
        "cut -d: -f1 a",
        "curl -s -o /dev/null -w %{http_code} localhost:3000",
    ] {
        assert!(is_verified(&catalog, command), "{command}");
    }
    for command in [
        "aws s3 ls",
        "grep --cou x a",
        "ggrep x a",
        "tail -r a",
        "stat -f %z a",
        "find . -Bmin 1",
        "git log --no-graph",
        "git --namespace",
        "bun --silent list",
        "src/cat a",
        "cat $X",
    ] {
        assert!(!is_verified(&catalog, command), "{command}");
    }
}

#[test]
fn an_own_entry_is_taken_on_its_authors_word() {
    let text = "peek = { class = 'reads', options = '-n=' }\n'peek get-*'.class = 'reads'\ncloud.means = 'aws s3 ls'";
    let catalog = Catalog::with_entries(text).unwrap();
    assert!(is_verified(&catalog, "peek -n 1") && is_verified(&catalog, "peek get-a"));
    assert!(!is_verified(&catalog, "peek -x") && !is_verified(&catalog, "cloud"));
}
