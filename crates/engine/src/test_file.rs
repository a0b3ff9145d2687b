//! A file of expected decisions: a call a line, after `allow`, `ask` or `deny` unless it is `allow`.
//!
//! `ask-rule` is `ask` because a rule says so, and not for want of an allow rule.
//! `@guard on` or `@guard off` says whether the guard takes part, and `@mode NAME` sets the mode of
//! the lines after it.

use sayso_policy::{Mode, Verdict};
use serde_json::json;

use crate::request::{Request, significant};
use crate::{Call, Decision, Session, decide_guarded, host};

/// From the project's folder.
pub const DEFAULT_PATH: &str = ".claude/permissions.test";
pub const ASK_RULE: &str = "ask-rule";
pub const SIZE_LIMIT: u64 = 64 << 20;

#[derive(Clone, Debug, Default)]
pub struct TestFile {
    pub cases: Vec<Case>,
    pub guard: Option<bool>,
    /// Lines that are neither a case nor a setting, each with its number and what is wrong.
    pub bad_lines: Vec<(usize, String)>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub line: usize,
    pub expected: Verdict,
    pub needs_rule: bool,
    pub request: Request,
}

/// The host's own decision, and the one with the guard if that takes part.
#[derive(Clone, Debug)]
pub struct Answer<'a> {
    pub host: Decision<'a>,
    pub guarded: Option<Decision<'a>>,
    /// Where a shell command runs, if the sandbox is on.
    pub sandbox: Option<host::sandbox::Placement>,
}

impl<'a> Answer<'a> {
    pub fn decide(session: &Session<'a>, call: &'a Call, with_guard: bool) -> Self {
        Self {
            host: host::decide(session, call),
            guarded: with_guard.then(|| decide_guarded(session, call)),
            sandbox: host::sandbox::placement(session, call),
        }
    }

    /// What becomes of the call.
    pub fn outcome(&self) -> &Decision<'a> {
        self.guarded.as_ref().unwrap_or(&self.host)
    }
}

impl Case {
    pub fn is_met_by(&self, answer: &Answer) -> bool {
        if !self.needs_rule {
            return answer.outcome().verdict == self.expected;
        }
        // A safeguard may be stricter than the rule, depending on the state of the files.
        let mut steps = [&answer.host, answer.outcome()].into_iter().flat_map(|decision| &decision.steps);
        answer.outcome().verdict.restricts()
            && steps.any(|step| step.rule.is_some_and(|rule| rule.verdict == Verdict::Ask))
    }

    /// What it expects, as its line says it.
    pub fn word(&self) -> &'static str {
        if self.needs_rule { ASK_RULE } else { self.expected.as_str() }
    }
}

impl TestFile {
    pub fn parse(text: &str) -> Self {
        let (mut file, mut mode) = (Self::default(), None);
        for (number, line) in (1..).zip(text.lines()) {
            let Some(line) = significant(line) else { continue };
            if let Err(problem) = file.read_line(number, line, &mut mode) {
                file.bad_lines.push((number, problem));
            }
        }
        file
    }

    fn read_line(&mut self, number: usize, line: &str, mode: &mut Option<Mode>) -> Result<(), String> {
        if let Some(odd) = line.chars().find(|&character| is_invisible(character) && character != '\r') {
            return Err(format!(
                "the invisible character U+{:04X}; remove it, or escape it in a hook event",
                odd as u32
            ));
        }
        let (first, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(first, rest)| (first, rest.trim()));
        match first.to_ascii_lowercase().as_str() {
            "@mode" => *mode = Some(rest.parse::<Mode>().map_err(|error| error.to_string())?),
            "@guard" => {
                let on = rest.eq_ignore_ascii_case("on");
                if !(on || rest.eq_ignore_ascii_case("off")) || self.guard == Some(!on) {
                    return Err("a file has either `@guard on` or `@guard off`".to_owned());
                }
                self.guard = Some(on);
            }
            word if word.starts_with('@') => {
                return Err(format!("`{first}` is neither `@guard` nor `@mode`"));
            }
            word => {
                let word = word.trim_end_matches(':');
                let needs_rule = word == ASK_RULE;
                let stated = if needs_rule { Some(Verdict::Ask) } else { word.parse().ok() };
                let mut request = Request::parse_line(if stated.is_some() { rest } else { line })?;
                request.mode = request.mode.or(*mode);
                self.cases.push(Case {
                    line: number,
                    expected: stated.unwrap_or(Verdict::Allow),
                    needs_rule,
                    request,
                });
            }
        }
        Ok(())
    }

    /// Whether the guard takes part: as the file says, else if the session's settings install it.
    pub fn wants_guard(&self, session: &Session) -> bool {
        self.guard.unwrap_or_else(|| session.policy.is_guarded())
    }

    pub fn run<'a>(
        &'a self,
        session: &Session<'a>,
        with_guard: bool,
    ) -> impl Iterator<Item = (&'a Case, Answer<'a>)> {
        self.cases.iter().map(move |case| {
            (case, Answer::decide(&case.request.session(session), &case.request.call, with_guard))
        })
    }
}

/// The line, without its end, that expects a verdict for a call.
pub fn line(expected: Verdict, call: &Call) -> String {
    let reads_back = |text: &String| {
        !text.contains(is_invisible) && Request::parse(text).is_ok_and(|read| read.call == *call)
    };
    let plain = call.command().map(str::to_owned).into_iter().chain([call.to_string()]).find(reads_back);
    let text =
        plain.unwrap_or_else(|| json!({ "tool_name": call.tool, "tool_input": call.input }).to_string());
    format!("{expected:5} {}", text.replace('\u{a0}', "\\u00a0"))
}

/// What copying from a terminal or a web page leaves behind, and would test another call than it seems to.
fn is_invisible(character: char) -> bool {
    (character < ' ' && character != '\t') || character == '\u{a0}'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_lines_as_people_type_them() {
        let file = TestFile::parse(
            "\u{feff}# ours\r\n\r\nnpm test\r\n  DENY:\tRead(.env) \r\n@Mode plan\nask { ls; }\n@guard on\n",
        );
        let cases: Vec<_> = file
            .cases
            .iter()
            .map(|case| (case.line, case.expected, case.request.call.to_string(), case.request.mode))
            .collect();
        let expected = [
            (3, Verdict::Allow, "Bash(npm test)".to_owned(), None),
            (4, Verdict::Deny, "Read(.env)".to_owned(), None),
            (6, Verdict::Ask, "Bash({ ls; })".to_owned(), Some(Mode::Plan)),
        ];
        assert_eq!(cases, expected);
        assert_eq!((file.guard, file.bad_lines), (Some(true), vec![]));
    }

    #[test]
    fn names_each_bad_line() {
        let file = TestFile::parse(
            "deny\nBash(ls\nbash(ls)\n{\"tool_name\":\n@gaurd on\n@guard yes\n@mode yolo\nls\nls\rpwd\ngit\u{a0}push",
        );
        assert_eq!(
            Vec::from_iter(file.bad_lines.iter().map(|(line, _)| *line)),
            [1, 2, 3, 4, 5, 6, 7, 9, 10]
        );
        assert_eq!(file.cases.len(), 1);
    }

    #[test]
    fn a_written_line_reads_back() {
        for call in ["ls", "a\nb", "Read(x)", "{\"a\"", " padded ", "a\u{a0}b", "ask me"].map(Call::bash) {
            let file = TestFile::parse(&line(Verdict::Ask, &call));
            assert_eq!((file.cases[0].expected, &file.cases[0].request.call), (Verdict::Ask, &call));
        }
    }
}
