//! What a prefix can grow into.

use sayso_programs::{Catalog, Class};

use crate::facts::argv;

fn worst(prefix: &str) -> Option<Class> {
    Catalog::builtin().extensions(&argv(prefix)).iter().map(|extension| extension.class()).max()
}

#[test]
fn options_operands_and_scripts_that_do_more_are_found() {
    let commands: Vec<_> =
        Catalog::builtin().extensions(&argv("sort")).iter().map(|found| found.command()).collect();
    assert!(commands.contains(&"sort --output example.txt example.txt".to_owned()), "{commands:?}");
    for prefix in ["rg", "find", "sed -n", "awk", "env", "xargs", "timeout 5", "bash", "tar", "git"] {
        let extensions = Catalog::builtin().extensions(&argv(prefix));
        assert!(extensions.iter().any(|extension| extension.class() == Class::RunsAnything), "{prefix}");
    }
    assert_eq!(worst("tee"), Some(Class::Changes));
    assert_eq!(worst("uniq"), Some(Class::Changes));
}

#[test]
fn a_harmless_or_unknown_prefix_has_none() {
    for prefix in ["cat", "ls -l", "head", "echo", "croft"] {
        assert_eq!(worst(prefix), None, "{prefix}");
    }
}

#[test]
fn subcommands_are_listed_once() {
    let extensions = Catalog::builtin().extensions(&argv("diskutil"));
    assert_eq!(extensions.iter().filter(|found| found.invocation.subcommands == ["umount"]).count(), 1);
}
