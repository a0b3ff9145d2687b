use super::{Home, OWN, change, lists, servers};
use crate::{Lists, READ_ONLY, Servers, builtin};

#[test]
fn a_change_of_the_active_profile_reaches_the_file_and_spares_the_users_rules() {
    let home = Home::with_active("work");
    let wanted = change("allow=Agent; deny=Skill", "deny=Bash(sudo *); deny=WebFetch; ask=Edit");
    home.open().edit("work", &wanted, &servers()).unwrap();
    let expected =
        "allow=WebSearch; allow=Read; allow=Agent; deny=Bash(sudo *); deny=Read(./private/**); deny=Skill";
    assert_eq!(home.rules(), lists(expected));
    home.open().deactivate().unwrap();
    assert_eq!(home.text(), OWN);
}

#[test]
fn a_change_does_not_bring_back_an_allow_that_was_removed_by_hand() {
    let home = Home::with_active("work");
    home.edit_by_hand("allow=Skill", "allow=WebSearch");
    home.open().edit("work", &change("allow=Agent", ""), &servers()).unwrap();
    assert_eq!(home.rules().allow, ["Read", "Skill", "Agent"]);
    assert_eq!(home.open().live().unwrap().1, change("allow=Skill", "allow=WebSearch"));
}

#[test]
fn sync_moves_allow_rules_into_the_profile_and_shares_deny_rules() {
    let home = Home::with_active("work");
    home.edit_by_hand("allow=Skill; deny=Agent", "allow=WebSearch");
    assert_eq!(home.open().sync().unwrap(), change("allow=Skill; deny=Agent", "allow=WebSearch"));
    assert!(home.open().live().unwrap().1.is_empty());
    let expected = "allow=Read; allow=Skill; ask=Edit; deny=Bash(sudo *); deny=WebFetch; deny=Agent";
    assert_eq!(home.open().get("work").unwrap().rules, lists(expected));
    home.open().deactivate().unwrap();
    assert_eq!(home.rules(), Lists::read(OWN).unwrap().with(&lists("deny=Agent")));
}

#[test]
fn a_star_in_a_servers_name_stands_for_the_configured_servers() {
    let home = Home::with_active("work");
    home.open().edit("work", &change("allow=mcp__bach-*__*; deny=mcp__s*__*", ""), &servers()).unwrap();
    assert_eq!(home.rules().allow[2..], ["mcp__bach-files__*", "mcp__bach-code__*"]);
    assert_eq!(home.rules().deny.last().unwrap(), "mcp__s*__*");

    home.open().edit("work", &change("", "allow=Read"), &Servers::default()).unwrap();
    home.edit_by_hand("", "allow=mcp__bach-code__*");
    home.open().sync().unwrap();
    assert_eq!(home.open().get("work").unwrap().rules.allow, ["WebSearch", "mcp__bach-files__*"]);
    assert_eq!(home.rules().allow, ["WebSearch", "mcp__bach-files__*"]);
}

#[test]
fn under_a_profile_the_users_new_deny_holds_at_once_and_their_allow_waits() {
    let home = Home::with_active("work");
    let wanted = change("allow=Agent; deny=Skill; deny=WebFetch", "deny=Bash(sudo *); allow=Read");
    home.open().edit("normal", &wanted, &servers()).unwrap();
    assert_eq!(home.rules().allow, ["WebSearch", "Read"]);
    assert_eq!(home.rules().deny, ["Bash(sudo *)", "Read(./private/**)", "WebFetch", "Skill"]);
    home.edit_by_hand("ask=LSP", "");
    home.open().deactivate().unwrap();
    let expected =
        "allow=Bash(make *); allow=Agent; ask=LSP; deny=Read(./private/**); deny=WebFetch; deny=Skill";
    assert_eq!(home.rules(), lists(expected));
}

#[test]
fn reset_brings_the_defaults_back_to_the_file_too() {
    let home = Home::with_active(READ_ONLY);
    home.open().edit(READ_ONLY, &change("allow=Agent", "deny=Bash"), &servers()).unwrap();
    home.edit_by_hand("", "deny=Edit");
    home.open().reset(READ_ONLY, &servers()).unwrap();
    assert_eq!(home.open().get(READ_ONLY).ok(), builtin::profile(READ_ONLY));
    assert!(home.open().live().unwrap().1.is_empty());
    assert!(home.rules().allow.is_empty());
}

#[test]
fn rules_that_do_nothing_or_undo_the_users_are_refused() {
    let home = Home::new();
    for (rule, why) in [("deny=bash(rm *)", "write Bash(rm *)"), ("deny=Read(!private)", "take back")] {
        let error = home.open().edit("work", &change(rule, ""), &servers()).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}
