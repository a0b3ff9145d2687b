//! Child processes that leave nothing behind and cannot flood their parent.

#![forbid(unsafe_code)]

mod capture;
mod group;
mod platform;
mod runtime;

pub use capture::Capture;
pub use group::Group;
pub use runtime::run_until_signalled;
