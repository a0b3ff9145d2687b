//! A line as the host reads it: a flat list of simple commands, and the first thing that it can't follow.

use std::collections::HashMap;

use sayso_shell::{Assignment, Command, CommandKind, Connector, Item, Pipeline, Script, Text, Word};

use super::words::{Argument, Place, Value};
use super::{text, variables};

/// Longer values are not followed, so that `x=$x$x` can't fill the memory.
const MAX_VALUE: usize = 1024;

pub const SUBSHELL: &str = "a subshell";
pub const NESTED_PIPE: &str = "a pipe inside a loop, a condition or a substitution";
pub const CONTINUED_PIPE: &str = "a line continued at a pipe";
const COMMENT_AFTER_OPERATOR: &str = "a comment after `&&` or `||`";
pub const WORDS_AFTER_REDIRECT: &str = "words after a redirect";
pub const LONE_EQUALS: &str = "a lone `=`";
/// What the host's parser takes for a syntax error.
pub const MALFORMED: [&str; 3] = [COMMENT_AFTER_OPERATOR, WORDS_AFTER_REDIRECT, LONE_EQUALS];

#[derive(Debug, Default)]
pub struct Line<'a> {
    /// Those inside substitutions, loops and functions too, in the order in which they end.
    pub commands: Vec<Simple<'a>>,
    /// With this in the line, no wildcard rule allows it.
    pub obstacle: Option<&'static str>,
    /// That and the others that were met in reading it.
    pub obstacles: Vec<&'static str>,
    /// The host lost track of the words as well, so it checks no path.
    pub opaque: bool,
    /// Syntax that keeps the line from being plain, beyond what [`text::ornament`] sees.
    pub ornament: Option<&'static str>,
    pub background: bool,
    pub piped: bool,
    /// The line is one pipeline, whose commands are all of `commands`.
    pub is_one_pipeline: bool,
    /// The line is simple commands, joined by `&&` alone.
    pub is_chain: bool,
    pub opens_with_and: bool,
    /// It has a substitution or a compound command.
    pub nests: bool,
    pub has_document: bool,
    /// Apart from any command, it sets a variable that the host does not know as harmless.
    pub assigns: bool,
}

#[derive(Debug, Default)]
pub struct Simple<'a> {
    /// As written, without the redirects at its end.
    pub text: Text<'a>,
    /// As written, with them.
    pub whole: Text<'a>,
    /// The variables set for it, each as written.
    pub assignments: Vec<Text<'a>>,
    pub arguments: Vec<Argument<'a>>,
    pub reads: Vec<Argument<'a>>,
    pub writes: Vec<Argument<'a>>,
    pub timed: bool,
    /// How many pipes come before it.
    pub stage: usize,
}

impl<'a> Simple<'a> {
    pub fn words(&self) -> impl Iterator<Item = &Argument<'a>> {
        self.arguments.iter().chain(&self.reads).chain(&self.writes)
    }
}

pub struct Reader<'a, 's> {
    source: &'a str,
    pub home: &'s str,
    pub line: Line<'a>,
    pub variables: HashMap<Text<'a>, Value<'a>>,
    /// How many substitutions and compound commands are open.
    depth: usize,
    stage: usize,
}

pub fn read<'a>(source: &'a str, home: &str) -> Line<'a> {
    let mut reader =
        Reader { source, home, line: Line::default(), variables: HashMap::new(), depth: 0, stage: 0 };
    if let Some(obstacle) = text::obstacle(source) {
        reader.give_up(obstacle);
    }
    match sayso_shell::parse(source) {
        Ok(script) => {
            reader.script(&script);
            let joins = &script.items[..script.items.len().saturating_sub(1)];
            let line = &mut reader.line;
            line.opens_with_and = joins.first().is_some_and(|item| item.then == Connector::And);
            line.is_chain =
                joins.iter().all(|item| item.then == Connector::And) && !line.piped && !line.background;
            reader.line.is_one_pipeline = matches!(&script.items[..], [item]
                if item.pipeline.commands.len() == reader.line.commands.len()
                    && item.pipeline.commands.iter().all(|it| matches!(it.kind, CommandKind::Simple { .. })));
        }
        Err(_) => reader.salvage(),
    }
    reader.line
}

impl<'a> Reader<'a, '_> {
    pub fn object(&mut self, obstacle: &'static str) {
        self.line.obstacle.get_or_insert(obstacle);
        if !self.line.obstacles.contains(&obstacle) {
            self.line.obstacles.push(obstacle);
        }
    }

    pub fn give_up(&mut self, obstacle: &'static str) {
        self.object(obstacle);
        self.line.opaque = true;
    }

    /// Deny and ask rules still meet the pieces of a line that does not parse.
    fn salvage(&mut self) {
        self.object("a syntax error");
        for piece in self
            .source
            .split([';', '&', '|', '\n', '(', ')', '`'])
            .map(|piece| piece.trim_matches([' ', '\t', '"', '\'']))
        {
            let arguments = piece.split_whitespace().map(Argument::literal).collect();
            let (text, whole) = (piece.into(), piece.into());
            self.line.commands.push(Simple { text, whole, arguments, ..Simple::default() });
        }
    }

    pub fn nested(&mut self, script: &Script<'a>) {
        self.line.nests = true;
        self.depth += 1;
        self.script(script);
        self.depth -= 1;
    }

    fn script(&mut self, script: &Script<'a>) {
        for item in &script.items {
            self.line.background |= item.then == Connector::Background;
            if matches!(item.then, Connector::And | Connector::Or)
                && self
                    .text_after(&item.pipeline.text)
                    .and_then(|rest| rest.get(2..))
                    .is_some_and(|rest| rest.trim_start().starts_with('#'))
            {
                self.object(COMMENT_AFTER_OPERATOR);
            }
            self.pipeline(&item.pipeline);
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline<'a>) {
        if pipeline.commands.len() > 1 {
            self.line.piped = true;
            let continues = |command: &Command| {
                self.text_after(&command.text)
                    .is_some_and(|rest| rest.trim_start_matches(['|', ' ']).starts_with('\\'))
            };
            if pipeline.commands.split_last().is_some_and(|(_, feeding)| feeding.iter().any(continues)) {
                self.object(CONTINUED_PIPE);
            }
            if self.depth > 0 {
                self.object(NESTED_PIPE);
            }
        }
        if pipeline.timed {
            self.line.ornament.get_or_insert("`time`");
            let timed = pipeline.text.trim_start_matches(['!', ' ']).trim_start_matches("time").trim_start();
            if timed.starts_with('-') || timed.split(' ').next().is_some_and(|word| word.contains('=')) {
                self.object("an option or a variable after `time`");
            }
        }
        for (position, command) in pipeline.commands.iter().enumerate() {
            self.stage += usize::from(position > 0);
            self.command(command, pipeline.timed && position == 0);
        }
    }

    fn command(&mut self, command: &Command<'a>, timed: bool) {
        let mut simple = Simple { timed, stage: self.stage, ..Simple::default() };
        match &command.kind {
            CommandKind::Simple { assignments, words } => {
                if words.is_empty() {
                    self.assign(assignments);
                } else {
                    for assignment in assignments {
                        self.assigned_value(assignment);
                        simple.assignments.push(assignment.text.clone());
                    }
                }
                simple.arguments = self.arguments(words);
                self.declare(&simple.arguments);
            }
            CommandKind::Test(words) => {
                simple.arguments.push(Argument::literal("[["));
                simple.arguments.extend(words.iter().map(|word| self.word(word, Place::Test)));
            }
            compound => {
                self.line.ornament.get_or_insert("a loop or a condition");
                self.compound(compound);
                if !command.redirects.is_empty() {
                    self.give_up("a redirect on a group, a loop or a condition");
                }
            }
        }
        for redirect in &command.redirects {
            self.redirect(redirect, &mut simple);
        }
        if !(simple.arguments.is_empty() && simple.reads.is_empty() && simple.writes.is_empty()) {
            if !command.redirects.is_empty()
                && self.text_after(&command.text).is_some_and(|rest| rest.starts_with('#'))
            {
                self.object("a comment after a redirect");
            }
            simple.text = self.without_redirects(command);
            simple.whole = command.text.clone();
            self.line.commands.push(simple);
        }
    }

    fn compound(&mut self, kind: &CommandKind<'a>) {
        match kind {
            CommandKind::Simple { .. } | CommandKind::Test(_) => {}
            CommandKind::Subshell(body) => {
                self.object(SUBSHELL);
                let is_listed = |item: &Item| {
                    self.text_after(&item.pipeline.text).is_some_and(|rest| rest.starts_with(';'))
                        || item.then == Connector::Background
                };
                if body.items.iter().any(is_listed) {
                    self.object("`;` or `&` in a subshell");
                }
                self.nested(body);
            }
            CommandKind::Group(body) => {
                self.give_up("a group in braces");
                self.nested(body);
            }
            CommandKind::If { branches, otherwise } => {
                let scripts = branches.iter().flat_map(|(condition, body)| [condition, body]);
                scripts.chain(otherwise).for_each(|script| self.nested(script));
            }
            CommandKind::While { condition, body, .. } => {
                self.nested(condition);
                self.nested(body);
            }
            CommandKind::For { select, name, words, body } => {
                if *select || variables::is_special_in_loop(name) {
                    self.give_up("`select`, or a loop over one of the shell's own variables");
                }
                words.iter().flatten().for_each(|word| drop(self.word(word, Place::Value)));
                self.line.assigns |= !variables::is_harmless_in_sandbox(&format!("{name}="));
                self.variables.insert(name.clone(), Value::Lost);
                self.nested(body);
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.give_up("a counting loop");
                self.visit(header);
                self.nested(body);
            }
            CommandKind::Case { subject, arms } => {
                self.give_up("`case`");
                self.visit(subject);
                arms.iter().for_each(|arm| self.nested(&arm.body));
            }
            CommandKind::Arithmetic(expression) => {
                self.give_up("`(( ))`");
                self.visit(expression);
            }
            CommandKind::Function { body, .. } => {
                self.give_up("a function");
                self.command(body, false);
            }
            CommandKind::Coprocess(_) => self.object("`coproc`"),
        }
    }

    fn assign(&mut self, assignments: &[Assignment<'a>]) {
        if assignments.len() > 1 {
            self.give_up("several assignments in one command");
        }
        for assignment in assignments {
            if variables::is_special(&assignment.name) {
                self.object("an assignment to one of the shell's own variables");
            }
            self.line.assigns |= !variables::is_harmless_in_sandbox(&assignment.text);
            let value = self.assigned_value(assignment);
            let value = if value.unknown || value.text.len() > MAX_VALUE {
                Value::Unknown
            } else {
                Value::Assigned(value.text)
            };
            self.variables.insert(assignment.name.clone(), value);
        }
    }

    fn assigned_value(&mut self, assignment: &Assignment<'a>) -> Argument<'a> {
        self.line.ornament.get_or_insert("an assignment");
        let value = self.word(&assignment.value, Place::Value);
        if assignment.index.is_some() {
            self.give_up("an array");
        } else if value.text.contains('~') {
            self.give_up("`~` in a variable's value");
        }
        value
    }

    fn declare(&mut self, arguments: &[Argument<'a>]) {
        let Some((name, operands)) = arguments.split_first() else { return };
        if name.text == "read" {
            self.variables.extend(operands.iter().map(|operand| (operand.text.clone(), Value::Unknown)));
        } else if name.raw == "time" {
            self.line.ornament.get_or_insert("`time`");
        } else if variables::declares(&name.text) {
            self.line.ornament.get_or_insert("a declaration");
            for (name, value) in operands
                .iter()
                .filter(|it| it.text.len() <= MAX_VALUE)
                .filter_map(|operand| operand.text.split_once('='))
            {
                self.variables.insert(name.to_owned().into(), Value::Declared(value.to_owned().into()));
            }
        }
    }

    /// The source after `part` and the blanks that follow it.
    pub fn text_after(&self, part: &str) -> Option<&'a str> {
        let start = text::offset_in(self.source, part)?;
        Some(self.source[start + part.len()..].trim_start_matches([' ', '\t']))
    }

    fn arguments(&mut self, words: &[Word<'a>]) -> Vec<Argument<'a>> {
        let mut arguments: Vec<Argument> = Vec::with_capacity(words.len());
        for word in words {
            let place = match (arguments.first(), arguments.last()) {
                (Some(first), _) if first.raw == "[" => Place::Test,
                (_, Some(last)) if last.text.starts_with('-') => Place::AfterOption,
                _ => Place::Argument,
            };
            arguments.push(self.word(word, place));
        }
        arguments
    }
}
