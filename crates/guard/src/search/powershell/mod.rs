//! PowerShell and cmd, followed as bash is. Their programs go through the catalog, and each cmdlet also
//! counts as the POSIX command that does the same, so all rules and safeguards apply as they stand.

mod cmdlets;
mod commands;
mod flow;
mod launches;
mod objects;
mod paths;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

use sayso_powershell::Node;

pub use self::cmdlets::{describe, passes_input_on};
use self::launches::Dialect;
use self::objects::Objects;

/// What one PowerShell or cmd process holds.
#[derive(Default)]
pub struct Memory {
    variables: BTreeMap<String, Objects>,
    /// Each definition of a function or an alias counts, since the latest may not have run.
    functions: Vec<(String, Rc<Node>)>,
    aliases: Vec<(String, Objects)>,
    /// The blocks that nothing has called yet.
    uncalled: Vec<Rc<Node>>,
    running: Vec<Rc<Node>>,
    /// What the stage before gives to a command in a pipeline.
    piped: Option<Objects>,
    /// The code in hand may not run, or not to its end, so a variable may keep the value that it had.
    is_conditional: bool,
    /// A loop has gone round a few times, so what still changes becomes unknown.
    widens: bool,
    /// Counts the changes to variables.
    changes: usize,
}
