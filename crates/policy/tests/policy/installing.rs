use sayso_policy::Scope::{self, Managed, Project, User};
use sayso_policy::install::{Setup, remove};

use crate::{places, policy};

fn setup(scope: Scope) -> Setup {
    Setup { scope, program: "/opt/my tools/sayso".into(), observe: false, log: None }
}

#[test]
fn installing_is_idempotent_and_uninstalling_restores_the_bytes() {
    let theirs =
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo sayso hook"}]}]}}"#;
    for (scope, old) in [(User, "{\r\n\t\"model\": \"x\"\r\n}"), (Project, theirs), (User, "{}\n")] {
        let new = setup(scope).insert(old, &places()).unwrap();
        assert!(!policy(&[(scope, old)]).is_guarded() && policy(&[(scope, &new)]).is_guarded());
        assert_eq!(setup(scope).insert(&new, &places()).unwrap(), new);
        assert_eq!(remove(&new).unwrap(), old);
    }
}

#[test]
fn another_form_is_replaced_and_its_neighbour_kept() {
    let old = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
        {"type": "command", "command": "sayso hook"}, {"type": "command", "command": "lint"}]}]}}"#;
    let observing = Setup { observe: true, log: Some("/home/dev/a b.jsonl".into()), ..setup(Project) };
    let policy = policy(&[(Project, &observing.insert(old, &places()).unwrap())]);
    let [guard] = &policy.guard_installations()[..] else { panic!("not exactly one") };
    assert_eq!((guard.observing, guard.log.as_deref()), (true, Some("$HOME/a b.jsonl")));
    assert!(!policy.is_guarded() && policy.hooks().any(|(_, hook)| hook.command == "lint"));
}

#[test]
fn only_a_managed_hook_outlasts_a_project_that_disables_hooks() {
    let hook = setup(User).insert("", &places()).unwrap();
    let plugin = r#"{"enabledPlugins": {"sayso@tools": true}}"#;
    let off = (Project, r#"{"disableAllHooks": true}"#);
    assert!(policy(&[(Managed, &hook), off]).is_guarded());
    assert!(policy(&[(User, plugin)]).is_guarded());
    for user in [&hook, plugin] {
        assert!(!policy(&[(User, user), off]).is_guarded());
        assert!(!policy(&[(User, user), (Managed, r#"{"allowManagedHooksOnly": true}"#)]).is_guarded());
    }
}
