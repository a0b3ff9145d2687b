//! Programs that run a command on what they read or find: xargs, fd and parallel.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::{Class, Feed, Launch, words};

const MAX_COMMANDS: usize = 256;

pub fn xargs(reading: &mut Reading) {
    let out = &reading.out;
    let mut argv = out.operands.clone();
    if argv.is_empty() {
        argv.push("echo".into());
    }
    let replaces = out.options.iter().rfind(|option| option.name == "--replace" || option.name == "-J");
    let placeholder = replaces.map(|option| option.value.as_ref().map_or(Some("{}"), Arg::literal));
    // In GNU xargs a later -L, or -n above 1, cancels -I, and the input is appended after all.
    let may_append =
        out.has("--max-lines") || out.values("--max-args").any(|count| count.literal() != Some("1"));
    let mut is_plain = !out.has("--arg-file") && !out.has("--delimiter");
    match placeholder {
        Some(Some(placeholder)) if !placeholder.is_empty() => {
            argv.iter_mut().for_each(|word| *word = words::fill(word, placeholder, out.has("-J")));
        }
        Some(_) => is_plain = false,
        None => {}
    }
    if placeholder.is_none() || may_append || out.has("-J") || placeholder == Some(None) {
        argv.push(Arg::unknown(Shape::Fed, true));
    }
    if placeholder == Some(None) {
        reading.doubt();
    }
    // Input that is cut at another character, or comes from a file, is not the listing on stdin.
    let is_plain = is_plain
        || reading.out.values("--delimiter").any(|mark| matches!(mark.literal(), Some("\n" | "\\n")))
            && reading
                .out
                .options
                .iter()
                .filter(|option| matches!(&*option.name, "--delimiter" | "--arg-file"))
                .count()
                == 1;
    if !is_plain {
        argv.iter_mut().for_each(forget_feed);
    }
    reading.run(Launch { argv, feed: is_plain.then_some(Feed::Stdin), ..Launch::default() });
}

pub fn fd(reading: &mut Reading) {
    // fd's --extension ignores case.
    for glob in &mut reading.walk.include {
        *glob = words::any_case(glob);
    }
    let globs = reading.walk.include.len();
    narrow_by_pattern(reading);
    let has_pattern =
        reading.out.operands.first().is_some_and(|word| !matches!(word.literal(), Some("" | ".")));
    reading.walk.approximate |= has_pattern && reading.walk.include.len() == globs;
    reading.assign_operands();
    reading.roots.extend(reading.out.values("--search-path").cloned());

    // The catalog has made each command a run; here it gets the paths.
    let batch = reading.out.has("--exec-batch");
    let mut listing = reading.listing();
    listing.bare = reading.out.has("--strip-cwd-prefix");
    let mut commands = 0;
    for effect in &mut reading.out.effects {
        let crate::Effect::Runs(run) = effect else { continue };
        let before = run.argv.clone();
        for word in &mut run.argv {
            let is_derived =
                ["{.}", "{/}", "{//}", "{/.}"].iter().any(|mark| word.to_string().contains(mark));
            *word =
                if is_derived { Arg::unknown(Shape::Text, batch) } else { words::fill(word, "{}", batch) };
        }
        if run.argv == before {
            run.argv.push(Arg::unknown(Shape::Fed, batch));
        }
        commands += 1;
        if commands > MAX_COMMANDS {
            run.argv.iter_mut().for_each(forget_feed);
        } else {
            run.feed = Some(Feed::Listing(listing.clone()));
        }
    }
}

/// A pattern of plain characters must occur in the name. Anything else leaves the walk as it is.
fn narrow_by_pattern(reading: &mut Reading) {
    let out = &reading.out;
    let Some(pattern) = out.operands.first().and_then(Arg::literal) else { return };
    if !reading.walk.include.is_empty() || out.has("--full-path") || out.has("--regex") {
        return;
    }
    let is_plain = |text: &str, more: &str| {
        text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c) || more.contains(c))
    };
    if out.has("--glob") {
        reading.walk.include.extend(is_plain(pattern, "*?.").then(|| words::any_case(pattern)));
        return;
    }
    let (start, pattern) = pattern.strip_prefix('^').map_or(("*", pattern), |rest| ("", rest));
    let (end, pattern) = pattern.strip_suffix('$').map_or(("*", pattern), |rest| ("", rest));
    let glob = pattern.split("\\.").map(|piece| piece.replace('.', "?")).collect::<Vec<_>>().join(".");
    if is_plain(&glob, "?.") && !pattern.contains('?') && !glob.is_empty() && !out.has("--fixed-strings") {
        reading.walk.include.push(format!("{start}{}{end}", words::any_case(&glob)));
    }
}

/// GNU parallel joins its words into shell code, and quotes what it fills in.
pub fn parallel(reading: &mut Reading) {
    reading.raise(Class::RunsAnything);
    let operands = reading.out.operands.clone();
    let mut groups = operands.split(|word| word.prefix().starts_with(":::") || word.literal() == Some("--"));
    let command = groups.next().unwrap_or_default();
    let inputs: Vec<&Arg> = groups.flatten().collect();
    let template = words::join(command);
    let is_exact = !operands.iter().any(|word| word.prefix().starts_with("::::"))
        && (1..=MAX_COMMANDS).contains(&inputs.len());
    if command.is_empty() && is_exact {
        inputs.into_iter().for_each(|input| reading.shell_code(input.clone()));
    } else if command.is_empty() {
        reading.shell_code(Arg::unknown(Shape::Text, false));
    } else if let Some(template) = template.literal() {
        let template = if template.contains("{}") { template.to_owned() } else { format!("{template} {{}}") };
        let quoted = |input: &&Arg| shlex::try_quote(input.literal()?).ok().map(String::from);
        let known = inputs.iter().map(quoted).collect::<Option<Vec<_>>>().filter(|_| is_exact);
        let filling = known.map_or_else(|| "\"$PARALLEL_INPUT\"".to_owned(), |known| known.join(" "));
        if template.matches("{}").count() > MAX_COMMANDS {
            return reading.shell_code(Arg::unknown(Shape::Text, false));
        }
        reading.shell_code(Arg::Literal(template.replace("{}", &filling)));
    } else {
        reading.shell_code(template);
    }
}

fn forget_feed(word: &mut Arg) {
    if let Arg::Unknown(unknown) = word
        && unknown.shape == Shape::Fed
    {
        unknown.shape = Shape::Text;
    }
}
