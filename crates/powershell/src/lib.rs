//! PowerShell and cmd text as a tree of commands. It knows the shells' own commands, and no rule or program.
//!
//! ```
//! use sayso_powershell::{Cmdlet, Node, parse};
//!
//! let Ok(Node::List(statements)) = parse("DEL -r build") else { panic!() };
//! let [Node::Command(command)] = &statements[..] else { panic!() };
//! assert_eq!(command.name, Node::Bare("DEL".into()));
//! assert_eq!(Cmdlet::find("DEL").unwrap().name, "Remove-Item");
//! ```

#![forbid(unsafe_code)]

pub mod cmd;
mod cmdlets;
mod launch;
mod parser;
mod syntax;

pub use cmdlets::{Binding, Cmdlet, Given, Job, Piece};
pub use launch::{CodeOrigin, Launch, decode_command};
pub use parser::{ParseError, parse};
pub use syntax::{Argument, Command, Node, Redirect};
