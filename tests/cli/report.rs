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
    let day = |date, calls, happened, today| json!({"date": date, "calls": calls, "happened": happened, "unrecorded": 0, "today": today, "proposed": 1});
    assert_eq!(report["days"], json!([day("2026-03-02", 7, 7, 4), day("2026-03-04", 3, 0, 2)]));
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
fn no_history_is_no_error() {
    let scratch = Scratch::new();
    let ran = scratch.run(&["report", "--html", "report.html"]);
    assert!(ran.code == 0 && ran.stderr.contains("No tool calls"), "{}", ran.stderr);
    assert!(scratch.read("report.html").contains("No tool calls yet"));
}
