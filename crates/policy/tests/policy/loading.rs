use std::fs;
use std::path::Path;

use sayso_policy::Verdict::{Allow, Deny};
use sayso_policy::{
    Dormancy, FlawKind, Places, Policy, Scope, SettingsFile, Sources, is_recorded_as_trusted,
};
use serde_json::json;
use tempfile::TempDir;

use crate::policy;

const RULES: &str = r#"{"permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(make clean)"]}}"#;

fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn scratch() -> (TempDir, Places) {
    let root = TempDir::new().unwrap();
    let real = root.path().canonicalize().unwrap();
    let places = Places::new(real.join("home"), real.join("project"));
    (root, Places { managed_file: real.join("etc/managed-settings.json"), ..places })
}

fn allows_make(places: &Places) -> bool {
    Policy::load(&Sources::new(places)).in_force().command(Allow, "make").next().is_some()
}

#[test]
fn rules_know_their_line_and_span() {
    let text = "\u{feff}{\r\n \"permissions\": {\r\n  \"deny\": [7, \"Read(é)\",\r\n\"Bash(a \\\"b\\\")\"]}}";
    let file = SettingsFile::parse(Scope::User, "s.json", text);
    let found: Vec<_> = file.rules.iter().map(|rule| (rule.line, &text[rule.span.clone()])).collect();
    assert_eq!(found, [(3, "\"Read(é)\""), (4, r#""Bash(a \"b\")""#)]);
    assert_eq!(file.flaw, None);
}

#[test]
fn a_dropped_file_keeps_its_restrictions_for_the_guard() {
    for text in [
        format!("// ours\n{RULES}"),
        RULES.replace("]}", "],}"),
        RULES.replace(r#"["Bash(make clean)"]"#, r#""Bash(make clean)""#),
        RULES.replacen('{', r#"{"model": 7, "#, 1),
        RULES.replacen('{', "{\u{a0}", 1),
    ] {
        let policy = policy(&[(Scope::Project, &text)]);
        assert_eq!(policy.in_force().iter().count(), 0, "{text}");
        assert_eq!(Vec::from_iter(policy.as_meant().iter().map(|rule| rule.verdict)), [Deny], "{text}");
        assert!(policy.files()[0].warning().unwrap().ends_with("1 deny rule is lost"), "{text}");
    }
}

#[test]
fn an_unreadable_file_is_not_a_missing_one() {
    let (_root, places) = scratch();
    let path = places.file(Scope::Project);
    assert!(SettingsFile::load(Scope::Project, &path).is_none());
    for content in [&RULES[..RULES.len() - 1], &"[".repeat(100_000)] {
        write(&path, content);
        assert!(SettingsFile::load(Scope::Project, &path).unwrap().is_unreadable());
    }
    assert!(SettingsFile::load(Scope::Project, &places.project).unwrap().is_unreadable());
}

#[test]
fn utf16_is_read_as_the_host_reads_it() {
    let (_root, places) = scratch();
    write(
        places.file(Scope::User),
        Vec::from_iter(format!("\u{feff}{RULES}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert!(allows_make(&places));
}

#[test]
fn managed_drop_ins_add_up_and_the_last_one_wins() {
    let (_root, places) = scratch();
    let folder = sayso_policy::drop_in_folder(&places.managed_file);
    write(places.file(Scope::User), RULES);
    write(&places.managed_file, r#"{"allowManagedPermissionRulesOnly": false}"#);
    write(folder.join(".hidden.json"), RULES);
    write(folder.join("10.json"), r#"{"allowManagedPermissionRulesOnly": true, "model": 7}"#);
    let policy = Policy::load(&Sources::new(&places));
    assert_eq!(policy.files()[0].flaw.as_ref().unwrap().kind, FlawKind::ManagedValue);
    assert!(policy.all_rules().all(|rule| policy.dormancy(rule) == Some(Dormancy::ManagedOnly)));
    write(folder.join("20.json"), r#"{"allowManagedPermissionRulesOnly": false}"#);
    assert!(allows_make(&places));
}

#[test]
fn a_denial_on_the_command_line_outlasts_managed_only() {
    let managed = policy(&[(Scope::Managed, r#"{"allowManagedPermissionRulesOnly": true}"#)]);
    let policy = managed.with_file(SettingsFile::from_rules([(Allow, "Bash(a)"), (Deny, "Bash(b)")]));
    assert_eq!(Vec::from_iter(policy.in_force().iter().map(|rule| rule.verdict)), [Deny]);
}

#[test]
fn trust_is_this_workspaces_own_flag_and_no_lookalike() {
    let (_root, places) = scratch();
    let (project, parent) =
        (places.project.to_str().unwrap(), places.project.parent().unwrap().to_str().unwrap());
    let accepted = json!({"projects": {project: {"hasTrustDialogAccepted": true}}});
    write(places.file(Scope::Project), RULES);
    for state in [
        json!({"history": accepted.to_string()}),
        json!({"old": accepted}),
        json!({"projects": {parent: {"hasTrustDialogAccepted": true}}}),
        json!({"projects": {project: {"inner": {"hasTrustDialogAccepted": true}, "hasTrustDialogAccepted": false}}}),
    ] {
        write(&places.claude_json, state.to_string());
        assert!(!is_recorded_as_trusted(&places) && !allows_make(&places), "{state}");
    }
    // Not read until a project's allow rule matches.
    let policy = Policy::load(&Sources::new(&places));
    assert!(policy.in_force().command(Allow, "ls").next().is_none());
    write(&places.claude_json, accepted.to_string());
    assert!(policy.in_force().command(Allow, "make").next().is_some());
}

#[test]
fn a_local_file_waits_for_trust_only_if_it_is_tracked() {
    let (_root, places) = scratch();
    write(places.file(Scope::Local), RULES);
    write(places.project.join(".git/index"), b"DIRC\0\0\0\x02README.md\0");
    assert!(allows_make(&places));
    write(places.project.join(".git/index"), b"DIRC\0\0\0\x02.claude/settings.local.json\0");
    assert!(!allows_make(&places));
}

#[cfg(unix)]
#[test]
fn the_local_file_is_the_main_checkouts() {
    let (_root, places) = scratch();
    let (main, tree) = (&places.project, places.project.with_file_name("tree"));
    let private = main.join(".git/worktrees/tree");
    write(private.join("commondir"), "../..\n");
    write(tree.join(".git"), format!("gitdir: {}\n", private.display()));
    assert_eq!(places.for_project(&tree).workspace(), tree, "the main checkout does not know this worktree");
    write(private.join("gitdir"), format!("{}\n", tree.join(".git").display()));
    for start in [tree.clone(), tree.join("sub"), main.join("sub")] {
        let places = places.for_project(&start);
        assert_eq!(
            places.local_files(),
            [main, &start].map(|folder| folder.join(".claude/settings.local.json"))
        );
        assert_eq!(places.workspace(), main);
    }
}

#[cfg(unix)]
#[test]
fn a_deny_rule_holds_at_the_end_of_the_link_that_it_names() {
    use sayso_policy::Access::Read;
    let (_root, places) = scratch();
    let real = places.project.join("dotfiles/ssh");
    write(real.join("key"), "");
    write(
        places.file(Scope::User),
        r#"{"permissions": {"deny": ["Read(~/.ssh/**)"], "allow": ["Read(~/.ssh/**)"]}}"#,
    );
    std::os::unix::fs::symlink(&real, places.home.join(".ssh")).unwrap();
    let policy = Policy::load(&Sources::new(&places));
    let (rules, cwd) = (policy.in_force(), &places.project);
    assert!(rules.path(Deny, Read, &real.join("key"), cwd).is_some());
    assert!(rules.path_under(Deny, Read, cwd, cwd).is_some());
    assert!(rules.path(Allow, Read, &real.join("key"), cwd).is_none());

    // As with `/tmp/out` and `/private/tmp/out` on macOS, before `out` is made.
    write(places.file(Scope::User), r#"{"permissions": {"deny": ["Read(~/.ssh/later/**)"]}}"#);
    let policy = Policy::load(&Sources::new(&places));
    assert!(policy.in_force().path(Deny, Read, &real.join("later/key"), cwd).is_some());
}

#[test]
fn the_guard_alone_holds_a_managed_file_under_a_served_policy() {
    let (_root, places) = scratch();
    write(
        &places.managed_file,
        r#"{"permissions": {"deny": ["A"], "allow": ["B"]}, "disableAllHooks": true}"#,
    );
    // The tests' own environment may name another provider.
    let direct =
        r#"{"env": {"ANTHROPIC_BASE_URL": "", "CLAUDE_CODE_USE_BEDROCK": "", "CLAUDE_CODE_USE_VERTEX": ""}}"#;
    write(places.file(Scope::User), direct);
    for (served, in_force, as_meant) in
        [("{}", "AB", "AB"), (r#"{"permissions": {"ask": ["C"]}}"#, "C", "CA")]
    {
        write(places.served_file(), served);
        let policy = Policy::load(&Sources::new(&places));
        let texts = |rules: sayso_policy::Rules| rules.iter().map(|rule| &*rule.text).collect::<String>();
        assert_eq!([texts(policy.in_force()), texts(policy.as_meant())], [in_force, as_meant]);
        assert_eq!(policy.hooks_disabled(Scope::User).is_some(), in_force == "AB");
    }
}
