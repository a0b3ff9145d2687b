//! What the page's lists are made of.

use jiff::civil::Date;
use maud::{Markup, Render, html};

use crate::output::Inert;
use crate::output::count::Grouped;

pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub about: String,
    pub count: usize,
    pub action: Markup,
    pub rows: Markup,
    pub when_empty: &'static str,
}

impl Render for Section {
    fn render(&self) -> Markup {
        html! {
            section id=(self.id) {
                .spread {
                    div { h2 { (self.title) } p.soft.small { (prose(&self.about)) } }
                    (self.action)
                }
                .card { (self.rows) p.empty.soft { (self.when_empty) } }
            }
        }
    }
}

pub fn table(headings: [&str; 5], rows: Markup) -> Markup {
    html! {
        @if !rows.0.is_empty() {
            .scrolls {
                table {
                    thead { tr { @for (column, heading) in headings.iter().enumerate() { th.number[column > 2] { (heading) } } } }
                    tbody { (rows) }
                }
            }
        }
    }
}

pub fn meter(count: u64, most: u64) -> Markup {
    html! {
        .meter aria-hidden="true" { i style={ "--at:" (count * 100 / most.max(1)) "%" } {} }
        b.number { (Grouped(count)) }
    }
}

pub fn examples(examples: &[String]) -> Markup {
    html! { @for example in examples { code.example { (Inert(example)) } " " } }
}

pub fn day(date: Option<Date>) -> Markup {
    html! { @if let Some(date) = date { time datetime=(date) { (date.strftime("%b %-d, %Y")) } } }
}

/// A sentence with what stands in backticks set as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (Inert(piece)) } } @else { (Inert(piece)) }
        }
    }
}
