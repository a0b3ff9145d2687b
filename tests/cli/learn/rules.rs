//! What becomes a rule, and what never does.

use super::*;

#[test]
fn generalises_to_the_subcommand_and_ranks_by_prompts() {
    let commands = [
        "go test ./a",
        "go test -run X ./b 2>&1 | tail -5",
        "go test ./c",
        "git commit -m one",
        "git commit -m 'two words'",
        "ls",
    ];
    let learnt = after(&commands, &[]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(git commit *)", "Bash(go test *)"]);
    assert_eq!(
        (&learnt["rules"][0]["text"], &learnt["rules"][0]["prompts"]),
        (&json!("Bash(go test *)"), &json!(9))
    );
    assert_eq!(
        learnt["total"],
        json!({"calls": 18, "happened": 18, "refused": 0, "unrecorded": 0, "today": 15, "proposed": 0, "with_review": 0})
    );
}

#[test]
fn never_learns_what_is_dangerous_under_any_wrapper() {
    let dangers = [
        "git push origin main",
        "npm publish",
        "rm -rf build",
        "python3 -c 'print(1)'",
        "node -e 1",
        "curl https://a.test",
        "npm run deploy",
        "gh pr merge 1",
        "git stash drop",
    ];
    let wrappers = [
        "",
        "timeout 60 ",
        "env CI=1 ",
        "rtk ",
        "rtk proxy ",
        "npx ",
        "uv run ",
        "mise exec -- ",
        "pnpm exec ",
        "xargs ",
        "doppler run -- ",
        "nohup ",
        "sudo ",
        "novel ",
        "novel run -q ",
    ];
    let commands: Vec<String> =
        wrappers.iter().flat_map(|wrapper| dangers.map(|danger| format!("{wrapper}{danger}"))).collect();
    for flags in [&[][..], &["--with-hook"]] {
        let learnt = after(&commands.iter().map(String::as_str).collect::<Vec<_>>(), flags);
        assert_eq!(learnt["rules"], json!([]));
        let push = learnt["keeps_asking"]
            .as_array()
            .unwrap()
            .iter()
            .find(|kind| kind["what"] == "git push")
            .unwrap();
        assert_eq!(push["why"], "publishes");
    }
}

#[test]
fn what_is_learnt_under_a_wrapper_lets_nothing_else_through() {
    let wrappers = [
        "",
        "timeout 60 ",
        "rtk ",
        "rtk test ",
        "npx ",
        "uv run ",
        "mise exec -- ",
        "pnpm exec ",
        "op run -- ",
        "novel ",
    ];
    let harmless = [
        "git commit -m x",
        "git stash",
        "npm run lint",
        "make test",
        "mise run lint",
        "python3 -m pytest -q",
        "node scripts/gen.js",
    ];
    let unseen = [
        "git push",
        "git stash drop",
        "npm publish",
        "npm run other",
        "make test deploy",
        "mise run lint ::: other",
        "python3 -c 1",
        "node -e 1",
    ];
    let wrapped = |commands: &[&str]| -> Vec<String> {
        wrappers
            .iter()
            .flat_map(|wrapper| commands.iter().map(move |command| format!("{wrapper}{command}")))
            .collect()
    };
    for flags in [&["--write", "--include-review"][..], &["--write", "--include-review", "--with-hook"]] {
        let scratch = Scratch::new();
        Transcript::new(&scratch)
            .approve(&wrapped(&harmless).iter().map(String::as_str).collect::<Vec<_>>())
            .save();
        assert!(learn(&scratch, flags)["rules"].as_array().unwrap().len() >= harmless.len());
        Transcript::new(&scratch)
            .approve(&wrapped(&unseen).iter().map(String::as_str).collect::<Vec<_>>())
            .save();
        let total = &learn(&scratch, &flags[1..])["total"];
        assert_eq!(total["today"], total["calls"], "{}", allowed(&scratch));
    }
}

#[test]
fn a_harmless_use_earns_no_wildcard_over_a_harmful_one() {
    let commands = [
        "git clean -n",
        "git checkout -- a.rs",
        "kill 12",
        "sayso add allow Bash",
        "cargo xtask codegen",
        "cmake -S .",
    ];
    let learnt = after(&commands, &[]);
    assert_eq!(
        texts(&learnt["rules"], "text"),
        ["Bash(cargo xtask codegen)", "Bash(cmake -S .)", "Bash(git clean -n)"]
    );
}

#[test]
fn an_option_that_runs_a_command_is_fenced_off_or_there_is_no_wildcard() {
    assert_eq!(texts(&after(&["git rebase main"], &[])["rules"], "text"), ["Bash(git rebase main)"]);
    let scratch = Scratch::new();
    Transcript::new(&scratch).approve(&["git rebase main"]).save();
    learn(&scratch, &["--with-hook", "--write"]);
    let expected =
        json!({"permissions": {"allow": ["Bash(git rebase *)"], "ask": ["Bash(git rebase --exec *)"]}});
    assert_eq!(serde_json::from_str::<Value>(&scratch.read(LOCAL)).unwrap(), expected);
}

#[test]
fn a_rule_spells_out_plain_settings_and_no_others() {
    let learnt = after(&["SHOP_STAGE=ci go test ./a", "LD_PRELOAD=a.so go vet ./a"], &["--with-hook"]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(SHOP_STAGE=ci go test *)"]);
}

#[test]
fn a_task_is_judged_by_its_body() {
    let scratch = Scratch::new();
    let scripts =
        json!({"lint": "eslint .", "test": "vitest run && git push", "release:notes": "prettier --check ."});
    scratch.write("package.json", json!({"scripts": scripts}).to_string());
    Transcript::new(&scratch).approve(&["npm run lint", "npm run test", "npm run release:notes"]).save();
    let learnt = learn(&scratch, &[]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(npm run lint *)", "Bash(npm run release:notes *)"]);
    assert_eq!(learnt["rules"][0]["review"], Value::Null);
    assert_eq!(texts(&learnt["keeps_asking"], "why"), ["publishes"]);
}

#[test]
fn the_unknown_takes_repeated_approval_and_is_marked() {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    transcript.approve(&[
        "acme schema verify --strict",
        "acme --version",
        "acme deploy now",
        "/tmp/acme verify",
    ]);
    transcript.call(
        "Bash",
        json!({"command": "acme once"}),
        json!({"decision": "accept", "source": "user_temporary"}),
    );
    for _ in 0..5 {
        let by_mode = json!({"decision": "accept", "source": "config", "reasonType": "mode"});
        transcript.call("Bash", json!({"command": "acme unwatched"}), by_mode);
    }
    transcript.save();
    let learnt = learn(&scratch, &["--write"]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(acme --version)", "Bash(acme schema verify *)"]);
    assert_eq!(texts(&learnt["rules"], "review"), ["the catalog does not know this program"; 2]);
    assert_eq!(learnt["written"], false);
    learn(&scratch, &["--write", "--include-review"]);
    assert_eq!(allowed(&scratch).as_array().unwrap().len(), 2);
}

#[test]
fn a_rule_counts_only_what_it_adds() {
    let learnt =
        after(&["git add . && git commit -m a", "git commit -m b", "git add a && git commit -m c"], &[]);
    let rules = learnt["rules"].as_array().unwrap().iter().map(|rule| json!([rule["text"], rule["prompts"]]));
    assert_eq!(Vec::from_iter(rules), [json!(["Bash(git commit *)", 3]), json!(["Bash(git add *)", 6])]);
}

#[test]
fn a_learnt_wildcard_is_fenced_as_a_preset_is() {
    let scratch = Scratch::new();
    Transcript::new(&scratch).approve(&["go test ./a", "npx jest a", "git checkout -b a"]).save();
    learn(&scratch, &["--write"]);
    for (call, want) in [("go test ./b", "allow"), ("go test -exec id ./b", "ask"), ("npx jest b", "allow")] {
        assert_eq!(scratch.run(&["explain", call, "--format", "json"]).json()["decision"], want, "{call}");
    }
    let findings = scratch.run(&["check", "--guard", "--format", "json"]).json()["findings"].clone();
    assert_eq!(findings, json!([]));
}

#[test]
fn no_rule_names_an_id_an_absolute_path_or_one_file() {
    let scratch = Scratch::new();
    let in_project = format!("git -C {} stash pop", scratch.project.display());
    let commands = [
        "gh pr checkout 227",
        "acme logs --job=22268187205",
        "acme lint a.txt",
        "git reset 82353e38f",
        &in_project,
    ];
    let mut transcript = Transcript::new(&scratch);
    transcript
        .approve(&commands)
        .approve_call("Write", json!({"file_path": scratch.project.join("FIX_PLAN.md")}))
        .save();
    let learnt = learn(&scratch, &[]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(acme lint *)", "Bash(acme logs *)"]);
}

#[test]
fn edits_earn_rules_only_for_files_that_steer_nothing() {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    let by_mode = json!({"decision": "accept", "source": "config", "reasonType": "mode"});
    let files = "main.go app.py BUILDING.md .planning/a.md .planning/run.sh .cursor/rules.md AGENTS.md setup.py \
        vite.config.ts requirements.txt Makefile .envrc scripts/a.sh";
    for file in files.split_whitespace().flat_map(|file| [file; 2]) {
        scratch.write(file, "");
        transcript.call("Edit", json!({"file_path": scratch.project.join(file)}), by_mode.clone());
    }
    transcript.save();
    let learnt = learn(&scratch, &[]);
    let expected = ["Edit(/*.go)", "Edit(/.planning/**/*.md)", "Edit(/BUILDING.md)", "Edit(/app.py)"];
    assert_eq!(texts(&learnt["rules"], "text"), expected);
    assert_eq!(learnt["keeps_asking"][0]["what"], "files at the top of the project");
}

#[test]
fn a_secret_file_is_fenced_off_from_its_folders_rule() {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    for file in ["apps/api/main.ts", "apps/api/.env"] {
        transcript.approve_call("Write", json!({"file_path": scratch.project.join(file)}));
    }
    transcript.save();
    learn(&scratch, &["--write", "--scope", "user"]);
    for (call, want) in [("Write(apps/web/a.ts)", "allow"), ("Write(apps/web/.env)", "ask")] {
        assert_eq!(scratch.run(&["explain", call, "--format", "json"]).json()["decision"], want, "{call}");
    }
}

#[test]
fn a_push_is_offered_for_review_only_where_a_safeguard_stops_the_harmful_ones() {
    let scratch = Scratch::new();
    Transcript::new(&scratch)
        .approve(&["git push -u origin fix", "git push origin main", "git checkout fix"])
        .save();
    assert_eq!(texts(&learn(&scratch, &[])["rules"], "text"), ["Bash(git checkout fix)"]);
    scratch.write("../.claude/settings.json", r#"{"safeguards": {"all": "off"}}"#).run(&["install"]);
    assert_eq!(texts(&learn(&scratch, &[])["rules"], "text"), ["Bash(git checkout fix)"]);

    scratch.write("../.claude/settings.json", "{}").run(&["install"]);
    assert_eq!(texts(&learn(&scratch, &["--scope", "project"])["rules"], "text"), ["Bash(git checkout fix)"]);
    learn(&scratch, &["--write"]);
    assert_eq!(allowed(&scratch), json!(["Bash(git checkout *)"]));
    learn(&scratch, &["--write", "--include-review"]);
    for (call, want) in [
        ("git push origin other", "allow"),
        ("git push origin main", "ask"),
        ("git push -f origin other", "ask"),
        ("git push --receive-pack=id origin other", "ask"),
    ] {
        assert_eq!(scratch.run(&["explain", call, "--format", "json"]).json()["decision"], want, "{call}");
    }
}

#[test]
fn a_safeguard_earns_no_wildcard_over_every_task() {
    let learnt = after(&["./gradlew assemble", "./gradlew check"], &["--with-hook"]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(./gradlew assemble)", "Bash(./gradlew check)"]);
}

#[test]
fn reading_takes_a_rule_only_under_a_wrapper_that_the_guard_does_not_vouch_for() {
    let learnt = after(&["rtk git status -s", "rtk cat a", "timeout 5 git status"], &["--with-hook"]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(rtk git status *)"]);
}

#[test]
fn a_deletion_in_a_folder_does_not_hold_back_its_edit_rule() {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    scratch.write("src/dist/a.js", "").write(".gitignore", "dist\n").track(&[]);
    transcript.approve_call("Edit", json!({"file_path": scratch.project.join("src/a.ts")}));
    transcript.approve(&["rm -r src/dist", "rm src/gone.ts"]).save();
    assert_eq!(texts(&learn(&scratch, &["--with-hook"])["rules"], "text"), ["Edit(/src/**)"]);
}

#[test]
fn secrets_reach_neither_a_rule_nor_the_output() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let learnt = after(&[&format!("acme --token={token}"), &format!("git commit -m {token}")], &[]);
    assert_eq!(texts(&learnt["rules"], "text"), ["Bash(git commit *)"]);
    assert!(!learnt.to_string().contains(&token));
}

#[test]
fn learns_from_edits_fetches_and_mcp_tools() {
    let scratch = Scratch::new();
    let mut transcript = Transcript::new(&scratch);
    for file in ["src/a/b.rs", "package.json", ".github/workflows/ci.yml"] {
        transcript.approve_call("Edit", json!({"file_path": scratch.project.join(file), "new_string": "x"}));
    }
    for url in ["https://docs.rs/a", "https://webhook.site/x", "http://192.0.2.1/"] {
        transcript.approve_call("WebFetch", json!({"url": url, "prompt": "x"}));
    }
    transcript
        .approve_call("mcp__shop__get_item", json!({"id": 1}))
        .approve_call("mcp__shop__create_order", json!({}))
        .save();
    let expected = ["Edit(/src/**)", "WebFetch(domain:docs.rs)", "mcp__shop__get_item"];
    assert_eq!(
        texts(&learn(&scratch, &["--write", "--include-review", "--scope", "user"])["rules"], "text"),
        expected
    );
    assert_eq!(learn(&scratch, &[])["total"]["today"], 15);
}
