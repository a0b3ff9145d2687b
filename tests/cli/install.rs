use crate::scratch::Scratch;

#[test]
fn install_goes_to_the_user_by_absolute_path_and_uninstall_undoes_it() {
    let (scratch, file, old) = (Scratch::new(), "../.claude/settings.json", "{\n    \"model\": \"x\"\n}\n");
    scratch.write(file, old);
    assert_eq!(scratch.run(&["install"]).stdout, "Installed the guard in ~/.claude/settings.json\n");
    assert_eq!(scratch.run(&["install", "--format", "json"]).json()["changed"], false);
    let settings: serde_json::Value = serde_json::from_str(&scratch.read(file)).unwrap();
    let group = &settings["hooks"]["PreToolUse"][0];
    assert_eq!((&group["matcher"], &group["hooks"][0]["args"][0]), (&"*".into(), &"hook".into()));
    assert!(std::path::Path::new(group["hooks"][0]["command"].as_str().unwrap()).is_absolute());
    assert_eq!(scratch.run(&["uninstall"]).code, 0);
    assert_eq!(scratch.read(file), old);
}

#[test]
fn install_says_when_the_hook_will_not_run() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(scratch.run(&["install"]).stderr.contains("disableAllHooks"));
    let managed = scratch.run(&["install", "--scope", "managed", "--managed", "etc/managed-settings.json"]);
    assert!(!managed.stderr.contains("disableAllHooks") && managed.stderr.contains("also installed"));
    assert!(scratch.read("etc/managed-settings.d/50-sayso.json").contains("PreToolUse"));
}

#[test]
fn a_file_that_can_not_be_changed_gets_the_snippet() {
    let (scratch, text) = (Scratch::new(), r#"{"hooks": {}, "hooks": {}}"#);
    let ran = scratch.write(".claude/settings.json", text).run(&["install", "--scope", "project"]);
    assert!(ran.code == 2 && ran.stderr.contains("written twice") && ran.stderr.contains("exec sayso hook"));
    assert_eq!(scratch.read(".claude/settings.json"), text);
}
