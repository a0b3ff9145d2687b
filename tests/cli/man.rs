use crate::scratch::Scratch;

#[test]
fn the_page_has_every_command_with_its_options() {
    let scratch = Scratch::new();
    let page = scratch.run(&["man"]).stdout;
    assert!(page.contains(".TH sayso 1") && page.contains(r"\-\-fail\-on\-widen"), "{page}");
    let help = scratch.run(&["--help"]).stdout;
    let listed = help.lines().take_while(|line| *line != "Options:");
    let names: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert_eq!(names[..3], ["init", "explain", "doctor"]);
    for name in names.into_iter().filter(|name| !name.is_empty()).chain(["serve approve"]) {
        assert!(page.contains(&format!(".SS \"sayso {name}\"")), "{name}");
    }
}
