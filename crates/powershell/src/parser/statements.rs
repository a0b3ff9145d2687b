//! Statements that start with a keyword, and lists of statements.

use super::{Parsed, Parser, ends_word, is_dash, is_name};
use crate::{Node, Redirect};

const NAMED_BLOCKS: [&str; 5] = ["begin", "process", "end", "clean", "dynamicparam"];

impl Parser<'_> {
    /// Up to a closing bracket or the end.
    pub(super) fn statements(&mut self) -> Parsed {
        let mut statements = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(";") {
                continue;
            }
            if self.is_at_end_of_statement() {
                return Ok(Node::List(statements));
            }
            if let Some(statement) = self.level(Self::keyword_statement)? {
                statements.push(statement);
                continue;
            }
            statements.push(self.chain()?);
            self.skip_blanks();
            // A final `&` sends it to the background, and an attribute may stand before `param`.
            let is_attribute = matches!(statements.last(), Some(Node::Cast(..) | Node::Type(_)));
            if !self.eat("&") && !self.is_at_end_of_statement() && !is_attribute {
                return self.unexpected();
            }
        }
    }

    pub(super) fn statement(&mut self) -> Parsed {
        self.skip_lines();
        self.nested(|parser| parser.keyword_statement()?.map_or_else(|| parser.chain(), Ok))
    }

    pub(super) fn enclosed(&mut self, opening: &str, closing: &str) -> Parsed {
        self.expect(opening)?;
        let statements = self.nested(Self::statements)?;
        self.expect(closing)?;
        Ok(statements)
    }

    pub(super) fn block(&mut self) -> Parsed {
        self.enclosed("{", "}")
    }

    fn parenthesized(&mut self) -> Parsed {
        self.enclosed("(", ")")
    }

    fn keyword_statement(&mut self) -> Parsed<Option<Node>> {
        let start = self.rest;
        if self.peek() == Some(':') && self.second().is_some_and(is_name) {
            self.take();
            self.take_while(is_name);
            self.skip_lines();
        }
        let word = self.take_while(|character| !ends_word(character)).to_ascii_lowercase();
        let repeated = |parts| Node::Loop { each: None, body: Node::List(parts).into() };
        let silent = |node| Node::Branch { conditions: vec![node], ways: Vec::new() };
        Ok(Some(match word.as_str() {
            "if" => self.branches()?,
            "while" | "for" => repeated(vec![silent(self.parenthesized()?), self.block()?]),
            "do" => {
                let body = self.block()?;
                self.on_any_line(|parser| parser.keyword("while") || parser.keyword("until"));
                repeated(vec![body, silent(self.parenthesized()?)])
            }
            "foreach" => self.for_each()?,
            "switch" => self.switch()?,
            "try" | "trap" => self.handlers()?,
            "function" | "filter" => self.function()?,
            "param" if self.on_any_line(|parser| parser.peek() == Some('(')) => self.parameters()?,
            name if NAMED_BLOCKS.contains(&name) && self.on_any_line(|parser| parser.peek() == Some('{')) => {
                self.block()?
            }
            "return" | "throw" | "exit" | "break" | "continue" => {
                self.skip_blanks();
                match word.as_str() {
                    _ if self.is_at_end_of_statement() => Node::NOTHING,
                    "break" | "continue" => silent(self.value()?),
                    _ => self.chain()?,
                }
            }
            "using" if self.on_any_line(|parser| parser.keyword("namespace")) => {
                self.skip_blanks();
                silent(self.word()?)
            }
            "class" | "enum" | "data" | "using" | "workflow" | "configuration" => {
                return self.fail(format!("`{word}` is not read"));
            }
            _ => {
                self.rest = start;
                return Ok(None);
            }
        }))
    }

    fn branches(&mut self) -> Parsed {
        let (mut conditions, mut ways) = (Vec::new(), Vec::new());
        while conditions.is_empty() || self.on_any_line(|parser| parser.keyword("elseif")) {
            conditions.push(self.parenthesized()?);
            ways.push(self.block()?);
        }
        if self.on_any_line(|parser| parser.keyword("else")) {
            ways.push(self.block()?);
        }
        Ok(Node::Branch { conditions, ways })
    }

    fn for_each(&mut self) -> Parsed {
        self.expect("(")?;
        self.skip_lines();
        let name = self.variable_name()?;
        self.skip_lines();
        if !self.take_while(is_name).eq_ignore_ascii_case("in") {
            return self.fail("`in` is missing");
        }
        let items = self.statement()?;
        self.expect(")")?;
        Ok(Node::Loop { each: Some((name, items.into())), body: self.block()?.into() })
    }

    fn switch(&mut self) -> Parsed {
        let mut file = None;
        while self.on_any_line(|parser| parser.peek().is_some_and(is_dash)) {
            self.take();
            if self.take_while(is_name).starts_with(['f', 'F']) {
                self.skip_lines();
                file = Some(self.value()?);
            }
        }
        let items = match file {
            Some(file) => {
                Node::Operation(Vec::new()).redirected("switch -File", vec![(Redirect::Read, file)])
            }
            None => self.parenthesized()?,
        };
        self.expect("{")?;
        let mut arms = Vec::new();
        while !self.on_any_line(|parser| parser.eat("}")) {
            self.skip_lines();
            if !self.eat(";") {
                arms.push(Node::Branch { conditions: vec![self.value()?], ways: vec![self.block()?] });
            }
        }
        Ok(Node::Loop { each: Some(("_".into(), items.into())), body: Node::List(arms).into() })
    }

    /// `try`, `catch`, `finally` and `trap`. An error can end any of them early.
    fn handlers(&mut self) -> Parsed {
        let mut parts = Vec::new();
        while parts.is_empty()
            || self.on_any_line(|parser| parser.keyword("catch") || parser.keyword("finally"))
        {
            while self.on_any_line(|parser| parser.peek() == Some('[')) {
                parts.push(Node::List(self.type_name()?.1));
                self.on_any_line(|parser| parser.eat(","));
            }
            parts.push(self.block()?.maybe());
        }
        Ok(Node::List(parts))
    }

    fn function(&mut self) -> Parsed {
        self.skip_lines();
        let name = self.take_while(|character| !ends_word(character)).to_lowercase();
        let has_list = self.on_any_line(|parser| parser.peek() == Some('('));
        let parameters = has_list.then(|| self.parameters()).transpose()?;
        let body = self.block()?;
        let body = match parameters {
            Some(parameters) => Node::List(vec![parameters, body]),
            None => body,
        };
        Ok(Node::Function(name.rsplit(':').next().unwrap_or_default().into(), body.into()))
    }

    fn parameters(&mut self) -> Parsed {
        self.expect("(")?;
        let mut parameters = Vec::new();
        while !self.on_any_line(|parser| parser.eat(")")) {
            let mut default = Vec::new();
            while self.on_any_line(|parser| parser.peek() == Some('[')) {
                default.push(Node::Branch { conditions: self.type_name()?.1, ways: Vec::new() });
            }
            self.skip_lines();
            let name = self.variable_name()?;
            if self.on_any_line(|parser| parser.eat("=")) {
                default.push(self.nested(|parser| parser.expression(false))?);
            }
            parameters.push((name, Node::List(default)));
            self.on_any_line(|parser| parser.eat(","));
        }
        Ok(Node::Parameters(parameters))
    }
}
