//! The text of `cmd /c` and of batch files, as the same tree as PowerShell's.

use crate::parser::{Parsed, Parser};
use crate::syntax::push_character;
use crate::{Argument, Command, Node, ParseError, Redirect};

const COMPARISONS: [&str; 6] = ["equ", "neq", "lss", "leq", "gtr", "geq"];

pub fn parse(text: &str) -> Result<Node, ParseError> {
    Parser::new(text).cmd_lines(false)
}

/// The words that a Windows program makes of its command line.
pub fn split_words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    for character in line.chars() {
        match (character, &mut word) {
            ('"', Some(word)) if word.ends_with('\\') && !word.ends_with("\\\\") && is_quoted => {
                word.pop();
                word.push('"');
            }
            ('"', _) => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            (' ' | '\t', _) if !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

fn variable(name: &str) -> Node {
    Node::Variable(format!("env:{}", name.to_lowercase()))
}

impl Parser<'_> {
    fn cmd_lines(&mut self, is_grouped: bool) -> Parsed {
        let mut lines = Vec::new();
        loop {
            self.take_while(|it| it.is_whitespace() || "&@,;".contains(it));
            if self.rest.is_empty() || (is_grouped && self.eat(")")) {
                return Ok(Node::List(lines));
            }
            if self.eat(":") || self.keyword("rem") {
                self.take_while(|it| it != '\n');
            } else {
                lines.push(self.nested(|parser| parser.cmd_chain(is_grouped))?);
            }
        }
    }

    fn cmd_chain(&mut self, is_grouped: bool) -> Parsed {
        let (mut links, mut stages) = (Vec::new(), Vec::new());
        loop {
            stages.push(self.cmd_statement(is_grouped)?);
            self.skip_spaces();
            let goes_on = self.eat("&&") || self.eat("||");
            if goes_on || !self.eat("|") {
                links.push(Node::pipeline(std::mem::take(&mut stages)));
                if !goes_on {
                    return Ok(Node::chain(links));
                }
                self.deepen()?;
            }
        }
    }

    fn skip_spaces(&mut self) {
        self.take_while(|it| matches!(it, ' ' | '\t' | '\r'));
    }

    fn cmd_statement(&mut self, is_grouped: bool) -> Parsed {
        self.take_while(|it| " \t@,;".contains(it));
        let start = self.rest;
        let mut group = None;
        if self.keyword("if") {
            return self.nested(|parser| parser.cmd_if(is_grouped));
        } else if self.keyword("for") {
            return self.nested(|parser| parser.cmd_for(is_grouped));
        } else if self.eat("(") {
            group = Some(self.cmd_lines(true)?);
        }
        let (mut words, mut files) = (Vec::new(), Vec::new());
        while !(group.is_some()
            && self.rest.trim_start().get(..4).is_some_and(|it| it.eq_ignore_ascii_case("else")))
        {
            self.skip_spaces();
            let redirect = self.rest.strip_prefix(|it: char| it.is_ascii_digit()).unwrap_or(self.rest);
            if redirect.starts_with(['<', '>']) {
                self.rest = redirect;
                files.extend(self.cmd_redirect(is_grouped));
            } else if let Some(word) = self.cmd_word(is_grouped) {
                words.push(word);
            } else {
                break;
            }
        }
        let text = self.since(start).trim_end();
        Ok(group.unwrap_or_else(|| cmd_command(text, words)).redirected(text, files))
    }

    fn cmd_redirect(&mut self, is_grouped: bool) -> Option<(Redirect, Node)> {
        let kind = match self.take() {
            Some('<') => Redirect::Read,
            _ if self.eat(">") => Redirect::Append,
            _ => Redirect::Write,
        };
        if self.eat("&") {
            self.take();
            return None;
        }
        self.skip_spaces();
        Some((kind, self.cmd_word(is_grouped)?))
    }

    fn cmd_if(&mut self, is_grouped: bool) -> Parsed {
        let mut conditions = Vec::new();
        let mut wants_word = true;
        while wants_word {
            self.skip_spaces();
            let start = self.rest;
            let Some(word) = self.cmd_word(is_grouped) else { return self.unexpected() };
            let text = self.since(start).to_lowercase();
            let next = self.rest.split_whitespace().next().unwrap_or_default().to_lowercase();
            wants_word = ["/i", "not", "exist", "defined", "errorlevel"].contains(&text.as_str())
                || text.ends_with("==")
                || next.starts_with("==")
                || [text, next].iter().any(|word| COMPARISONS.contains(&word.as_str()));
            conditions.push(word);
        }
        let mut ways = vec![self.cmd_chain(is_grouped)?];
        if self.keyword("else") {
            ways.push(self.cmd_chain(is_grouped)?);
        }
        Ok(Node::Branch { conditions, ways })
    }

    fn cmd_for(&mut self, is_grouped: bool) -> Parsed {
        let Some((head, rest)) = self.rest.split_once('(') else { return self.fail("`(` is missing") };
        let head = head.to_lowercase();
        let name = head.rsplit('%').next().unwrap_or_default().chars().take(1).collect::<String>();
        self.rest = rest.trim_start();
        let items = if let Some(quote) = self.peek().filter(|it| "'`".contains(*it)) {
            self.take();
            let code = self.take_while(|it| it != quote).replace('^', "");
            self.take_while(|it| it != ')');
            Node::Operation(vec![self.nested(|parser| parser.within(&code).cmd_lines(false))?])
        } else {
            let mut words = Vec::new();
            while let Some(word) = self.cmd_word(true) {
                words.push(word);
                self.skip_spaces();
            }
            if head.contains("/f") {
                let files = words.into_iter().map(|file| (Redirect::Read, file));
                Node::Operation(Vec::new()).redirected("for /f", files.collect())
            } else if head.contains('/') {
                Node::Operation(words)
            } else {
                Node::List(words)
            }
        };
        self.eat(")");
        self.skip_spaces();
        if !self.keyword("do") {
            return self.fail("`do` is missing");
        }
        Ok(Node::Loop { each: Some((name, items.into())), body: self.cmd_chain(is_grouped)?.into() })
    }

    fn cmd_word(&mut self, is_grouped: bool) -> Option<Node> {
        let (start, mut pieces, mut is_quoted) = (self.rest, Vec::new(), false);
        while let Some(character) = self.peek() {
            let ends = " \t&|<>".contains(character) || (is_grouped && character == ')');
            if matches!(character, '\n' | '\r') || (ends && !is_quoted) {
                break;
            }
            self.take();
            match character {
                '"' => is_quoted = !is_quoted,
                '^' if !is_quoted => {
                    if !self.eat("\r\n") && !self.eat("\n") {
                        self.take().into_iter().for_each(|it| push_character(&mut pieces, it, false));
                    }
                }
                '%' | '!' if let Some(variable) = self.cmd_variable(character) => pieces.push(variable),
                _ => push_character(&mut pieces, character, is_quoted),
            }
        }
        (!self.since(start).is_empty()).then(|| Node::joined(pieces))
    }

    /// What follows a `%` or a `!`, if that starts a variable.
    fn cmd_variable(&mut self, mark: char) -> Option<Node> {
        let end = self
            .rest
            .find([mark, ' ', '\n', '"'])
            .filter(|&end| end > 0 && self.rest[end..].starts_with(mark));
        if let Some(end) = end.filter(|_| self.rest.starts_with(|it: char| it.is_alphabetic() || it == '_')) {
            let name = &self.rest[..end];
            self.rest = &self.rest[end + 1..];
            // `%name:a=b%` and `%name:~1%` change the value.
            return Some(if name.contains(':') { Node::Operation(Vec::new()) } else { variable(name) });
        }
        let rest = self.rest.trim_start_matches('%');
        let name =
            rest.trim_start_matches('~').chars().next().filter(|it| it.is_alphanumeric() || *it == '*');
        let name = name.filter(|_| mark == '%')?;
        self.rest = rest;
        if self.eat("~") {
            self.take_while(char::is_alphanumeric);
            return Some(Node::Operation(Vec::new()));
        }
        self.take();
        Some(Node::Variable(name.to_lowercase().collect()))
    }

    /// The rest of a PowerShell command after `--%`.
    pub(crate) fn rest_for_cmd(&mut self) -> Vec<Argument> {
        let mut words = Vec::new();
        loop {
            self.skip_spaces();
            if self.rest.is_empty() || self.rest.starts_with(['\n', '|']) || self.rest.starts_with("&&") {
                return words.into_iter().map(argument).collect();
            }
            let word = self.cmd_word(false);
            words.extend(word.or_else(|| Some(Node::Bare(self.take()?.into()))));
        }
    }
}

fn argument(word: Node) -> Argument {
    match &word {
        Node::Joined(pieces) if !pieces.iter().any(|piece| matches!(piece, Node::Quoted(_))) => {
            Argument::Words(word)
        }
        _ => Argument::Values(vec![word]),
    }
}

fn cmd_command(text: &str, mut words: Vec<Node>) -> Node {
    let is = |word: Option<&Node>, name: &str| matches!(word, Some(Node::Bare(it)) if it.eq_ignore_ascii_case(name));
    let calls = words.iter().take_while(|word| is(Some(word), "call")).count();
    words.drain(..calls);
    if is(words.first(), "set") && text.contains('=') {
        return assignment(text);
    }
    // A builtin's options need no blank before them, as in `rd/s/q`.
    if let Some(Node::Bare(first)) = words.first().cloned()
        && let Some(at) = first.find('/').filter(|&at| crate::Cmdlet::find_in_cmd(&first[..at]).is_some())
    {
        words.splice(..1, [Node::Bare(first[..at].into()), Node::Bare(first[at..].into())]);
    }
    let mut words = words.into_iter();
    let Some(name) = words.next() else { return Node::NOTHING };
    Node::Command(
        Command { text: text.into(), name, arguments: words.map(argument).collect(), is_cmd: true }.into(),
    )
}

/// `set name=value`
fn assignment(text: &str) -> Node {
    let (head, value) = text.split_once('=').unwrap_or_default();
    let name = head.rsplit([' ', '"']).next().unwrap_or_default();
    let quoted = format!("\"{}\"", value.replace(['"', '^'], ""));
    // With `/a` it is a sum, and with `/p` it is typed in.
    let value = Parser::new(&quoted).cmd_word(false).filter(|_| !head.contains('/'));
    Node::Assign { target: variable(name).into(), value: value.unwrap_or(Node::Operation(Vec::new())).into() }
}
