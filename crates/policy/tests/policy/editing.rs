use proptest::prelude::*;
use sayso_policy::Verdict::{Allow, Deny};
use sayso_policy::edit::{add_rules, remove_key, remove_rules, set_key};
use serde_json::{Value, json};

#[test]
fn a_new_rule_follows_the_layout_around_it() {
    for (old, new) in [
        ("", "{\n  \"permissions\": {\n    \"deny\": [\n      \"X\"\n    ]\n  }\n}\n"),
        (r#"{"permissions":{"deny":["A"]}}"#, r#"{"permissions":{"deny":["A","X"]}}"#),
        (r#"{"n": 1.50}"#, r#"{"n": 1.50, "permissions": {"deny": ["X"]}}"#),
        (
            "{\n\t\"permissions\": { \"deny\": [ \"A\" ] }\n}",
            "{\n\t\"permissions\": { \"deny\": [ \"A\", \"X\" ] }\n}",
        ),
        (
            "\u{feff}{\r\n\t\"permissions\": {\r\n\t\t\"deny\": []\r\n\t}\r\n}",
            "\u{feff}{\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\r\n\t\t\t\"X\"\r\n\t\t]\r\n\t}\r\n}",
        ),
    ] {
        assert_eq!(add_rules(old, Deny, &["X", "X"]).unwrap(), new);
    }
}

#[test]
fn what_can_not_be_changed_safely_is_refused_with_its_line() {
    for (text, cause) in [
        ("{\n// ours\n}", "a comment"),
        ("{\"permissions\": {},\n\"permissions\": {}}", "`permissions` is written twice"),
        ("{\"permissions\":\n[]}", "`permissions` is not an object"),
        ("{\"permissions\": {\"deny\":\n\"A\"}}", "`permissions.deny` is not a list"),
    ] {
        let error = add_rules(text, Deny, &["X"]).unwrap_err();
        assert!(error.line == 2 && error.cause.starts_with(cause), "{error}");
    }
}

#[test]
fn keys_are_set_and_removed() {
    let old = "{\n  \"a\": 1e0,\n  \"b\": 2\n}\n";
    let new = set_key(old, &["c", "d"], &json!(true)).unwrap();
    assert_eq!(new, "{\n  \"a\": 1e0,\n  \"b\": 2,\n  \"c\": {\n    \"d\": true\n  }\n}\n");
    assert_eq!(remove_key(&new, &["c"]).unwrap(), old);
    assert_eq!(set_key(old, &["b"], &json!("x")).unwrap(), old.replace('2', "\"x\""));
    assert_eq!(remove_key(old, &["z", "a"]).unwrap(), old);
}

/// A settings text with arbitrary space between its tokens, and the rules in it.
fn settings() -> impl Strategy<Value = (String, Vec<String>)> {
    let gaps = prop::collection::vec("( |\t|\n|\r\n){0,3}", 1..9);
    (prop::collection::vec("[a-cé\"\\\\,\\]]{1,3}", 1..5), gaps, "\u{feff}?").prop_map(
        |(rules, gaps, bom)| {
            let list = Vec::from_iter(rules.iter().map(|rule| json!(rule).to_string())).join("~,~");
            let shape =
                format!(r#"~{{~"n"~:~1.50~,~"permissions"~:~{{~"allow"~:~[~{list}~]~,~"x":"\u00e9"~}}~}}~"#);
            (
                shape.split('~').zip(gaps.iter().cycle()).fold(bom, |text, (token, gap)| text + token + gap),
                rules,
            )
        },
    )
}

fn read(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

/// Whether `long` is `short` with one stretch of bytes put in.
fn is_one_insertion(short: &str, long: &str) -> bool {
    let same = short.bytes().zip(long.bytes()).take_while(|(a, b)| a == b).count();
    long.as_bytes()[same..].ends_with(&short.as_bytes()[same..])
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn adding_is_one_insertion_that_removing_undoes((old, rules) in settings(), rule in "N.{0,4}") {
        let new = add_rules(&old, Allow, &[&rule]).unwrap();
        assert!(is_one_insertion(&old, &new));
        assert_eq!(read(&new)["permissions"]["allow"], json!([rules, vec![rule.clone()]].concat()));
        assert_eq!(add_rules(&new, Allow, &[&rule]).unwrap(), new);
        assert_eq!(remove_rules(&new, Allow, &[&rule]).unwrap(), old);
        assert!(is_one_insertion(&old, &add_rules(&old, Deny, &[&rule]).unwrap()));
    }

    #[test]
    fn removing_takes_only_that_rule((old, mut rules) in settings(), pick in any::<prop::sample::Index>()) {
        let rule = pick.get(&rules).clone();
        let new = remove_rules(&old, Allow, &[&rule]).unwrap();
        let count = rules.len();
        rules.retain(|other| *other != rule);
        assert_eq!(read(&new)["permissions"]["allow"], json!(rules));
        assert!(count - rules.len() > 1 || is_one_insertion(&new, &old));
    }
}
