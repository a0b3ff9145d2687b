//! `report --html`: one page that needs nothing else. The template escapes every text that it is given.

mod causes;
mod chart;
mod parts;
mod sections;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::count::{Grouped, counted};
use super::report::{Report, really_asked, unrecorded};
use super::{Inert, learn};

/// Forbids every request, whatever the page comes to contain.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                              img-src data:; base-uri 'none'; form-action 'none'";

pub fn render(report: &Report) -> String {
    let sections = sections::all(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (Inert(&report.project)) ": permissions report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(report))
                main {
                    @if !report.caveats.is_empty() {
                        ul.card.caveats aria-label="Warnings" { @for caveat in report.caveats { li { (parts::prose(caveat)) } } }
                    }
                    // Their prompts are those of another mode than the preview's.
                    @if report.preview.is_none() {
                        (figures(report))
                        (chart::chart(&report.learnt.days))
                    }
                    nav.spread aria-label="Sections" {
                        .links {
                            @for section in &sections {
                                a href={ "#" (section.id) } { (section.title) " " span.count { (Grouped(section.count as u64)) } } " "
                            }
                        }
                        .search data-scripted hidden {
                            span #matches .soft.small role="status" {}
                            input #filter type="search" placeholder="Filter (press /)" aria-label="Filter";
                        }
                    }
                    #lists { @for section in &sections { (section) } }
                }
                footer.soft.small {
                    "Made by sayso " (env!("CARGO_PKG_VERSION")) ". Recognised secrets are masked; "
                    "commands, paths and host names are otherwise as they were typed."
                }
                p #announcement role="status" {}
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

fn header(report: &Report) -> Markup {
    let (total, rules) = (report.learnt.total, report.learnt.split_rules().0.len() as u64);
    html! {
        header {
            .spread {
                p { b { (Inert(&report.project)) } span.soft { " · Claude Code permissions" } }
                button #theme data-scripted hidden { "Light or dark" }
            }
            h1 {
                @if total.calls == 0 {
                    "No tool calls yet"
                } @else if let Some(preview) = &report.preview {
                    (super::preview::headline(preview, total.calls))
                } @else if total.today == 0 {
                    "Today's rules ask about none of these calls"
                } @else if rules == 0 {
                    "No safe rule would end more prompts"
                } @else {
                    (counted(rules, "rule")) " would end " em { (total.percent_ended()) "% of the prompts" }
                }
            }
            p.soft { (learn::extent(report.learnt, report.transcripts)) }
        }
    }
}

fn figures(report: &Report) -> Markup {
    let total = &report.learnt.total;
    let recorded = unrecorded(total).unwrap_or_else(|| "Prompts that the transcripts record".to_owned());
    let proposal = match total.with_review {
        left if left < total.proposed => format!("Or {} with the rules for review too", Grouped(left)),
        _ => "Replayed with the rules below added".to_owned(),
    };
    let figures = [
        ("real", "Really asked", really_asked(total), recorded),
        (
            "today",
            "With today's rules",
            Grouped(total.today).to_string(),
            format!("Replayed {}", report.conditions),
        ),
        ("after", "With the proposal", Grouped(total.proposed).to_string(), proposal),
    ];
    html! {
        dl.figures {
            @for (series, name, count, note) in figures {
                .card.(series) {
                    dt { span.key {} (name) }
                    dd.big { (count) }
                    dd.soft.small { (note) }
                }
            }
        }
    }
}
