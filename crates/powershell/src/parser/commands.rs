//! Pipelines, commands and their arguments.

use super::{Parsed, Parser, ends_word, is_dash, is_name, is_quote};
use crate::{Argument, Command, Node, Redirect};

impl Parser<'_> {
    pub(super) fn chain(&mut self) -> Parsed {
        self.level(|parser| {
            let mut links = vec![parser.pipeline()?];
            while parser.eat("&&") || parser.eat("||") {
                parser.deepen()?;
                parser.skip_lines();
                links.push(parser.pipeline()?);
            }
            Ok(Node::chain(links))
        })
    }

    fn pipeline(&mut self) -> Parsed {
        let mut stages = vec![if self.starts_expression() && !self.starts_redirect() {
            self.expression_stage()?
        } else {
            self.command()?
        }];
        while self.on_any_line(|parser| !parser.rest.starts_with("||") && parser.eat("|")) {
            self.skip_lines();
            stages.push(self.command()?);
        }
        self.skip_blanks();
        Ok(Node::pipeline(stages))
    }

    fn expression_stage(&mut self) -> Parsed {
        let start = self.rest;
        let node = self.expression(true)?;
        if let Some(operator) = ["=", "+=", "-=", "*=", "/=", "%=", "??="].into_iter().find(|it| self.eat(it))
        {
            let value = self.statement()?;
            let value = match (operator, &node) {
                ("=", _) => value,
                ("+=", Node::Variable(_)) => Node::Sum(vec![node.clone(), value]),
                _ => Node::Operation(vec![value]),
            };
            return Ok(Node::Assign { target: node.into(), value: value.into() });
        }
        let mut files = Vec::new();
        while self.redirect(&mut files)? {
            self.skip_blanks();
        }
        Ok(node.redirected(self.since(start).trim_end(), files))
    }

    fn command(&mut self) -> Parsed {
        let start = self.rest;
        let calls = self.second().is_none_or(|next| ends_word(next) || is_quote(next) || next == '$');
        let name = if self.eat("&") || (calls && self.eat(".")) {
            self.skip_blanks();
            self.name(Self::plain_value)?
        } else {
            let name = self.name(Self::word)?;
            if matches!(name, Node::Joined(_)) {
                return self.fail("a name with a variable in it needs `&`");
            }
            name
        };
        let (mut arguments, mut files) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if self.is_at_end_of_statement() || self.rest.starts_with(['|', '&']) {
                break;
            }
            if self.keyword("--%") {
                arguments.extend(self.rest_for_cmd());
            } else if !self.redirect(&mut files)? {
                arguments.push(self.argument()?);
            }
        }
        let text = self.since(start).trim_end();
        let command = Command { text: text.into(), name, arguments, is_cmd: false };
        Ok(Node::Command(command.into()).redirected(text, files))
    }

    /// PowerShell takes an operator that is out of place for a command's name. No program has such a one.
    fn name(&mut self, read: fn(&mut Self) -> Parsed) -> Parsed {
        let is_operator = self.rest.starts_with(|first| is_dash(first) || "]>*=:!+[".contains(first));
        if is_operator || self.starts_redirect() { self.unexpected() } else { read(self) }
    }

    fn starts_redirect(&self) -> bool {
        self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']).unwrap_or(self.rest).starts_with('>')
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let start = self.rest;
        match (self.take(), self.peek()) {
            (Some('@'), Some(next)) if is_name(next) => {
                let name = self.plain_variable_name();
                if self.peek().is_none_or(|next| ends_word(next) || ".[".contains(next)) {
                    return Ok(Argument::Splat(name));
                }
            }
            (Some(dash), Some(next)) if is_dash(dash) && (next.is_alphabetic() || "_?".contains(next)) => {
                let name =
                    self.take_while(|it| !ends_word(it) && !is_quote(it) && !".[:".contains(it)).into();
                if self.eat(":") {
                    self.skip_lines();
                    return Ok(Argument::Parameter(name, Some(self.values()?)));
                }
                if !self.peek().is_some_and(is_quote) {
                    return Ok(Argument::Parameter(name, None));
                }
            }
            _ => {}
        }
        self.rest = start;
        self.values().map(Argument::Values)
    }

    fn values(&mut self) -> Parsed<Vec<Node>> {
        let mut values = vec![self.value()?];
        self.skip_blanks();
        while self.eat(",") {
            self.skip_lines();
            values.push(self.plain_value()?);
            self.skip_blanks();
        }
        Ok(values)
    }

    /// A value in a place where PowerShell would cut `-a.b` or `@a` in two.
    fn plain_value(&mut self) -> Parsed {
        let is_marked = self.peek().is_some_and(|first| is_dash(first) || first == '@');
        let word = self.rest.split(ends_word).next().unwrap_or_default();
        let is_cut = word.starts_with('@') || word.contains(['.', ':', '[']);
        if is_marked && self.second().is_some_and(is_name) && is_cut {
            self.unexpected()
        } else {
            self.value()
        }
    }

    /// One argument: an expression if it starts like one, else a word.
    pub(super) fn value(&mut self) -> Parsed {
        let start = self.rest;
        let is_expression = match (self.peek(), self.second()) {
            (Some('(' | '{'), _) | (Some('@' | '$'), Some('(')) | (Some('@'), Some('{')) => true,
            (Some('@'), Some(quote)) | (Some(quote), _) if is_quote(quote) => true,
            (Some('<' | ']'), _) => return self.unexpected(),
            (Some('.'), Some(next)) if is_quote(next) || next == '$' => {
                self.take();
                return Ok(Node::Bare(".".into()));
            }
            _ if self.starts_variable() => {
                self.variable_name()?;
                let stands_alone = self.peek().is_none_or(|next| ends_word(next) || ".[=".contains(next));
                let stands_alone = stands_alone || self.rest.starts_with("::");
                self.rest = start;
                stands_alone
            }
            _ => false,
        };
        if is_expression { self.primary(true) } else { self.word() }
    }

    /// Whether there was one. One that joins two streams names no file.
    fn redirect(&mut self, files: &mut Vec<(Redirect, Node)>) -> Parsed<bool> {
        if !self.starts_redirect() {
            return Ok(false);
        }
        self.take_while(|it| it != '>');
        self.take();
        if !self.eat("&1") && !self.eat("&2") {
            let kind = if self.eat(">") { Redirect::Append } else { Redirect::Write };
            self.skip_blanks();
            files.push((kind, self.plain_value()?));
        }
        Ok(true)
    }
}
