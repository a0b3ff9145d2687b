//! Expressions. Only `,` and `+` are told apart from other operators, so none binds tighter than another.

use super::{Parsed, Parser, ends_word, is_dash, is_name, is_quote};
use crate::Node;

const UNARY_WORDS: [&str; 6] = ["not", "bnot", "join", "split", "isplit", "csplit"];
const NUMBER_ENDINGS: [&str; 15] =
    ["", "kb", "mb", "gb", "tb", "pb", "d", "l", "n", "s", "u", "ul", "us", "uy", "y"];

/// The length of the number that `text` starts with. `7z` is none.
fn number_length(text: &str) -> Option<usize> {
    let word = text[..text.find(|it| !is_name(it) && it != '.').unwrap_or(text.len())].split("..").next()?;
    let lower = word.to_ascii_lowercase();
    let digits = lower.trim_end_matches(|it: char| it.is_ascii_alphabetic());
    let is_number = lower.starts_with("0x")
        || (digits.parse::<f64>().is_ok() && NUMBER_ENDINGS.contains(&&lower[digits.len()..]));
    let is_whole = !text[word.len()..].starts_with(|next| is_quote(next) || "\\`$:".contains(next));
    (is_number && is_whole).then_some(word.len())
}

impl Parser<'_> {
    pub(super) fn starts_expression(&self) -> bool {
        let Some(first) = self.peek() else { return false };
        let after = &self.rest[first.len_utf8()..];
        match first {
            '(' | '{' | '[' | ',' | '@' => true,
            '$' => self.starts_variable() || after.starts_with('('),
            '!' | '+' => !after.starts_with(char::is_alphabetic),
            _ if is_dash(first) => !after.starts_with(char::is_alphabetic) || self.unary_word().is_some(),
            _ => is_quote(first) || number_length(self.rest).is_some(),
        }
    }

    /// The length of an operator such as `-not`.
    fn unary_word(&self) -> Option<usize> {
        let after = self.rest.strip_prefix(is_dash)?;
        let rest = after.trim_start_matches(char::is_alphabetic);
        let word = after[..after.len() - rest.len()].to_lowercase();
        UNARY_WORDS.contains(&word.as_str()).then_some(self.rest.len() - rest.len())
    }

    pub(super) fn expression(&mut self, takes_commas: bool) -> Parsed {
        let (mut operands, mut is_sum) = (Vec::new(), true);
        loop {
            let mut items = vec![self.unary()?];
            self.skip_blanks();
            while takes_commas && self.eat(",") {
                items.push(self.unary()?);
                self.skip_blanks();
            }
            operands.push(if items.len() == 1 { items.remove(0) } else { Node::List(items) });
            match self.binary_operator() {
                Some(is_plus) => is_sum &= is_plus,
                None if operands.len() == 1 => return Ok(operands.remove(0)),
                None => return Ok(if is_sum { Node::Sum(operands) } else { Node::Operation(operands) }),
            }
        }
    }

    /// Takes one, and tells whether it is `+`.
    fn binary_operator(&mut self) -> Option<bool> {
        let first = self.peek()?;
        if self.second() == Some('=') || self.rest.starts_with("??=") || self.rest.starts_with("*>") {
            return None;
        }
        if is_dash(first) {
            self.take();
            self.take_while(char::is_alphabetic);
            return Some(false);
        }
        ["..", "??", "+", "*", "/", "%", "?", ":"].iter().any(|it| self.eat(it)).then_some(first == '+')
    }

    fn unary(&mut self) -> Parsed {
        self.skip_lines();
        if self.eat("++") || self.eat("--") {
            return self.nested(Self::unary).map(counted);
        }
        if self.eat(",") {
            return Ok(Node::List(vec![self.nested(Self::unary)?]));
        }
        let sign = self.peek().filter(|&first| is_dash(first) || "!+".contains(first)).map(char::len_utf8);
        if let Some(length) = self.unary_word().or(sign) {
            self.rest = &self.rest[length..];
            return Ok(Node::Operation(vec![self.nested(Self::unary)?]));
        }
        if self.peek() != Some('[') {
            return self.primary(false);
        }
        let (name, attributes) = self.type_name()?;
        if !attributes.is_empty() {
            return Ok(Node::Cast(name, Node::Operation(attributes).into()));
        }
        if self.rest.starts_with([':', '.']) {
            return self.level(|parser| parser.postfix(Node::Type(name), false));
        }
        self.skip_blanks();
        if self.starts_expression() && !self.rest.starts_with(',') {
            return Ok(Node::Cast(name, self.nested(Self::unary)?.into()));
        }
        Ok(Node::Type(name))
    }

    /// `[name]`, and the values inside it if it is an attribute.
    pub(super) fn type_name(&mut self) -> Parsed<(String, Vec<Node>)> {
        self.expect("[")?;
        self.skip_blanks();
        let name = self.take_while(|it| is_name(it) || it == '.').to_lowercase();
        let (mut depth, mut values) = (1, Vec::new());
        while depth > 0 {
            match self.peek() {
                None => return self.fail("`]` is missing"),
                Some(first) if is_quote(first) || first == '{' || self.rest.starts_with("$(") => {
                    values.push(self.primary(false)?);
                }
                Some(other) => {
                    depth = depth + usize::from(other == '[') - usize::from(other == ']');
                    self.take();
                    if depth > 0 {
                        self.skip_blanks();
                    }
                }
            }
        }
        Ok((name.rsplit('.').next().unwrap_or_default().into(), values))
    }

    /// A value with its members and indexes. As an argument, it ends at the first blank.
    pub(super) fn primary(&mut self, is_argument: bool) -> Parsed {
        self.level(|parser| {
            let node = parser.operand()?;
            parser.postfix(node, is_argument)
        })
    }

    fn operand(&mut self) -> Parsed {
        Ok(match (self.peek(), self.second()) {
            (Some('('), _) => self.enclosed("(", ")")?,
            (Some('$'), Some('(')) => self.enclosed("$(", ")")?,
            (Some('@'), Some('(')) => Node::Cast("array".into(), self.enclosed("@(", ")")?.into()),
            (Some('@'), Some('{')) => self.table()?,
            (Some('@'), Some(quote)) if is_quote(quote) => self.here_string()?,
            (Some('{'), _) => Node::Block(self.block()?.into()),
            (Some('$'), _) => Node::Variable(self.variable_name()?),
            (Some(quote), _) if is_quote(quote) => self.string()?,
            _ => {
                let Some(length) = number_length(self.rest) else { return self.unexpected() };
                let number;
                (number, self.rest) = self.rest.split_at(length);
                Node::Bare(number.into())
            }
        })
    }

    fn postfix(&mut self, mut node: Node, is_argument: bool) -> Parsed {
        loop {
            let start = self.rest;
            if self.eat("[") || self.eat("?[") {
                self.deepen()?;
                node = Node::Index(node.into(), self.expression(true)?.into());
                self.expect("]")?;
            } else if !self.rest.starts_with("..") && (self.eat(".") || self.eat("::") || self.eat("?.")) {
                self.deepen()?;
                if !is_argument {
                    self.skip_lines();
                }
                let name = match self.peek() {
                    Some(first) if is_name(first) => Node::Bare(self.take_while(is_name).into()),
                    Some(first) if is_quote(first) || "$({".contains(first) => self.operand()?,
                    _ => {
                        self.rest = start;
                        return Ok(node);
                    }
                };
                node = Node::Member { of: node.into(), name: name.into(), arguments: self.arguments()? };
            } else if !is_argument && (self.eat("++") || self.eat("--")) {
                return Ok(counted(node));
            } else {
                return Ok(node);
            }
        }
    }

    fn arguments(&mut self) -> Parsed<Option<Vec<Node>>> {
        if self.peek() == Some('{') {
            return Ok(Some(vec![self.operand()?]));
        }
        if !self.eat("(") {
            return Ok(None);
        }
        let mut arguments = Vec::new();
        while !self.on_any_line(|parser| parser.eat(")")) {
            arguments.push(self.expression(false)?);
            self.on_any_line(|parser| parser.eat(","));
        }
        Ok(Some(arguments))
    }

    fn table(&mut self) -> Parsed {
        self.expect("@{")?;
        let mut entries = Vec::new();
        while !self.on_any_line(|parser| parser.eat("}")) {
            self.skip_lines();
            if self.eat(";") {
                continue;
            }
            let key = match self.peek() {
                Some(first) if is_name(first) => {
                    Node::Bare(self.take_while(|it| !ends_word(it) && it != '=').into())
                }
                _ => self.nested(Self::unary)?,
            };
            self.expect("=")?;
            entries.push((key, self.statement()?));
        }
        Ok(Node::Table(entries))
    }
}

/// `target++`
fn counted(target: Node) -> Node {
    let assignment =
        Node::Assign { target: target.into(), value: Node::Cast("int".into(), Node::NOTHING.into()).into() };
    Node::Cast("int".into(), assignment.into())
}
