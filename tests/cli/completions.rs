use crate::scratch::Scratch;

#[test]
fn completions_name_the_commands() {
    let ran = Scratch::new().run(&["completions", "zsh"]);
    assert_eq!(ran.code, 0);
    assert!(ran.stdout.starts_with("#compdef sayso"));
}
