//! Bash text as a syntax tree of commands, words and redirects. It knows no rule and no program.
//!
//! The tree says how each piece of a word was quoted, and holds every substitution already parsed,
//! also inside `${…}`, arithmetic and here-documents. What the parser can't read exactly as bash
//! does is an error, never a guess.

#![forbid(unsafe_code)]

mod arg;
mod braces;
mod escapes;
mod parser;
mod stars;
mod syntax;

pub use arg::{Arg, Shape, Unknown, spell};
pub use braces::{TooManyWords, expand_braces};
pub use escapes::decode_escapes;
pub use parser::{MAX_BYTES, MAX_DEPTH, Problem, SyntaxError, is_name, parse};
pub use stars::stars_match;
pub use syntax::*;
