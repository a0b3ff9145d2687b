//! Options that a rule need not name.

use sayso_programs::Catalog;

use crate::facts::argv;

#[test]
fn a_folder_a_pager_and_a_package_are_dropped() {
    for (command, plain) in [
        ("git -C src --no-pager add .", "git add ."),
        ("npm --prefix=web test", "npm test"),
        ("pnpm -r --filter web test", "pnpm test"),
        ("make -C docs html", "make html"),
    ] {
        assert_eq!(Catalog::builtin().without_asides(&argv(command)), Some(argv(plain)), "{command}");
    }
}

#[test]
fn whatever_changes_the_action_stays() {
    for command in [
        "git -c a=b add .",
        "git commit -C HEAD",
        "pnpm -r publish",
        "pnpm --filter ../x test",
        "pnpm -- -r test",
        "croft -C a b",
    ] {
        assert_eq!(Catalog::builtin().without_asides(&argv(command)), None, "{command}");
    }
}
