use crate::scratch::Scratch;

#[test]
fn the_page_has_every_command_with_its_options() {
    let scratch = Scratch::new();
    let page = scratch.run(&["man"]).stdout;
    assert!(page.contains(".TH sayso 1") && page.contains(r"\-\-fail\-on\-widen"), "{page}");
    let help = scratch.run(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter_map(|line| line[2..].split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)).chain(["serve approve"]) {
        assert!(page.contains(&format!(".SS \"sayso {name}\"")), "{name}");
    }
}
