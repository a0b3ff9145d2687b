//! Bash text as a syntax tree of commands, words and redirects.

#![forbid(unsafe_code)]
