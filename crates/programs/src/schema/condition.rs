//! The `if` of a variant: `-e|-f`, `!--cached #2+`, `$1=list,show`.

#[derive(Clone, Copy, Debug)]
pub struct Atom<'a> {
    pub negated: bool,
    pub subject: Subject<'a>,
    pub test: Option<ValueTest<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Option(&'a str),
    /// Counted from 0.
    Operand(usize),
    AnyOperand,
    Count {
        least: usize,
        or_more: bool,
    },
}

/// Holds when some value matches one of the globs or, with `differs`, matches none.
#[derive(Clone, Copy, Debug)]
pub struct ValueTest<'a> {
    pub globs: &'a str,
    pub differs: bool,
    pub any_case: bool,
}

/// Each clause must hold, through one of its atoms. A malformed atom is `None`.
pub fn clauses(condition: &str) -> impl Iterator<Item = impl Iterator<Item = Option<Atom<'_>>>> {
    condition.split_ascii_whitespace().map(|clause| clause.split('|').map(Atom::parse))
}

impl<'a> Atom<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (negated, text) = text.strip_prefix('!').map_or((false, text), |text| (true, text));
        let (name, test) = match text.split_once(['=', '~']) {
            Some((name, globs)) => {
                let any_case = text[name.len()..].starts_with('~');
                (
                    name.trim_end_matches('!'),
                    Some(ValueTest { globs, differs: name.ends_with('!'), any_case }),
                )
            }
            None => (text, None),
        };
        let subject = match name.split_at_checked(1)? {
            ("$", "*") => Subject::AnyOperand,
            ("$", place) => Subject::Operand(place.parse::<usize>().ok()?.checked_sub(1)?),
            ("#", count) => Subject::Count {
                least: count.trim_end_matches('+').parse().ok()?,
                or_more: count.ends_with('+'),
            },
            _ => Subject::Option(name),
        };
        Some(Self { negated, subject, test })
    }
}
