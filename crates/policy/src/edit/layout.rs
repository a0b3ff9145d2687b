//! Adding members to a JSON object or list, and taking them out, in the text's own layout.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// An object or a list: its span, brackets included, and its members' spans.
pub(super) struct Container {
    pub span: Range<usize>,
    pub members: Vec<Range<usize>>,
}

/// How a file is written.
pub(super) struct Layout<'a> {
    text: &'a str,
    newline: &'static str,
    /// One level of indentation; `None` if all is on one line.
    unit: Option<&'a str>,
    /// What follows a colon or a comma within a line.
    space: &'static str,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, root: &Container) -> Self {
        let on_one_line = !root.members.is_empty() && !text[root.span.clone()].contains('\n');
        let indented = text.lines().map(indentation).find(|indent| !indent.is_empty());
        Self {
            text,
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            unit: (!on_one_line).then(|| indented.unwrap_or("  ")),
            space: if text.contains("\":") && !text.contains("\": ") { "" } else { " " },
        }
    }

    /// The text with `new` members, which have keys if it is an object, at the container's end.
    pub fn append(&self, container: &Container, new: &[(Option<&str>, &Value)]) -> String {
        let inside = container.span.start + 1..container.span.end - 1;
        let join = |gap: &str, indent: Option<&str>| {
            let members: Vec<String> =
                new.iter().map(|&(key, value)| self.member(key, value, indent)).collect();
            members.join(&format!(",{gap}"))
        };
        let Some(last) = container.members.last() else {
            let Some(unit) = self.unit else {
                return self.splice(inside.start..inside.start, &join(self.space, None));
            };
            let outer = self.indent_at(container.span.start);
            let indent = format!("{outer}{unit}");
            let gap = format!("{}{indent}", self.newline);
            let members = format!("{gap}{}", join(&gap, Some(&indent)));
            return if self.text[inside.clone()].contains('\n') {
                self.splice(inside.start..inside.start, &members)
            } else {
                self.splice(inside, &format!("{members}{}{outer}", self.newline))
            };
        };
        let before = &self.text[self.text[..last.start].trim_end().len()..last.start];
        let (gap, indent) = match before.rsplit_once('\n') {
            Some((_, indent)) => (format!("{}{indent}", self.newline), Some(indent)),
            None if container.members.len() > 1 => (before.to_owned(), None),
            None => (self.space.to_owned(), None),
        };
        self.splice(last.end..last.end, &format!(",{gap}{}", join(&gap, indent)))
    }

    /// The text without the members that `keep` is false for.
    pub fn retain(&self, container: &Container, keep: &[bool]) -> String {
        let members = &container.members;
        let kept: Vec<usize> = (0..members.len()).filter(|&at| keep[at]).collect();
        let Some((&last_kept, others)) = kept.split_last() else {
            return self.splice(container.span.start + 1..container.span.end - 1, "");
        };
        let mut inside: String =
            others.iter().map(|&at| &self.text[members[at].start..members[at + 1].start]).collect();
        inside += &self.text[members[last_kept].clone()];
        self.splice(members[0].start..members[members.len() - 1].end, &inside)
    }

    /// The text with `value` in place of the one at `span`.
    pub fn replace(&self, span: Range<usize>, value: &Value) -> String {
        let indent = self.unit.map(|_| self.indent_at(span.start));
        self.splice(span, &self.member(None, value, indent))
    }

    /// With `indent`, a member that starts a line so indented; without, one that stays on its line.
    fn member(&self, key: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let value = match (indent, self.space) {
            (Some(indent), _) => {
                pretty(value, self.unit.unwrap_or("  ")).replace('\n', &format!("{}{indent}", self.newline))
            }
            (None, "") => value.to_string(),
            (None, _) => pretty(value, "").replace(",\n", ", ").replace('\n', ""),
        };
        match key {
            Some(key) => format!("{}:{}{value}", Value::from(key), self.space),
            None => value,
        }
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        indentation(self.text[..offset].rsplit('\n').next().unwrap_or_default())
    }

    fn splice(&self, span: Range<usize>, new: &str) -> String {
        [&self.text[..span.start], new, &self.text[span.end..]].concat()
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn pretty(value: &Value, unit: &str) -> String {
    let mut bytes = Vec::new();
    let mut writer = Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(unit.as_bytes()));
    value.serialize(&mut writer).expect("a JSON value can be written to memory");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}
