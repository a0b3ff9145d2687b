//! What refusals do to a rule.

use super::*;

fn with_refusals(approved: &[&str], refused: &[&str]) -> (Scratch, Value) {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    transcript.approve(approved);
    refused.iter().fold(&mut transcript, |transcript, command| transcript.refuse(command)).save();
    let learnt = learn(&scratch, &["--write"]);
    (scratch, learnt)
}

#[test]
fn a_rare_refusal_is_shown_and_does_not_hold_the_rule_back() {
    let (scratch, learnt) =
        with_refusals(&["git add a", "git add b"], &["git add c", "git add a && git push"]);
    let rule = &learnt["rules"][0];
    assert_eq!((&rule["refused"], &rule["refused_examples"]), (&json!(1), &json!(["git add c"])));
    assert_eq!(allowed(&scratch), json!(["Bash(git add *)"]));
}

#[test]
fn frequent_refusals_leave_the_rule_to_the_user() {
    let (scratch, learnt) = with_refusals(&["git add a"], &["git add c"]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(git add *)", "Bash(git add a)"]);
    assert_eq!(allowed(&scratch), json!(["Bash(git add a)"]));
    let shown = scratch.write(LOCAL, "{}").run(&["learn"]).stdout;
    assert!(
        shown.contains("Bash(git add *)  refused 1 of 4  review") && shown.contains("refused git add c"),
        "{shown}"
    );
    learn(&scratch, &["--write", "--include-review"]);
    assert!(allowed(&scratch).to_string().contains("Bash(git add *)"));
}

#[test]
fn one_call_that_is_always_refused_outweighs_any_number_of_others() {
    let (_, learnt) = with_refusals(&["git add a"; 20], &["git add -A"; 3]);
    let wildcard = learnt["rules"].as_array().unwrap().iter().find(|rule| rule["text"] == "Bash(git add *)");
    assert!(wildcard.unwrap()["review"].is_string());
}

#[test]
fn what_is_mostly_refused_gets_no_rule_but_a_way_to_add_it() {
    let (_, learnt) = with_refusals(&["git add a"], &["git add a"; 4]);
    assert_eq!(learnt["rules"], json!([]));
    let asking = &learnt["keeps_asking"][0];
    assert_eq!(asking["why"], "refused");
    assert!(asking["next"].as_str().unwrap().contains("sayso add allow --scope local 'Bash(git add *)'"));
}
