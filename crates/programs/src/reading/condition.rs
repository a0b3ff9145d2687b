//! Which of an entry's variants apply. A condition on an unknown word may be undecided.

use sayso_shell::{Arg, Shape};

use crate::scan::Scan;
use crate::schema::{Atom, Subject, ValueTest, Variant, clauses};
use crate::words;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Undecided,
    Yes,
}

impl Truth {
    fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    fn flipped_if(self, flip: bool) -> Self {
        if flip && self != Self::Undecided { Self::of(self == Self::No) } else { self }
    }
}

/// The variants that hold, in order. The options that they imply are added to the scan.
pub fn select<'a>(scan: &mut Scan<'a>) -> Vec<Variant<'a>> {
    let mut chosen = Vec::new();
    for variant in scan.record().variants() {
        let any = |atoms: &mut dyn Iterator<Item = Option<Atom>>| {
            atoms.flatten().map(|atom| truth(scan, atom)).max()
        };
        let all = clauses(variant.condition).filter_map(|mut atoms| any(&mut atoms)).min();
        match all.unwrap_or(Truth::Yes) {
            Truth::No => {}
            Truth::Undecided => {
                let Variant { class, traits, operands, effects, implies, .. } = variant;
                scan.understood &=
                    [class, traits, operands, effects, implies].iter().all(|field| field.is_empty());
                chosen.push(Variant { output: "text", ..Variant::default() });
            }
            Truth::Yes => {
                for option in variant.implies.split_ascii_whitespace() {
                    scan.imply(option, &[]);
                }
                chosen.push(variant);
            }
        }
    }
    chosen
}

fn truth(scan: &Scan, atom: Atom) -> Truth {
    let operands = &scan.operands;
    let test = |arg: &Arg| atom.test.map_or(Truth::Yes, |test| passes(arg, test));
    let found = match atom.subject {
        Subject::Option(name) => {
            // The option may belong to an earlier subcommand, where it has its own canonical name.
            let given = scan
                .options
                .iter()
                .filter(|given| given.name == name || given.spec.is_some_and(|spec| spec.is_named(name)));
            match atom.test {
                Some(_) => given.flat_map(|given| &given.values).map(test).max(),
                None => given.map(|_| Truth::Yes).next(),
            }
        }
        Subject::AnyOperand => operands.iter().map(test).max(),
        Subject::Operand(place) if operands.iter().take(place + 1).any(words::splits) => {
            Some(Truth::Undecided)
        }
        Subject::Operand(place) => operands.get(place).map(test),
        Subject::Count { least, or_more } => {
            let sure = operands.iter().filter(|arg| !words::splits(arg)).count();
            let settled = sure == operands.len() || sure > least || or_more && sure == least;
            Some(if settled { Truth::of(sure == least || or_more && sure > least) } else { Truth::Undecided })
        }
    };
    found.unwrap_or(Truth::No).flipped_if(atom.negated)
}

fn passes(arg: &Arg, test: ValueTest) -> Truth {
    let fold = |text: &str| if test.any_case { text.to_lowercase() } else { text.to_owned() };
    let known = fold(arg.prefix());
    let matches = |glob: &str| {
        let Arg::Unknown(unknown) = arg else { return Truth::of(sayso_shell::stars_match(glob, &known)) };
        let head = glob.split('*').next().unwrap_or_default();
        let is_whole = !unknown.splits || known.is_empty() && unknown.suffix.is_empty();
        if unknown.shape == Shape::Number && is_whole && !glob.contains(|c: char| c.is_ascii_digit()) {
            // Without a digit in the glob, every number fares alike.
            Truth::of(sayso_shell::stars_match(glob, &fold(&format!("{known}1{}", unknown.suffix))))
        } else if unknown.splits {
            Truth::Undecided
        } else if glob.ends_with('*') && sayso_shell::stars_match(glob, &known) {
            Truth::Yes
        } else if head.starts_with(&known) || glob.contains('*') && known.starts_with(head) {
            Truth::Undecided
        } else {
            Truth::No
        }
    };
    fold(test.globs).split(',').map(matches).max().unwrap_or(Truth::No).flipped_if(test.differs)
}
