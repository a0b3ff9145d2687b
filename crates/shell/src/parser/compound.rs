//! Commands that hold other commands.

use super::words::Context;
use super::{Parsed, Parser, Problem, name_length};
use crate::syntax::*;

type Read<'s, 'a> = fn(&mut Parser<'s, 'a>) -> Parsed<CommandKind<'a>>;

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn compound(&mut self) -> Parsed<Option<CommandKind<'a>>> {
        let opening = self.short_word();
        let (length, read) = match self.compound_reader(opening) {
            Some(read) => (opening.len(), read),
            None if opening == "function" => (opening.len(), Self::function as Read),
            None if opening == "coproc" => (opening.len(), Self::coprocess as Read),
            None if self.at_function_name() => (0, Self::function as Read),
            None => return Ok(None),
        };
        self.at += length;
        self.nested(read).map(Some)
    }

    fn compound_reader(&self, opening: &str) -> Option<Read<'s, 'a>> {
        Some(match opening {
            "" if self.peek() == b'(' => Self::parenthesised,
            "{" => |parser| parser.block("}").map(CommandKind::Group),
            "if" => Self::conditional,
            "while" => |parser| parser.conditional_loop(false),
            "until" => |parser| parser.conditional_loop(true),
            "for" => |parser| parser.for_loop(false),
            "select" => |parser| parser.for_loop(true),
            "case" => Self::case,
            "[[" => Self::test,
            _ => return None,
        })
    }

    fn at_compound(&self) -> bool {
        self.compound_reader(self.short_word()).is_some()
    }

    fn function_name_length(&self) -> usize {
        self.rest()
            .bytes()
            .take_while(|&byte| !super::ends_word(byte) && !b"=$'\"`\\".contains(&byte))
            .count()
    }

    fn at_function_name(&self) -> bool {
        let length = self.function_name_length();
        length > 0 && self.rest()[length..].trim_start_matches([' ', '\t']).starts_with('(')
    }

    fn expect_word(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.error(Problem::Expected(word))) }
    }

    fn body(&mut self) -> Parsed<Script<'a>> {
        let script = self.script()?;
        if script.items.is_empty() { Err(self.error(Problem::Expected("a command"))) } else { Ok(script) }
    }

    fn block(&mut self, closing: &'static str) -> Parsed<Script<'a>> {
        let script = self.body()?;
        self.expect_word(closing)?;
        Ok(script)
    }

    fn parenthesised(&mut self) -> Parsed<CommandKind<'a>> {
        if let Some(expression) = self.double_parenthesised()? {
            return Ok(CommandKind::Arithmetic(expression));
        }
        self.expect("(")?;
        let script = self.body()?;
        self.expect(")")?;
        Ok(CommandKind::Subshell(script))
    }

    fn conditional(&mut self) -> Parsed<CommandKind<'a>> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.block("then")?, self.body()?));
            if !self.eat_word("elif") {
                break;
            }
        }
        let otherwise = if self.eat_word("else") { Some(self.body()?) } else { None };
        self.expect_word("fi")?;
        Ok(CommandKind::If { branches, otherwise })
    }

    fn conditional_loop(&mut self, until: bool) -> Parsed<CommandKind<'a>> {
        Ok(CommandKind::While { until, condition: self.block("do")?, body: self.block("done")? })
    }

    fn for_loop(&mut self, select: bool) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        if !select && let Some(header) = self.double_parenthesised()? {
            return Ok(CommandKind::ArithmeticFor { header, body: self.loop_body()? });
        }
        let name = self.take(name_length(self.rest()));
        if name.is_empty() || !super::ends_word(self.peek()) {
            return Err(self.error(Problem::Expected("a variable's name")));
        }
        self.skip_lines()?;
        let mut words = None;
        if self.eat_word("in") {
            let words = words.insert(Vec::new());
            self.skip_blanks();
            while self.at_word() {
                words.push(self.word(Context::Argument)?);
                self.skip_blanks();
            }
        }
        Ok(CommandKind::For { select, name, words, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<Script<'a>> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_word("{") {
            return self.block("}");
        }
        self.expect_word("do")?;
        self.block("done")
    }

    fn case(&mut self) -> Parsed<CommandKind<'a>> {
        let subject = self.required_word(Context::Argument)?;
        self.skip_lines()?;
        self.expect_word("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_word("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = Vec::new();
            loop {
                patterns.push(self.required_word(Context::Argument)?);
                self.skip_blanks();
                if !self.eat("|") {
                    break;
                }
            }
            self.expect(")")?;
            let body = self.script()?;
            let falls_through = self.eat(";;&") || self.eat(";&");
            if !falls_through && !self.eat(";;") && self.short_word() != "esac" {
                return Err(self.error(Problem::Expected(";;")));
            }
            arms.push(CaseArm { patterns, body, falls_through });
        }
    }

    fn test(&mut self) -> Parsed<CommandKind<'a>> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if !words.is_empty() && self.eat_word("]]") {
                return Ok(CommandKind::Test(words));
            }
            let operator =
                ["&&", "||", "(", ")", "<", ">"].into_iter().find(|text| self.rest().starts_with(text));
            words.push(match (words.last().and_then(Word::bare), operator) {
                (Some("=~"), None | Some("(")) => self.filled_word(Context::Regex)?,
                (Some("==" | "=" | "!="), None) => self.required_word(Context::Pattern)?,
                (_, Some(operator)) if !self.at_word() => {
                    let text = self.take(operator.len());
                    Word { text: text.clone(), parts: vec![Part::Bare(text)] }
                }
                _ => self.required_word(Context::Argument)?,
            });
        }
    }

    fn function(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        let name = self.take(self.function_name_length());
        self.skip_blanks();
        let before_parentheses = self.at;
        if self.eat("(") {
            self.skip_blanks();
            if !self.eat(")") {
                self.at = before_parentheses;
                return Err(self.unexpected());
            }
        }
        self.skip_lines()?;
        if name.is_empty() || !self.at_compound() {
            return Err(self.error(Problem::Expected("a function's body")));
        }
        Ok(CommandKind::Function { name, body: Box::new(self.command()?) })
    }

    fn coprocess(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        if !self.at_compound() {
            // A name stands only before a compound command.
            let start = self.at;
            self.at += name_length(self.rest());
            let is_word = super::ends_word(self.peek());
            self.skip_blanks();
            if !is_word || !self.at_compound() {
                self.at = start;
            }
        }
        Ok(CommandKind::Coprocess(Box::new(self.command()?)))
    }
}
