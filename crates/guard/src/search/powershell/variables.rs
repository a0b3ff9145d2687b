//! Variables, of the shell and of the environment.

use sayso_powershell::Node;
use sayso_programs::PathUse;
use sayso_shell::{Arg, Shape};

use super::objects::{Item, Objects, whole};
use crate::search::interpreter::Interpreter;
use crate::search::state::Variable;
use crate::search::value::Value;
use crate::search::{Certainty, DoubtKind};

/// The variables that name the home folder, or something in it.
const IN_HOME: [(&str, &str); 6] = [
    ("home", ""),
    ("env:userprofile", ""),
    ("env:homepath", ""),
    ("env:appdata", "/AppData/Roaming"),
    ("env:localappdata", "/AppData/Local"),
    ("profile", "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"),
];

impl Interpreter<'_> {
    pub(super) fn object_in(&mut self, name: &str) -> Objects {
        if let Some(known) = self.powershell.variables.get(name) {
            return known.clone();
        }
        if let Some((_, inside)) = IN_HOME.iter().find(|(known, _)| *known == name) {
            return Arg::Literal(format!("{}{inside}", self.around.home.display())).into();
        }
        let inherited = match (name, name.split_once(':')) {
            ("true", _) => return "True".into(),
            ("false", _) => return "False".into(),
            ("null" | "env:homedrive", _) => return Objects::default(),
            ("lastexitcode" | "pid" | "?", _) => return Arg::unknown(Shape::Number, false).into(),
            ("psscriptroot", _) if let Some(folder) = self.open_scripts.last().and_then(|it| it.parent()) => {
                return folder.to_string_lossy().as_ref().into();
            }
            ("pwd" | "env:cd", _) => "PWD".into(),
            ("env:temp" | "env:tmp", _) => "TMPDIR".into(),
            (_, Some(("env", name))) => name.to_uppercase(),
            (_, drive) => {
                // `${C:\notes.txt}` is that file's content.
                drive.into_iter().for_each(|_| self.touch_as_variable(name, PathUse::Read));
                return Objects::unknown();
            }
        };
        let value = self.variable(&inherited).value;
        Objects::any_of(value.choices.iter().map(|text| vec![Item::Text(whole(text))])).tainted(&value.taint)
    }

    fn touch_as_variable(&mut self, name: &str, access: PathUse) {
        // `${C:notes.txt}` starts from the working folder.
        let name = name
            .split_once(':')
            .map(|(_, rest)| rest)
            .filter(|rest| !rest.starts_with(['/', '\\']))
            .unwrap_or(name);
        let path = self.as_path(&name.into());
        path.iter().for_each(|path| self.touch(path, access, None, Certainty::Sure, None));
    }

    pub(super) fn set_target(&mut self, target: &Node, value: Objects) {
        match target {
            Node::Variable(name) => self.set_object(name, value),
            Node::Cast(kind, inner) if kind == "string" => self.set_target(inner, value.joined(" ")),
            Node::List(targets) => {
                targets.iter().for_each(|it| self.set_target(it, Objects::unknown().tainted(&value.taint)));
            }
            Node::Cast(_, inner) => self.set_target(inner, Objects::unknown().or(value)),
            Node::Member { of: whole, name: part, .. } | Node::Index(whole, part) => {
                self.objects_of(part);
                self.set_target(whole, Objects::unknown().tainted(&value.taint));
            }
            other => drop(self.objects_of(other)),
        }
    }

    pub(super) fn set_object(&mut self, name: &str, mut value: Objects) {
        match name.split_once(':') {
            _ if name == "null" => return,
            None if name != "psdefaultparametervalues" => {}
            Some(("env", name)) => {
                let texts = value.joined(" ");
                let mut new = Value::any_of(texts.items().map(Item::text)).tainted(&texts.taint);
                let name = name.to_uppercase();
                if let Some(old) =
                    self.state.variables.get(name.as_str()).filter(|_| self.powershell.is_conditional)
                {
                    new.add(&old.value);
                }
                self.store(&name, Variable { value: new, elements: None, exported: true });
            }
            None | Some(("function" | "alias", _)) => {
                self.doubt(DoubtKind::HiddenCode, "it changes what commands mean");
            }
            Some(_) => return self.touch_as_variable(name, PathUse::Write),
        }
        let memory = &mut self.powershell;
        if let Some(old) = memory.variables.get(name).filter(|_| memory.is_conditional) {
            value = old.clone().or(value);
            if value.ways != old.ways && (memory.widens || old.ways == Objects::unknown().ways) {
                value.ways = Objects::unknown().ways;
            }
        }
        memory.changes += usize::from(memory.variables.get(name).is_none_or(|old| old.ways != value.ways));
        let size = value.items().map(|item| 1 + item.text().prefix().len() / 64).sum::<usize>();
        memory.variables.insert(name.into(), value);
        self.spend(size / 16);
    }

    /// Follows code with `$_` set.
    pub(super) fn with_item<T>(&mut self, item: Objects, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.powershell.variables.insert("_".into(), item);
        let result = follow(self);
        self.powershell.variables.insert("_".into(), outer.unwrap_or_else(Objects::unknown));
        result
    }

    /// Something may have set any variable.
    pub(super) fn forget_objects(&mut self) {
        self.powershell.variables.values_mut().for_each(|value| value.ways = Objects::unknown().ways);
    }
}
