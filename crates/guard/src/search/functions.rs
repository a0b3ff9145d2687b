//! Functions, whose bodies are followed at each call.

use std::rc::Rc;

use sayso_shell::{Arg, Command};

use super::flow::Done;
use super::interpreter::{Frame, Function, Interpreter, Placement};
use super::state::List;
use super::value::{Stream, Value};
use super::{DoubtKind, Site, output};

impl<'a> Interpreter<'a> {
    pub fn define(&mut self, name: &str, body: &Command<'a>) {
        if !self.functions.iter().any(|known| known.name == name && *known.body == *body) {
            let (body, site) = (Rc::new(body.clone()), self.placement.site);
            self.spend(self.functions.len());
            self.functions.push(Function { name: name.into(), body, site, called: false, running: false });
        }
        Rc::make_mut(&mut self.state.functions).insert(name.into());
    }

    pub fn call(&mut self, function: usize, arguments: List) -> Done {
        if std::mem::replace(&mut self.functions[function].running, true) {
            self.doubt(DoubtKind::HiddenCode, "a function calls itself");
            return Stream::from(Value::text()).into();
        }
        self.functions[function].called = true;
        let (body, site) = (Rc::clone(&self.functions[function].body), self.functions[function].site);
        let outer_arguments = std::mem::replace(&mut self.state.arguments, arguments.into());
        self.frames.push(Frame { hidden: Some(Vec::new()), ..Frame::default() });
        let placement = Placement { site: site.max(self.placement.site), ..self.placement };
        let done = self.under(placement, |this| this.command(&body));
        let mut output = self.settle(done);
        let frame = self.frames.pop().unwrap_or_default();
        if let Some(escaped) = &frame.escaped {
            self.join(escaped);
            output = output::unshaped(&output);
        }
        for (name, mut variable) in frame.hidden.into_iter().flatten().rev() {
            // The `local` may have been on a way that was not taken.
            variable.value.add(&self.variable(&name).value);
            self.store(&name, variable);
        }
        self.state.arguments = outer_arguments;
        self.functions[function].running = false;
        output.into()
    }

    /// A function may be called in ways that are not followed, as after `export -f`.
    pub fn follow_uncalled_functions(&mut self) {
        while let Some(index) =
            self.functions.iter().position(|known| !known.called && known.site == Site::Call)
        {
            self.call(index, List { items: vec![Arg::from("argument")], ..List::default() });
        }
    }
}
