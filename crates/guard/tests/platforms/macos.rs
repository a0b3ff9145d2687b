use sayso_guard::{Action, MemoryDisk};

const PROJECT: &str = "/Users/jose\u{301}/app";

fn answer(rule: &str, code: &str) -> &'static str {
    let mut disk = MemoryDisk::like_macos();
    for name in ["donne\u{301}es/a.txt", "\u{e9}t\u{e9}/b.txt", "src/a.rs", ".env", "../.ssh/id_rsa"] {
        disk.add_file(format!("{PROJECT}/{name}"), "x");
    }
    disk.add_file("/private/tmp/dump/db.sql", "x");
    crate::answer(&disk, PROJECT, &[rule], &Action::bash(code))
}

#[test]
fn both_ways_to_write_an_accent_are_one_name() {
    for folder in ["donn\u{e9}es", "donne\u{301}es", "DONN\u{c9}ES", "donn?es"] {
        let rule = format!("deny Read(./{folder}/**)");
        for code in ["xxd donn*/a.txt", "grep -r x .", "cat donn\u{e9}es/a.txt", "cat donn\u{e9}*/a.txt"] {
            assert_eq!(answer(&rule, code), "deny", "{rule}: {code}");
        }
        assert_eq!(answer(&rule, "grep -r x src"), "allow");
    }
    assert_eq!(answer("deny Read(e\u{301}t\u{e9}/**)", "cat */b.txt"), "deny");
    assert_eq!(answer("deny Read(//Users/jos\u{e9}/app/.env)", "cat .env"), "deny");
}

#[test]
fn a_rule_holds_for_every_name_of_the_folder_that_it_starts_from() {
    for home in ["/users/JOS\u{c9}", "/System/Volumes/Data/Users/jos\u{e9}", "/tmp/../../Users/jos\u{e9}"] {
        assert_eq!(answer("deny Read(~/.ssh/**)", &format!("cat {home}/.SSH/id_rsa")), "deny", "{home}");
        assert_eq!(answer("deny Read(/.env)", &format!("cd {home}/App && cat .Env")), "deny", "{home}");
        assert_eq!(answer("deny Edit(/new/**)", &format!("touch {home}/APP/new/a")), "deny", "{home}");
    }
    assert_eq!(answer("deny Read(~/.ssh/**)", "grep -r x /System/Volumes/Data"), "deny");
}

#[test]
fn tmp_is_under_private() {
    for folder in ["/tmp", "/TMP", "/private/tmp", "/System/Volumes/Data/private/tmp"] {
        let code = format!("cat {folder}/dump/db.sql");
        assert_eq!(answer("deny Read(//private/tmp/dump/**)", &code), "deny", "{folder}");
    }
}
