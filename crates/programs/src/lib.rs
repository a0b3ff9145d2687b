//! What one shell command does, from a catalog of programs.

#![forbid(unsafe_code)]
