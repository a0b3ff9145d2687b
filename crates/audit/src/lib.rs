//! Finds dead, broad and leaky permission rules.

#![forbid(unsafe_code)]
