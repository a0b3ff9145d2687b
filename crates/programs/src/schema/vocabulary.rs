//! The words of `style`, `traits` and `output`.

use crate::class::Class;

/// An enum whose variants each have a word in the catalog.
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub fn parse(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
pub(super) use words;

words! {
    /// How a program reads its arguments.
    Style {
        Plain = "plain",
        Gnu = "gnu",
        Bsd = "bsd",
        Abbreviations = "abbreviations",
        Negations = "negations",
        Booleans = "booleans",
        ShortEquals = "short-equals",
        SingleDash = "single-dash",
        Ordered = "ordered",
        OrderedAfterOne = "ordered-after-one",
        NoOptions = "no-options",
        Bundled = "bundled",
        SeparateValues = "separate-values",
        Keywords = "keywords",
        ShortSubcommands = "short-subcommands",
        Versioned = "versioned",
    }
}

words! {
    /// The shape of the output.
    Prints {
        Text = "text",
        Number = "number",
        Name = "name",
        Root = "root",
        Cwd = "cwd",
        Lines = "lines",
        Paths = "paths",
    }
}

/// A fact about a command, stated by its entry or by one of its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    Class(Class),
    Prints(Prints),
    Secret,
    Remote,
    Files,
    Transparent,
    Opaque,
    Unsure,
    Info,
    Last,
    Walk(bool),
    Hidden(bool),
    Ignored(bool),
    Tracked(bool),
    Links,
    Shallow,
    Unfiltered,
    Stdin,
    Narrows,
    Aside,
    Packages,
    Get,
}

impl Trait {
    pub fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "secret" => Self::Secret,
            "remote" => Self::Remote,
            "files" => Self::Files,
            "transparent" => Self::Transparent,
            "opaque" => Self::Opaque,
            "unsure" => Self::Unsure,
            "info" => Self::Info,
            "last" => Self::Last,
            "walk" | "no-walk" => Self::Walk(word == "walk"),
            "hidden" | "skip-hidden" => Self::Hidden(word == "hidden"),
            "ignored" | "skip-ignored" => Self::Ignored(word == "ignored"),
            "tracked" | "untracked" => Self::Tracked(word == "tracked"),
            "stdin" => Self::Stdin,
            "narrows" => Self::Narrows,
            "aside" => Self::Aside,
            "packages" => Self::Packages,
            "get" => Self::Get,
            "links" => Self::Links,
            "shallow" => Self::Shallow,
            "unfiltered" => Self::Unfiltered,
            _ => return Class::from_name(word).map(Self::Class).or(Prints::parse(word).map(Self::Prints)),
        })
    }
}
