//! Statements and expressions.

use std::rc::Rc;

use sayso_powershell::{Given, Node, Redirect};
use sayso_programs::PathUse;
use sayso_shell::{Arg, Shape};

use super::objects::{Item, Objects};
use crate::search::interpreter::Interpreter;
use crate::search::value::is_number;
use crate::search::{Certainty, DoubtKind};

/// After so many rounds of a loop, a variable that still changes is unknown.
const EXACT_ROUNDS: usize = 2;
const NUMBER_TYPES: [&str; 7] = ["int", "int32", "int64", "long", "double", "decimal", "uint32"];
/// The properties that give a file's or a folder's path.
const PATH_PROPERTIES: [&str; 5] = ["fullname", "path", "pspath", "providerpath", "name"];

impl Interpreter<'_> {
    pub(super) fn objects_of(&mut self, node: &Node) -> Objects {
        self.descend(|this| this.give(node))
    }

    /// Evaluates what is used as a value, and so is not shown.
    pub(super) fn captured(&mut self, node: &Node) -> Objects {
        self.capturing(true, |this| this.objects_of(node))
    }

    fn give(&mut self, node: &Node) -> Objects {
        match node {
            Node::Bare(text) | Node::Quoted(text) => text.as_str().into(),
            Node::Variable(name) => self.object_in(name),
            Node::Joined(pieces) => pieces
                .iter()
                .fold(Objects::default(), |all, it| all.then(self.captured(it).joined(" ")))
                .joined(""),
            Node::List(nodes) => {
                nodes.iter().fold(Objects::default(), |all, it| all.then(self.statement(it)))
            }
            Node::Table(entries) => self.table(entries),
            Node::Block(block) => {
                self.powershell.uncalled.push(block.clone());
                Item::Block(block.clone()).into()
            }
            Node::Function(name, body) => {
                if !self.powershell.functions.iter().any(|(_, known)| Rc::ptr_eq(known, body)) {
                    self.powershell.functions.push((name.clone(), body.clone()));
                    self.powershell.uncalled.push(body.clone());
                }
                Objects::default()
            }
            Node::Parameters(_) => Objects::default(),
            Node::Type(_) => Objects::unknown(),
            Node::Cast(kind, inner) => self.cast(kind, inner),
            Node::Member { of, name, arguments } => self.member(of, name, arguments.as_deref()),
            Node::Index(list, index) => {
                let (list, index) = (self.captured(list), self.captured(index));
                let is_file = |item: &Item| matches!(item, Item::File(_));
                if list.items().all(is_file) {
                    self.some_of(&list)
                } else {
                    Objects::unknown().tainted(&list.taint)
                }
                .tainted(&index.taint)
            }
            Node::Sum(operands) => self.sum(operands),
            Node::Operation(operands) => {
                operands.iter().fold(Objects::unknown(), |all, it| all.tainted(&self.captured(it).taint))
            }
            Node::Assign { target, value } => {
                let value = self.captured(value);
                self.set_target(target, value.clone());
                value
            }
            Node::Branch { conditions, ways } => {
                conditions.iter().for_each(|condition| drop(self.captured(condition)));
                let outputs = ways.iter().map(|way| self.perhaps(|this| this.objects_of(way)));
                let output = outputs.reduce(Objects::or).unwrap_or_default();
                if ways.len() > conditions.len().max(1) { output } else { output.or(Objects::default()) }
            }
            Node::Loop { each, body } => self.each(each.as_ref(), body),
            Node::Pipeline(stages) => self.stages(stages),
            Node::Command(command) => self.invoke(command),
            Node::Redirected { text, node, files } => self.with_files(text, node, files),
        }
    }

    /// An assignment gives nothing here, and a variable that stands alone is printed.
    fn statement(&mut self, node: &Node) -> Objects {
        let output = self.objects_of(node);
        match node {
            Node::Assign { .. } => return Objects::default(),
            Node::Variable(_) | Node::Joined(_)
                if output.taint.credential.is_some() && self.is_output_shown =>
            {
                self.run_posix(&Objects::from("echo").then(output.clone()));
            }
            _ => {}
        }
        output
    }

    /// Follows code that may not run.
    pub(super) fn perhaps(&mut self, follow: impl FnOnce(&mut Self) -> Objects) -> Objects {
        let (before, outer) =
            (self.state.clone(), std::mem::replace(&mut self.powershell.is_conditional, true));
        let output = self.conditionally(follow);
        self.powershell.is_conditional = outer;
        self.join(&before);
        output
    }

    /// Follows code that may run any number of times, until another round changes nothing.
    pub(super) fn repeatedly(&mut self, mut follow: impl FnMut(&mut Self) -> Objects) -> Objects {
        let (outer, mut output) = (self.powershell.widens, Objects::default());
        for round in 1.. {
            let before = (self.powershell.changes, self.state.folders.clone());
            let given = self.perhaps(&mut follow);
            output = if round == 1 { given } else { output.or(given) };
            if before == (self.powershell.changes, self.state.folders.clone()) || !self.spend(1) {
                break;
            }
            self.powershell.widens |= round >= EXACT_ROUNDS;
        }
        self.powershell.widens = outer;
        output
    }

    fn each(&mut self, each: Option<&(String, Box<Node>)>, body: &Node) -> Objects {
        let Some((name, items)) = each else { return self.repeatedly(|this| this.objects_of(body)) };
        let item = self.captured(items).each();
        if name == "_" {
            return self.with_item(item, |this| this.repeatedly(|this| this.objects_of(body)));
        }
        self.set_object(name, item);
        self.repeatedly(|this| this.objects_of(body))
    }

    fn stages(&mut self, stages: &[Node]) -> Objects {
        let mut output = None;
        for (index, stage) in stages.iter().enumerate() {
            let input = output.as_ref().map_or_else(|| self.input.clone(), Objects::to_stream);
            self.powershell.piped = output;
            let follow = |this: &mut Self| this.with_input(input, |this| this.objects_of(stage));
            output = Some(self.capturing(index + 1 < stages.len(), follow));
        }
        self.powershell.piped = None;
        output.unwrap_or_default()
    }

    fn with_files(&mut self, text: &str, node: &Node, files: &[(Redirect, Node)]) -> Objects {
        let piped = self.powershell.piped.take();
        let (mut input, mut outputs) = (self.input.clone(), Vec::new());
        for (kind, file) in files {
            let file = self.captured(file);
            self.part = text.to_owned().into();
            for path in self.paths_in(&file, false).items().map(Item::text) {
                if *kind == Redirect::Read {
                    self.touch(&path, PathUse::Read, None, Certainty::Sure, None);
                    input = self.content_of(&path);
                } else {
                    self.write_file(&path, *kind == Redirect::Write, None);
                    outputs.push((path, *kind == Redirect::Append));
                }
            }
        }
        self.powershell.piped = piped;
        let output =
            self.capturing(!outputs.is_empty(), |this| this.with_input(input, |this| this.objects_of(node)));
        outputs.iter().for_each(|(path, appends)| self.fill(path, &output.to_stream(), *appends));
        output
    }

    fn table(&mut self, entries: &[(Node, Node)]) -> Objects {
        let mut table = Objects::default();
        let mut entry = |(key, value): &(Node, Node)| {
            let (key, value) = (self.captured(key), self.captured(value));
            table.taint.add(&value.taint);
            Some((key.items().next()?.text().literal()?.to_owned(), value))
        };
        let entries: Vec<_> = entries.iter().map(&mut entry).collect();
        let known = entries.into_iter().collect::<Option<_>>().map(Item::Table);
        known.map_or_else(Objects::unknown, Objects::from).tainted(&table.taint)
    }

    fn cast(&mut self, kind: &str, inner: &Node) -> Objects {
        let value = self.captured(inner);
        match kind {
            "array" | "ordered" | "hashtable" | "pscustomobject" | "scriptblock" | "fileinfo"
            | "directoryinfo" => value,
            "string" => value.joined(" "),
            "void" => Objects::default(),
            "ref" => {
                self.set_target(inner, Objects::unknown());
                Objects::unknown()
            }
            _ if NUMBER_TYPES.contains(&kind) => Arg::unknown(Shape::Number, false).into(),
            _ => Objects::unknown().tainted(&value.taint),
        }
    }

    /// `+` adds numbers, joins texts and lengthens lists. A list of one can't be told from its item.
    fn sum(&mut self, operands: &[Node]) -> Objects {
        let values: Vec<_> = operands.iter().map(|operand| self.captured(operand)).collect();
        let is_numeric = |value: &Objects| value.items().all(|item| is_number(&item.text()));
        if values.iter().all(is_numeric) {
            return Arg::unknown(Shape::Number, false).into();
        }
        let list = values.iter().cloned().fold(Objects::default(), Objects::then);
        let text = values.iter().fold(Objects::default(), |all, it| all.then(it.joined(" "))).joined("");
        match &operands[0] {
            Node::Quoted(_) | Node::Joined(_) => text,
            Node::Variable(name) if name.starts_with("env:") || name == "home" => text,
            Node::Cast(kind, _) if kind == "array" => list,
            _ if values[0].ways.iter().all(|way| way.len() != 1) => list,
            _ if values[0].items().any(|item| matches!(item, Item::Table(_))) => {
                Objects::unknown().tainted(&list.taint)
            }
            _ => text.or(list),
        }
    }

    fn member(&mut self, of: &Node, name: &Node, arguments: Option<&[Node]>) -> Objects {
        let (object, names) = (self.captured(of), self.captured(name));
        let arguments: Option<Vec<_>> = arguments.map(|all| all.iter().map(|it| self.captured(it)).collect());
        let mut outputs = Vec::new();
        for name in names.items().map(Item::text) {
            outputs.push(match (name.literal().map(str::to_lowercase), of, &arguments) {
                (name, _, None) => property(&object, &name.unwrap_or_default()),
                (None, ..) => {
                    self.doubt(DoubtKind::HiddenCode, "the method is not known");
                    Objects::unknown()
                }
                (Some(name), Node::Type(kind), Some(arguments)) => {
                    self.method(&format!("{kind}::{name}"), arguments.clone())
                }
                (Some(name), _, Some(arguments)) => {
                    if ["add", "insert", "set", "remove", "clear"].iter().any(|verb| name.starts_with(verb))
                        && matches!(of, Node::Variable(_))
                    {
                        self.set_target(of, Objects::unknown());
                    }
                    self.method(&format!(".{name}"), [std::slice::from_ref(&object), arguments].concat())
                }
            });
        }
        outputs.into_iter().reduce(Objects::or).unwrap_or_default()
    }

    /// What a filter may leave of a list.
    pub(super) fn some_of(&mut self, list: &Objects) -> Objects {
        let some = list
            .map(|text| vec![if text.literal().is_some() { text.clone() } else { self.some_lines_of(text) }]);
        Objects { file: list.file.clone(), ..some }
    }

    /// Runs a block, a function's body or a script.
    pub(super) fn call_block(&mut self, block: &Rc<Node>, arguments: &[Given<Objects>]) -> Objects {
        self.powershell.uncalled.retain(|other| !Rc::ptr_eq(other, block));
        self.bind_parameters(block, arguments);
        if self.powershell.running.iter().any(|other| Rc::ptr_eq(other, block)) {
            return Objects::unknown();
        }
        self.powershell.running.push(block.clone());
        let outer = std::mem::replace(&mut self.powershell.is_conditional, true);
        let output = self.objects_of(block);
        self.powershell.is_conditional = outer;
        self.powershell.running.pop();
        output
    }

    pub(super) fn bind_parameters(&mut self, block: &Node, arguments: &[Given<Objects>]) {
        let outer = std::mem::replace(&mut self.powershell.is_conditional, true);
        let mut open: Vec<_> = parameters_of(block).iter().collect();
        let (mut arguments, mut plain) = (arguments.iter().peekable(), Vec::new());
        while let Some(argument) = arguments.next() {
            let named = match argument {
                Given::Parameter(typed, _) => {
                    open.iter().position(|it| it.0.starts_with(&typed.to_lowercase()))
                }
                Given::Value(_) => None,
            };
            let (Some(index), Given::Parameter(_, value)) = (named, argument) else {
                plain.push(super::commands::words_of(argument));
                continue;
            };
            let next =
                || arguments.next_if(|next| matches!(next, Given::Value(_))).map(super::commands::words_of);
            let value = value.clone().or_else(next).unwrap_or_else(|| "True".into());
            self.set_object(&open.remove(index).0, value);
        }
        let mut plain = plain.into_iter();
        for (name, default) in open {
            let default = Some(self.captured(default)).filter(|value| !value.is_nothing());
            self.set_object(name, plain.next().or(default).unwrap_or_else(Objects::unknown));
        }
        self.set_object("args", plain.fold(Objects::default(), Objects::then));
        self.powershell.is_conditional = outer;
    }
}

fn parameters_of(block: &Node) -> &[(String, Node)] {
    let Node::List(statements) = block else { return &[] };
    let parameters = statements.iter().find_map(|statement| match statement {
        Node::Parameters(parameters) => Some(&parameters[..]),
        _ => None,
    });
    parameters.unwrap_or_default()
}

pub fn property(object: &Objects, name: &str) -> Objects {
    let of_item = |item: &Item| match item {
        Item::Table(entries) => {
            entries.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1.clone())
        }
        _ if matches!(name, "count" | "length") => Some(Arg::unknown(Shape::Number, false).into()),
        Item::File(path) | Item::Text(path) if PATH_PROPERTIES.contains(&name) => Some(path.clone().into()),
        _ => None,
    };
    let of_list = |list: &Vec<Item>| {
        list.iter()
            .fold(Objects::default(), |all, item| all.then(of_item(item).unwrap_or_else(Objects::unknown)))
    };
    object.ways.iter().map(of_list).reduce(Objects::or).unwrap_or_default().tainted(&object.taint)
}
