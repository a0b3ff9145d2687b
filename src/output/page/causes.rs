//! The rules and folders to add. Every Copy gives a `permissions` block for the same file.

use std::collections::BTreeSet;

use maud::{Markup, html};
use sayso_builder::history::Suggestion;
use serde_json::{Map, json};

use super::parts::{Section, examples, meter};
use crate::output::Inert;
use crate::output::report::Report;

const RULES: &str = "allow";
const FOLDERS: &str = "additionalDirectories";

pub fn sections(report: &Report) -> Vec<Section> {
    let (learnt, file) = (report.learnt, &report.rules_file);
    let (rules, for_review) = learnt.split_rules();
    let most = learnt.rules.iter().chain(&learnt.directories).map(|cause| cause.prompts).max().unwrap_or(1);
    let section = |id, title, about: &str, list: &[Suggestion], key| Section {
        id,
        title,
        about: format!("{about} Copy gives JSON to merge into `{file}`."),
        count: list.len(),
        action: html! {},
        rows: html! { ul { @for cause in list { (row(cause, key, most, file)) } } },
        when_empty: "There is no rule to add.",
    };
    let about =
        "Each with the prompts that it ends beyond the rules above it. `sayso learn --write` adds them all.";
    let action =
        html! { @if !rules.is_empty() { (copy("Copy all", "all these rules", rules, RULES, file)) } };
    let mut sections = vec![Section { action, ..section("causes", "Rules to allow", about, rules, RULES) }];
    if !for_review.is_empty() {
        let about = "sayso can't vouch for these, so they are no part of the proposal or of Copy all.";
        sections.push(section("review", "For review", about, for_review, RULES));
    }
    if !learnt.directories.is_empty() {
        let about = "Working directories that would end prompts. They are no part of the proposal.";
        sections.push(section("folders", "Folders", about, &learnt.directories, FOLDERS));
    }
    sections
}

fn row(cause: &Suggestion, key: &str, most: u64, file: &str) -> Markup {
    let name = format!("{}{}", cause.text, if cause.review.is_some() { ", which needs review," } else { "" });
    html! {
        li.row {
            details {
                summary {
                    code { (Inert(&cause.text)) } " "
                    @if let Some(ratio) = cause.refusals() { span.tag.refused { (ratio) } " " }
                    @if let Some(why) = &cause.review { span.sentence.soft { span.tag.review { "review" } (Inert(why)) } " " }
                    @for ask in &cause.asks { span.sentence { span.tag.ask { "and ask" } code { (Inert(ask)) } } " " }
                    @if let (0, Some(other)) = (cause.prompts, cause.with.first()) {
                        span.sentence.soft { "Only together with " code { (Inert(other)) } }
                    }
                }
                .more {
                    (examples(&cause.examples))
                    @if cause.refused > 0 { p.soft.small { "You refused:" } (examples(&cause.refused_examples)) }
                }
            }
            (meter(cause.prompts, most))
            (copy("Copy", &name, std::slice::from_ref(cause), key, file))
        }
    }
}

fn copy(label: &str, name: &str, causes: &[Suggestion], key: &str, file: &str) -> Markup {
    let asks: BTreeSet<&String> = causes.iter().flat_map(|cause| &cause.asks).collect();
    let mut lists =
        Map::from_iter([(key.to_owned(), causes.iter().map(|cause| cause.text.as_str()).collect())]);
    lists.extend((!asks.is_empty()).then(|| ("ask".to_owned(), json!(asks))));
    let what = Inert(format!("{name} for {file}")).to_string();
    html! {
        button data-copy=(format!("{:#}", json!({"permissions": lists}))) data-what=(what) aria-label={ "Copy " (what) }
            data-scripted hidden { (label) }
    }
}
