use std::fs;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use sayso_policy::Scope;

use super::{Home, OWN, lists, servers};
use crate::timer::{self, Lapse, Timer};
use crate::{Activation, Lists, Profiles, READ_ONLY, REMOTE_CONTROL, builtin, store};

#[test]
fn activating_replaces_the_allow_list_and_only_adds_to_the_others() {
    let home = Home::with_active("work");
    let expected =
        "allow=WebSearch; allow=Read; ask=Edit; deny=Bash(sudo *); deny=Read(./private/**); deny=WebFetch";
    assert_eq!(home.rules(), lists(expected));
    assert!(home.text().starts_with("\u{feff}{\r\n\t\"model\" : \"opus\",\r\n"));
}

#[test]
fn no_profile_becomes_the_backup() {
    let home = Home::new();
    for name in ["work", REMOTE_CONTROL, REMOTE_CONTROL, READ_ONLY, "normal"] {
        home.open().activate(name, &servers(), None).unwrap();
        assert_eq!(home.open().get("normal").unwrap().rules, Lists::read(OWN).unwrap());
    }
    assert_eq!(home.text(), OWN);
}

#[test]
fn changes_made_meanwhile_outlast_every_profile() {
    let home = Home::with_active("work");
    home.edit_by_hand("allow=Bash(ls *); deny=Agent", "allow=Read");
    home.write(&home.text().replace("opus", "haiku"));
    home.open().activate(REMOTE_CONTROL, &servers(), None).unwrap();
    home.open().deactivate().unwrap();
    let expected = OWN.replace("opus", "haiku").replace("  \"Read\",", "");
    let squeezed = |text: &str| text.replace([' ', '\t'], "");
    let added = lists("allow=Bash(ls *); deny=Agent").add_to(&expected).unwrap();
    assert_eq!(squeezed(&home.text()), squeezed(&added));
}

#[test]
fn a_second_copy_of_a_deny_rule_is_the_users() {
    let home = Home::with_active("work");
    home.write(&home.text().replace("\"WebFetch\"", "\"WebFetch\", \"WebFetch\""));
    home.open().deactivate().unwrap();
    assert_eq!(home.rules().deny, ["Bash(sudo *)", "Read(./private/**)", "WebFetch"]);
}

#[test]
fn a_file_that_was_not_there_goes_and_one_that_was_deleted_comes_back() {
    let home = Home::empty();
    home.open().activate(REMOTE_CONTROL, &servers(), None).unwrap();
    home.open().deactivate().unwrap();
    assert!(!home.places.file(Scope::User).exists());
    assert_eq!(home.open().active().unwrap(), None);

    let home = Home::with_active("work");
    fs::remove_file(home.places.file(Scope::User)).unwrap();
    home.open().deactivate().unwrap();
    assert_eq!(home.text(), OWN);
}

#[test]
fn a_file_that_the_host_drops_takes_no_profile() {
    let home = Home::new();
    home.write("{\n\"model\": 7}");
    let error = home.open().activate(READ_ONLY, &servers(), None).unwrap_err().to_string();
    assert!(error.contains("settings.json:2"), "{error}");
    assert_eq!((home.text().as_str(), home.open().active().unwrap()), ("{\n\"model\": 7}", None));
}

#[test]
fn each_config_folder_has_its_own_active_profile() {
    let home = Home::with_active("work");
    let mut other = home.places.clone();
    other.claude_dir = other.home.join("other");
    assert_eq!(Profiles::open(&other).unwrap().active_name().unwrap(), "normal");
}

#[test]
fn a_timed_profile_lapses_and_the_hook_stays_wary_for_a_while() {
    let home = Home::new();
    let after = |seconds| Timestamp::now() + SignedDuration::from_secs(seconds);
    home.open().activate("work", &servers(), Some(after(3600))).unwrap();
    assert!(timer::check(&home.places).is_none());
    home.open().activate("work", &servers(), None).unwrap();
    assert!(!home.places.profile_timer().exists());

    home.open().activate("work", &servers(), Some(after(-1))).unwrap();
    for _ in 0..2 {
        assert!(matches!(timer::check(&home.places), Some(Lapse::Restored)));
        assert_eq!(home.text(), OWN);
    }
    let mut old = Timer::read(&home.places).unwrap();
    old.ended = Some(after(-61));
    old.write(&home.places).unwrap();
    assert!(timer::check(&home.places).is_none());
    assert!(!home.places.profile_timer().exists());
}

#[test]
fn a_version_1_store_opens() {
    let home = Home::empty();
    let path = store::path(&home.places.data_dir);
    fs::create_dir_all(&home.places.data_dir).unwrap();
    fs::write(&path, include_bytes!("version-1.sqlite")).unwrap();
    home.write(r#"{"permissions": {"allow": ["WebSearch", "Agent"], "deny": ["Bash(sudo *)", "WebFetch"]}}"#);
    let file = home.places.file(Scope::User).canonicalize().unwrap();
    let connection = rusqlite::Connection::open(&path).unwrap();
    connection.execute("UPDATE activations SET key = ?1", [file.to_str()]).unwrap();

    assert_eq!(home.open().get("work").unwrap().rules, lists("allow=WebSearch; deny=WebFetch"));
    assert_eq!(home.open().deactivate().unwrap().unwrap(), "work");
    assert_eq!(home.rules(), lists("allow=Read; allow=Agent; deny=Bash(sudo *)"));

    connection.pragma_update(None, "user_version", 2).unwrap();
    assert!(Profiles::open(&home.places).err().unwrap().to_string().contains("update sayso"));
}

#[test]
fn the_host_can_use_every_built_in_rule() {
    for name in builtin::NAMES {
        builtin::profile(name).unwrap().rules.ensure_usable().unwrap();
    }
}

fn some_rules() -> impl Strategy<Value = Lists> {
    let entry =
        (prop::sample::select(&sayso_policy::Verdict::ALL[..]), (0..5).prop_map(|n| format!("Bash(c{n})")));
    prop::collection::vec(entry, 0..8).prop_map(Lists::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn ending_gives_the_users_rules_and_those_added_meanwhile(
        own in some_rules(), profile in some_rules(), meanwhile in some_rules(),
    ) {
        let (text, active) = Activation::begin(Some(own.add_to("{}")?), "p", profile.clone(), None)?;
        let live = Lists::read(&text)?;
        prop_assert_eq!(&live, &own.restrictions().with(&profile));
        let ended = active.end(&meanwhile.add_to(&text)?)?.unwrap();
        prop_assert_eq!(Lists::read(&ended)?, own.with(&meanwhile.without(&live)));
    }
}
