//! Numbers as people read them.

use std::fmt::{self, Display};

/// With commas between thousands.
pub struct Grouped(pub u64);

impl Display for Grouped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            small @ ..1000 => out.pad(&small.to_string()),
            large => out.pad(&format!("{},{:03}", Self(large / 1000), large % 1000)),
        }
    }
}

/// `1 rule`, `1,200 rules`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", Grouped(count), if count == 1 { "" } else { "s" })
}
