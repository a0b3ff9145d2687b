//! Named rule sets, and the store that keeps them.
//!
//! [`Profiles`] puts one into the user's settings and takes it out again; [`launch`] gives one to a single
//! process instead. [`timer`] is all that the hook reads.

#![forbid(unsafe_code)]

mod activation;
mod builtin;
mod error;
pub mod exchange;
mod expand;
mod journal;
pub mod launch;
mod lists;
mod profile;
mod profiles;
mod store;
#[cfg(test)]
mod tests;
pub mod timer;

pub use activation::{Activation, Drift};
pub use builtin::{NORMAL, READ_ONLY, REMOTE_CONTROL, is_builtin};
pub use error::Error;
pub use expand::{Expansion, Servers};
pub use lists::{Entry, Lists};
pub use profile::{Name, Profile};
pub use profiles::Profiles;
