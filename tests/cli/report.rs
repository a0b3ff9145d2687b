use serde_json::json;

use crate::scratch::Scratch;
use crate::transcript::Transcript;

fn used_project() -> Scratch {
    let scratch = Scratch::new();
    let permissions = json!({"allow": ["Bash(go vet *)", "Bash(python3 *)"], "deny": ["Bash(terraform *)"]});
    scratch.write(".claude/settings.json", json!({"permissions": permissions}).to_string());
    let mut transcript = Transcript::new(&scratch);
    transcript.approve(&["go test ./...", "terraform plan"]).refuse("git push -f").timestamp =
        "2026-03-04T12:00:00Z";
    let by_mode = json!({"decision": "accept", "source": "config", "reasonType": "mode"});
    for command in [
        "go test ./...",
        "go vet ./...",
        "curl -u me:hunter2secret 'https://a.test/</code><script>x()</script>\u{1b}[2J'",
    ] {
        transcript.call("Bash", json!({"command": command}), by_mode.clone());
    }
    transcript.save();
    scratch
}

#[test]
fn counts_real_prompts_apart_from_replayed_ones() {
    let report = used_project().run(&["report", "--format", "json"]).json();
    let day = |date, calls, happened, refused, today| json!({"date": date, "calls": calls, "happened": happened, "refused": refused, "unrecorded": 0, "today": today, "proposed": 1, "with_review": 1});
    assert_eq!(report["days"], json!([day("2026-03-02", 7, 7, 1, 4), day("2026-03-04", 3, 0, 0, 2)]));
    let uses: Vec<_> = report["rules_in_force"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| json!([rule["rule"], rule["calls"]]))
        .collect();
    assert_eq!(
        uses,
        [json!(["Bash(terraform *)", 3]), json!(["Bash(go vet *)", 1]), json!(["Bash(python3 *)", 0])]
    );
    let stopped: Vec<_> =
        report["stopped"].as_array().unwrap().iter().map(|call| json!([call["call"], call["by"]])).collect();
    assert_eq!(stopped, [json!(["terraform plan", "todays_rules"]), json!(["git push -f", "user"])]);
    assert_eq!(report["findings"][0]["rule"], "Bash(python3 *)");
}

#[test]
fn commands_stay_text_and_secrets_stay_out() {
    let scratch = used_project();
    let ran = scratch.run(&["report", "--html", "report.html"]);
    assert!(ran.code == 0 && ran.stdout.contains("4  Bash(go test *)"), "{}{}", ran.stdout, ran.stderr);
    let page = scratch.read("report.html");
    assert!(page.contains("&lt;/code&gt;&lt;script&gt;x()"));
    assert_eq!(page.matches("<script").count(), 1);
    for text in [&page, &scratch.run(&["learn", "--all"]).stdout] {
        assert!(text.contains("a.test") && !text.contains("hunter2secret") && !text.contains('\u{1b}'));
    }
}

#[test]
fn prompts_that_were_never_recorded_are_unknown() {
    let scratch = Scratch::new();
    let by_hook = json!({"decision": "reject", "source": "hook"});
    let mut transcript = Transcript::new(&scratch);
    transcript.call("Bash", json!({"command": "go vet"}), json!(null)).refuse("go test");
    transcript.call("Bash", json!({"command": "go build"}), by_hook).save();
    let report = scratch.run(&["report", "--format", "json", "--html", "report.html"]).json();
    assert_eq!((&report["total"]["happened"], &report["total"]["refused"]), (&json!(null), &json!(1)));
    assert!(scratch.run(&["report"]).stdout.contains("unknown  really asked"));
    let page = scratch.read("report.html");
    assert!(
        page.contains(">unknown<") && !page.contains(r#"class="dot""#) && page.contains("denied by a hook")
    );
}

#[test]
fn the_page_repeats_the_warnings() {
    let scratch = used_project();
    scratch.write(".claude/settings.local.json", "{,}").write("../cut.jsonl", "{\"a\n");
    scratch.run(&["report", "--html", "report.html", "--since", "2026-03-03", "--from", "../cut.jsonl"]);
    let page = scratch.read("report.html");
    for words in ["settings.local.json:1", "Skipped 1 line", "since 2026-03-03"] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn previews_what_a_mode_would_have_stopped() {
    let scratch = Scratch::new();
    let permissions = json!({"deny": ["Bash(git commit --amend *)"], "ask": ["Bash(go vet *)"]});
    scratch.write(".claude/settings.json", json!({"permissions": permissions}).to_string());
    Transcript::new(&scratch)
        .approve(&["git commit -a --amend", "go vet", "go test"])
        .refuse("go build")
        .save();
    let preview =
        |mode| scratch.run(&["report", "--mode", mode, "--format", "json"]).json()["preview"].clone();
    let bypassing = preview("bypassPermissions");
    let counts = ["asked", "denied", "only_by_guard", "refused_but_run"].map(|key| bypassing[key].clone());
    assert_eq!(counts, [3, 3, 3, 1]);
    assert_eq!(bypassing["stops"][0]["cause"], "Bash(go vet *)");
    assert_eq!(preview("auto")["classified"], 4);
    let shown = scratch.run(&["report", "--mode", "bypassPermissions"]).stdout;
    assert!(
        shown.contains("6 of 10 calls would have been stopped") && shown.contains("sayso install"),
        "{shown}"
    );
}

#[test]
fn the_preview_has_one_row_for_each_kind_of_safeguard_stop() {
    let scratch = Scratch::new();
    Transcript::new(&scratch)
        .approve(&["git push origin main", "git push origin master", "git push origin fix"])
        .save();
    let report = scratch.run(&["report", "--mode", "bypassPermissions", "--format", "json"]).json();
    let stops = report["preview"]["stops"].as_array().unwrap();
    assert_eq!((stops.len(), &stops[0]["calls"]), (1, &json!(6)));
    assert!(stops[0]["cause"].as_str().unwrap().starts_with("publishing safeguard"));
}

#[test]
fn no_history_is_no_error() {
    let scratch = Scratch::new();
    let ran = scratch.run(&["report", "--html", "report.html"]);
    assert!(ran.code == 0 && ran.stderr.contains("No tool calls"), "{}", ran.stderr);
    assert!(scratch.read("report.html").contains("No tool calls yet"));
}
