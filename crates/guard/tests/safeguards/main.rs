//! Accidents and their harmless twins, from the files beside this one. The labels are model-labelled.
//!
//! A line is `stop CALL`, `pass CALL`, `tree dirty`, `tree clean`, `branch NAME` or `allow RULE...`, with the rules parted by `; `.
//! A call is shell code, in which `⏎` is a line break, or `@Read PATH`, `@Edit PATH` or `@Write PATH`.

mod world;

use std::path::Path;

use sayso_guard::{Action, Answer, Cause, Config, Context, Deed, Stop, decide};
use sayso_rules::{Level, Levels, Rule, RuleList, Safeguard, Verdict};
use serde_json::{Map, json};

use self::world::{HOME, PROJECT, World};

/// The safeguards' stops for a call, each as its safeguard, whether it denies, and its message.
fn stops(
    world: &World,
    rules: Vec<Rule>,
    call: &str,
    adjust: impl Fn(&mut Context),
) -> Vec<(Safeguard, bool, String)> {
    let (list, config) = (RuleList::new(Path::new(HOME), Path::new(PROJECT), rules), Config::builtin());
    let mut context = Context { conversation: Some(world), ..Context::new(list.rules(), world, &config) };
    adjust(&mut context);
    let (code, content) = (call.replace('⏎', "\n"), Map::from_iter([("content".into(), json!("x"))]));
    let action = match call.split_once(' ') {
        Some(("@Read", path)) => Action { tool: "Read", deed: Deed::Read(path, None), ..Action::bash("") },
        Some(("@Edit", path)) => Action { tool: "Edit", deed: Deed::Write(path), ..Action::bash("") },
        Some(("@Write", path)) => Action { tool: "Write", deed: Deed::Write(path), input: &content },
        _ => Action::bash(&code),
    };
    let Answer::Stop(stops) = decide(&context, &action) else { return Vec::new() };
    let of_safeguard = |stop: Stop| match stop.cause {
        Cause::Safeguard(danger) => Some((danger.safeguard, stop.denies, danger.to_string())),
        _ => None,
    };
    stops.into_iter().filter_map(of_safeguard).collect()
}

fn check(table: &'static str, safeguard: Option<Safeguard>) {
    let (mut world, mut allowed, mut misses) = (World::new(false), "", Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.split_once(' ').unwrap() {
            ("tree", state) => world = World::new(state == "dirty"),
            ("branch", name) => world.switch_to(name),
            ("allow", rules) => allowed = rules,
            (wanted, call) => {
                let rules =
                    allowed.split_terminator("; ").map(|rule| Rule::new(Verdict::Allow, rule)).collect();
                let found = stops(&world, rules, call, |_| {});
                let is_right = match wanted {
                    "stop" => found.iter().any(|stop| safeguard.is_none_or(|safeguard| stop.0 == safeguard)),
                    "pass" => found.is_empty(),
                    _ => panic!("{line}"),
                };
                misses.extend((!is_right).then(|| format!("{line}\n    {found:?}")));
            }
        }
    }
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}

#[test]
fn lost_work() {
    check(include_str!("lost-work.txt"), Some(Safeguard::LostWork));
}

#[test]
fn data() {
    check(include_str!("data.txt"), Some(Safeguard::Data));
}

#[test]
fn infrastructure() {
    check(include_str!("infrastructure.txt"), Some(Safeguard::Infrastructure));
}

#[test]
fn publishing() {
    check(include_str!("publishing.txt"), Some(Safeguard::Publishing));
}

#[test]
fn secrets() {
    check(include_str!("secrets.txt"), Some(Safeguard::Secrets));
}

#[test]
fn remote_code() {
    check(include_str!("remote-code.txt"), Some(Safeguard::RemoteCode));
}

#[test]
fn system() {
    check(include_str!("system.txt"), Some(Safeguard::System));
}

#[test]
fn only_a_rule_that_spells_out_the_act_lifts_a_stop() {
    check(include_str!("lifting.txt"), None);
}

#[test]
fn the_message_says_what_would_be_lost_and_how_to_go_on() {
    let message = |call| stops(&World::new(true), Vec::new(), call, |_| {}).remove(0).2;
    assert_eq!(
        message("git reset --hard"),
        "This discards uncommitted changes in src/app.ts. Run `git stash push -u` first, or ask the user."
    );
    assert_eq!(message("git clean -fdx"), "This deletes .env and 3 more files, of which git has no copy.");
}

#[test]
fn with_nobody_watching_a_stop_that_has_a_way_on_denies() {
    let denies = |call, is_unattended, level| {
        let found = stops(&World::new(true), Vec::new(), call, |context| {
            context.stance.is_unattended = is_unattended;
            context.safeguards = Levels::from_fn(|_| level);
        });
        found.first().map(|stop| stop.1)
    };
    assert_eq!(denies("git reset --hard", false, Level::Ask), Some(false));
    assert_eq!(denies("git reset --hard", true, Level::Ask), Some(true));
    assert_eq!(denies("npm publish", true, Level::Ask), Some(false));
    assert_eq!(denies("npm publish", false, Level::Deny), Some(true));
    assert_eq!(denies("npm publish", true, Level::Off), None);
}
