//! `test` and `printf`: as shell builtins they evaluate some arguments, and `a[$(x)]` runs `x`.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::{PathUse, words};

const FILE_TESTS: &str = "bcdefghkprsuwxGLNOS";
/// Their operand is a variable's name or, in zsh, a sum.
const EVALUATING_TESTS: [&str; 3] = ["-v", "-R", "-t"];

pub fn test(reading: &mut Reading) {
    let operands = reading.out.operands.clone();
    let may_subscript = |arg: &Arg| words::is_free_text(arg) || arg.to_string().contains('[');
    let mut evaluates = operands.iter().any(|arg| words::splits(arg) && words::is_free_text(arg));
    for [operator, operand] in operands.array_windows() {
        let may_evaluate = operator.literal().map_or_else(
            || {
                words::is_free_text(operator)
                    && EVALUATING_TESTS.iter().any(|test| test.starts_with(operator.prefix()))
            },
            |text| EVALUATING_TESTS.contains(&text),
        );
        evaluates |= may_evaluate && may_subscript(operand);
        let letter =
            operator.literal().and_then(|text| text.strip_prefix('-')).filter(|letter| letter.len() == 1);
        if letter.is_some_and(|letter| FILE_TESTS.contains(letter)) {
            reading.touch(operand.clone(), PathUse::Names, false);
        }
    }
    if evaluates {
        reading.give_up();
    }
}

pub fn printf(reading: &mut Reading) {
    let Some((format, args)) = reading.out.operands.split_first() else { return };
    let is_number = |arg: &Arg| match arg {
        Arg::Literal(text) => text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte)),
        Arg::Unknown(unknown) => {
            unknown.shape == Shape::Number && unknown.prefix.is_empty() && unknown.suffix.is_empty()
        }
    };
    let is_safe = match format.literal().map(conversions) {
        // With no argument to consume, no format assigns or evaluates anything.
        _ if args.is_empty() && !words::splits(format) => true,
        None => false,
        // `%n` assigns to a variable, and zsh evaluates the argument of a numeric conversion.
        Some(letters) if letters.contains(&'n') || letters.contains(&'$') => false,
        Some(letters) if letters.iter().all(|letter| "sbqc".contains(*letter)) => true,
        Some(_) if args.iter().any(words::splits) => args.iter().all(is_number),
        Some(letters) => {
            letters.iter().cycle().zip(args).all(|(letter, arg)| "sbqc".contains(*letter) || is_number(arg))
        }
    };
    if !is_safe {
        reading.give_up();
    }
}

/// One character for each argument that the format consumes: its conversion, or `*` for a width.
fn conversions(format: &str) -> Vec<char> {
    let mut letters = Vec::new();
    let mut characters = format.chars();
    while characters.any(|character| character == '%') {
        for character in characters.by_ref().filter(|c| !c.is_ascii_digit() && !"-+ #.'hjlLtz".contains(*c)) {
            letters.extend((character != '%').then_some(character));
            if character != '*' {
                break;
            }
        }
    }
    // zsh expands escapes first, so `\x25n` may be `%n`.
    if ["\\x", "\\u", "\\U", "\\45", "\\045", "\\0045", "\\%"].iter().any(|escape| format.contains(escape)) {
        letters.push('n');
    }
    letters
}
