use std::path::Path;

use sayso_policy::Verdict::{Allow, Deny};
use sayso_policy::{Access, Pattern, Policy, Scope};

use crate::{places, policy};

#[test]
fn a_folder_is_ruled_out_only_if_nothing_under_it_can_match() {
    for (rule, reached, spared) in [
        ("Read(.env)", "/home/dev/project/src", "/home/dev/other"),
        ("Read(~/.ssh/**)", "/home", "/home/dev/project"),
        ("Read(~/.ssh/**)", "/home/dev/.ssh/old", "/home/dev/.sshd"),
        ("Read(/config/*/key)", "/home/dev/project/config/a", "/home/dev/project/config/a/b"),
        ("Read(src/**/*.pem)", "/home/dev/project/src/a/b", "/home/dev/project/docs"),
    ] {
        let policy = Policy::from_rules(&places(), [(Deny, rule)]);
        let under =
            |folder| policy.in_force().path_under(Deny, Access::Read, Path::new(folder), &places().project);
        assert!(under(reached).is_some() && under(spared).is_none(), "{rule}");
    }
}

#[test]
fn a_negation_does_not_reach_into_another_file() {
    let policy = policy(&[
        (Scope::Project, r#"{"permissions": {"deny": ["Read(.env*)"]}}"#),
        (Scope::User, r#"{"permissions": {"deny": ["Read(!.env.local)"]}}"#),
    ]);
    let project = places().project;
    assert!(policy.in_force().path(Deny, Access::Read, &project.join(".env.local"), &project).is_some());
}

#[test]
fn a_command_meets_only_the_rules_of_its_first_word() {
    let rules = (0..10_000).map(|number| (Allow, format!("Bash(tool{number} *)")));
    let policy = Policy::from_rules(&places(), rules.chain([(Allow, "Bash(* --help)".to_owned())]));
    assert_eq!(policy.in_force().command_candidates(Allow, "tool77").count(), 2);
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_long_shelf_hides_no_match(
        contents in proptest::collection::vec("x [ab*][ab* \t:]{0,4}", 40),
        command in "x[ \t][ab \t]{0,5}",
        patterns in proptest::collection::vec(r"!?([aAb*?]{1,2}|\*\*|\[ab\]|\\a)(/[aAb*]{1,2}){0,2}/?", 12),
        path in "[aAb]{1,2}(/[aAb]{1,2}){0,3}",
    ) {
        let bash = contents.iter().map(|content| (Deny, format!("Bash({content})")));
        let policy = Policy::from_rules(&places(), bash);
        let direct = policy.all_rules().filter(|rule| rule.pattern.command().unwrap().matches(&command));
        assert_eq!(policy.in_force().command(Deny, &command).count(), direct.count());

        let project = places().project;
        let denying = |patterns: &[&str]| {
            let policy = Policy::from_rules(&places(), patterns.iter().map(|it| (Deny, format!("Read({it})"))));
            policy.in_force().path(Deny, Access::Read, &project.join(&path), &project).map(|rule| rule.text.clone())
        };
        for few in patterns.chunks(3).map(|few| Vec::from_iter(few.iter().map(String::as_str))) {
            assert_eq!(denying(&[&few[..], &["other"; 20]].concat()), denying(&few));
        }
    }

    #[test]
    fn the_index_hides_no_match(content in "[ab* \t:/]{1,6}", command in "[ab \t:/]{0,6}") {
        let rule = format!("Bash({content})");
        let direct = Pattern::parse(&rule).command().is_some_and(|pattern| pattern.matches(&command));
        let policy = Policy::from_rules(&places(), [(Deny, rule)]);
        assert_eq!(policy.in_force().command(Deny, &command).next().is_some(), direct);
    }

    #[test]
    fn each_folder_above_a_match_is_reached(content in r"[ab*/?]{1,7}", path in "[ab]{1,2}(/[ab]{1,2}){0,3}") {
        let policy = Policy::from_rules(&places(), [(Deny, format!("Read({content})"))]);
        let (rules, project) = (policy.in_force(), places().project);
        let path = project.join(path);
        if rules.path(Deny, Access::Read, &path, &project).is_some() {
            assert!(path.ancestors().all(|folder| rules.path_under(Deny, Access::Read, folder, &project).is_some()));
        }
    }
}
