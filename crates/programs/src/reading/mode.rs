//! One spelling for a file mode.

/// The mode in octal, where it comes to the same permissions whatever they were before.
pub fn octal(mode: &str) -> Option<String> {
    let digits = mode.strip_prefix('=').unwrap_or(mode);
    if digits.starts_with(|c: char| c.is_ascii_digit()) {
        return u32::from_str_radix(digits, 8).ok().map(|bits| format!("{bits:03o}"));
    }
    let (mut set, mut decided) = (0, 0);
    for clause in mode.split(',') {
        let (who, actions) = clause.split_at(clause.find(['+', '-', '='])?);
        // With nobody named, the umask decides.
        let who =
            bits(who, &[('u', 0o700), ('g', 0o070), ('o', 0o007), ('a', 0o777)]).filter(|&who| who != 0)?;
        for (operator, permissions) in
            actions.matches(['+', '-', '=']).zip(actions.split(['+', '-', '=']).skip(1))
        {
            let permissions = who & bits(permissions, &[('r', 0o444), ('w', 0o222), ('x', 0o111)])?;
            let touched = if operator == "=" { who } else { permissions };
            set = set & !touched | if operator == "-" { 0 } else { permissions };
            decided |= touched;
        }
    }
    (decided == 0o777).then(|| format!("{set:03o}"))
}

fn bits(letters: &str, meanings: &[(char, u32)]) -> Option<u32> {
    letters
        .chars()
        .try_fold(0, |all, letter| Some(all | meanings.iter().find(|(known, _)| *known == letter)?.1))
}
