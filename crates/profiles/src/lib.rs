//! Named rule sets, and the store that keeps them.

#![forbid(unsafe_code)]
