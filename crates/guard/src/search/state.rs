//! What the shell may hold at one point of a script. It is cheap to copy, and two can be joined.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use sayso_shell::Arg;

use super::value::{Taint, Value, any_text};

const MAX_FOLDERS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub variables: Rc<BTreeMap<Rc<str>, Rc<Variable>>>,
    /// Never empty. `None` is a folder that is not known.
    pub folders: Rc<[Option<Folder>]>,
    pub arguments: Rc<List>,
    /// The functions that are sure to be defined.
    pub functions: Rc<BTreeSet<String>>,
    /// False after `exit`. What follows is still read, but adds nothing to a join.
    pub live: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Folder {
    /// As `cd` reached it, which is what `cd ..` starts from.
    pub logical: PathBuf,
    pub real: PathBuf,
}

/// With `Eq`, two `Rc`s of the same variable are equal without a look inside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub value: Value,
    /// Present for an array, whose `value` is then any one element.
    pub elements: Option<List>,
    pub exported: bool,
}

/// An array's elements or the positional parameters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct List {
    pub items: Vec<Arg>,
    pub taint: Taint,
}

impl List {
    pub fn unknown() -> Self {
        Self { items: vec![any_text()], taint: Taint::default() }
    }

    fn add(&mut self, other: &Self) {
        if self.items != other.items {
            self.items = vec![any_text()];
        }
        self.taint.add(&other.taint);
    }
}

impl Variable {
    fn add(&mut self, other: &Self) {
        self.value.add(&other.value);
        self.exported &= other.exported;
        match (&mut self.elements, &other.elements) {
            (Some(own), Some(others)) => own.add(others),
            (None, None) => {}
            _ => self.elements = Some(List { items: vec![any_text()], taint: self.value.taint.clone() }),
        }
    }
}

impl State {
    pub fn new(folder: Folder) -> Self {
        let folders = Rc::new([Some(folder)]);
        Self {
            variables: Rc::default(),
            folders,
            arguments: Rc::default(),
            functions: Rc::default(),
            live: true,
        }
    }

    /// The working folder, if there is just one and it is known.
    pub fn folder(&self) -> Option<&Folder> {
        match &*self.folders {
            [only] => only.as_ref(),
            _ => None,
        }
    }

    /// Becomes what holds after either of two ways. `inherited` gives a variable that one way never set.
    pub fn join(&mut self, other: &Self, inherited: impl Fn(&str) -> Variable) {
        if !other.live {
            return;
        }
        if !self.live {
            return self.clone_from(other);
        }
        if self.variables != other.variables {
            self.join_variables(other, inherited);
        }
        if self.folders != other.folders {
            let mut folders = self.folders.to_vec();
            folders.extend(other.folders.iter().filter(|folder| !self.folders.contains(folder)).cloned());
            self.folders = if folders.len() > MAX_FOLDERS { Rc::new([None]) } else { folders.into() };
        }
        if self.arguments != other.arguments {
            Rc::make_mut(&mut self.arguments).add(&other.arguments);
        }
        if self.functions != other.functions {
            Rc::make_mut(&mut self.functions).retain(|name| other.functions.contains(name));
        }
    }

    fn join_variables(&mut self, other: &Self, inherited: impl Fn(&str) -> Variable) {
        let variables = Rc::make_mut(&mut self.variables);
        for name in other.variables.keys() {
            variables.entry(name.clone()).or_insert_with(|| inherited(name).into());
        }
        for (name, variable) in variables {
            match other.variables.get(name) {
                Some(others) if others == variable => {}
                Some(others) => Rc::make_mut(variable).add(others),
                None => Rc::make_mut(variable).add(&inherited(name)),
            }
        }
    }

    /// Gives up on whatever a round of a loop has changed since `earlier`, so that the rounds come to an end.
    /// Returns whether anything had.
    pub fn widen(&mut self, earlier: &Self, forgets: bool) -> bool {
        let mut changed =
            self.arguments.items != earlier.arguments.items || self.functions != earlier.functions;
        if self.folders != earlier.folders {
            changed = true;
            if forgets {
                self.folders = Rc::new([None]);
            }
        }
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            let items = |variable: &Variable| variable.elements.as_ref().map(|list| list.items.clone());
            let is_same = earlier.variables.get(name).is_some_and(|before| {
                before.value.choices.starts_with(&variable.value.choices) && items(before) == items(variable)
            });
            let covers_all = earlier.variables.get(name).is_some_and(|before| {
                before.value.choices == [any_text()] && items(before) == items(variable)
            });
            if covers_all || (forgets && !is_same) {
                Rc::make_mut(variable).value.forget();
            }
            changed |= !is_same && !covers_all;
        }
        changed
    }
}
