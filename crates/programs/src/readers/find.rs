//! find's expression: where it starts, which files it selects, and what it does to them.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::schema::{Arity, Kind, OptionSpec, Prints};
use crate::{Class, Feed, Launch, Listing, Opt, PathUse, Walk, words};

const MAX_NESTING: usize = 32;
const MAX_GLOB_BYTES: usize = 255;
const MAX_ACTIONS: usize = 64;

/// Globs of which a file's name must match one; `None` where any file may pass.
type Names = Option<Vec<String>>;

/// What is known of a file that gets this far in the expression.
#[derive(Clone, Default)]
struct Selection {
    names: Names,
    excluded: Vec<String>,
}

struct Expression<'r, 'a> {
    reading: &'r mut Reading<'a>,
    words: &'r [Arg],
    can_prune: bool,
    /// Each action, with the files that reach it.
    actions: Vec<(Action, Selection)>,
}

enum Action {
    Print,
    Delete,
    Run { argv: Vec<Arg>, in_its_folder: bool },
}

pub fn read(reading: &mut Reading) {
    let all = std::mem::take(&mut reading.out.operands);
    let is_leading = |word: &Arg| {
        let letters = word.literal().and_then(|text| text.strip_prefix('-'));
        letters.is_some_and(|letters| {
            !letters.is_empty() && (letters == "-" || letters.chars().all(|c| "EHLPXdsxO0123".contains(c)))
        })
    };
    let (leading, rest) = all.split_at(all.iter().take_while(|word| is_leading(word)).count());
    reading.walk.follows_links = leading.iter().any(|word| word.prefix().contains('L'));
    let is_root = |word: &&Arg| !word.prefix().starts_with('-') && !matches!(word.literal(), Some("(" | "!"));
    let (roots, words) = rest.split_at(rest.iter().take_while(is_root).count());
    reading.out.understood &= !roots.iter().any(Arg::may_hide_option);
    reading.out.operands = roots.to_vec();
    reading.roots = roots.to_vec();
    if roots.iter().all(words::splits) {
        reading.roots.push(".".into());
    }

    let stops_pruning = |word: &str| matches!(word, "-depth" | "-d" | "-delete" | "-mindepth");
    let can_prune = leading.is_empty() && !words.iter().filter_map(Arg::literal).any(stops_pruning);
    let mut expression = Expression { reading, words, can_prune, actions: Vec::new() };
    let selected = expression.alternatives(&Selection::default(), 0);
    let Expression { words, mut actions, .. } = expression;
    if !words.is_empty() {
        reading.doubt();
    }
    if actions.is_empty() {
        actions.push((Action::Print, selected));
    }
    for root in reading.roots.clone() {
        reading.touch(root, PathUse::Names, true);
    }
    if let [(Action::Print, selection)] = actions.as_slice()
        && reading.prints == Prints::Paths
    {
        reading.out.output = crate::Output::Paths(listing(reading, selection));
    }
    reading.prints = Prints::Text;
    for (action, selection) in actions {
        act(reading, action, listing(reading, &selection));
    }
}

fn listing(reading: &Reading, selection: &Selection) -> Listing {
    let include = selection.names.clone().unwrap_or_default();
    let (exclude, exclude_files) = selection.excluded.iter().cloned().partition(|glob| glob.ends_with('/'));
    let walk = Walk { include, exclude, exclude_files, ..reading.walk.clone() };
    Listing { roots: reading.roots.clone(), walk: Some(walk), bare: false }
}

fn act(reading: &mut Reading, action: Action, listing: Listing) {
    match action {
        Action::Print => {}
        Action::Delete => {
            reading.out.class = reading.out.class.max(Class::Deletes);
            let delete =
                |arg| crate::Effect::Path { arg, access: PathUse::Delete, walk: listing.walk.clone() };
            reading.out.effects.extend(listing.roots.iter().cloned().map(delete));
        }
        Action::Run { argv, in_its_folder } => {
            let directory = in_its_folder.then(|| Arg::unknown(Shape::Text, false));
            reading.run(Launch { argv, directory, feed: Some(Feed::Listing(listing)), ..Launch::default() });
        }
    }
}

impl<'r> Expression<'r, '_> {
    fn next(&mut self) -> Option<&'r Arg> {
        self.words.split_off_first()
    }

    fn add(&mut self, action: Action, selection: &Selection) {
        if self.actions.len() < MAX_ACTIONS {
            self.actions.push((action, selection.clone()));
        } else if self.actions.len() == MAX_ACTIONS {
            // A command that can't be seen stands for all further actions.
            self.reading.doubt();
            let argv = vec![Arg::unknown(Shape::Text, true)];
            self.actions.push((Action::Run { argv, in_its_folder: false }, Selection::default()));
        }
    }

    fn peek(&self) -> Option<&'r str> {
        self.words.first().map(|word| word.literal().unwrap_or_default())
    }

    /// `a -o b`: what is known of the files for which it is true.
    fn alternatives(&mut self, outer: &Selection, depth: usize) -> Selection {
        let mut outer = outer.clone();
        let mut either: Option<Selection> = None;
        loop {
            let start = self.words;
            let branch = self.conjunction(&outer, depth);
            let pruned = pruned_folder(&start[..start.len() - self.words.len()]);
            either = Some(match either {
                None => branch,
                Some(Selection { names, .. }) => {
                    let names = names
                        .zip(branch.names)
                        .map(|(a, b)| [a, b].concat())
                        .filter(|all| all.len() <= MAX_ACTIONS);
                    Selection { names, excluded: outer.excluded.clone() }
                }
            });
            if !matches!(self.peek(), Some("-o" | "-or" | ",")) {
                return either.unwrap_or(outer);
            }
            let prunes = self.can_prune
                && depth == 0
                && outer.excluded.len() < MAX_ACTIONS
                && self.peek() != Some(",");
            outer.excluded.extend(pruned.filter(|_| prunes));
            self.next();
        }
    }

    fn conjunction(&mut self, outer: &Selection, depth: usize) -> Selection {
        let mut selection = outer.clone();
        let mut negated = false;
        while let Some(word) = self.peek().filter(|word| !matches!(*word, "-o" | "-or" | "," | ")")) {
            self.next();
            match word {
                "!" | "-not" => {
                    negated = !negated;
                    continue;
                }
                "-a" | "-and" => {}
                "(" if depth < MAX_NESTING => {
                    let inner = self.alternatives(&selection, depth + 1);
                    self.reading.out.understood &= self.next().is_some();
                    if !negated {
                        selection = inner;
                    }
                }
                "-exec" | "-ok" | "-execdir" | "-okdir" => self.command(word, &selection),
                _ => self.primary(word, negated, &mut selection),
            }
            negated = false;
        }
        selection
    }

    fn command(&mut self, name: &str, selection: &Selection) {
        let words = self.words;
        let batches =
            |at: usize| at > 0 && words[at].literal() == Some("+") && words[at - 1].literal() == Some("{}");
        let end = (0..words.len()).find(|&at| words[at].literal() == Some(";") || batches(at));
        let command = &words[..end.unwrap_or(words.len())];
        self.words = end.map_or(&[], |end| &words[end + 1..]);
        // Unknown text may be the `;` that ends the command.
        let may_end =
            |word: &Arg| words::is_free_text(word) && (words::splits(word) || word.prefix().is_empty());
        self.reading.out.understood &= end.is_some() && !command.is_empty() && !command.iter().any(may_end);

        let argv = command.iter().map(|word| words::fill(word, "{}", end.is_some_and(batches))).collect();
        self.reading.out.options.push(Opt { name: name.to_owned(), value: None });
        if !command.is_empty() {
            self.add(Action::Run { argv, in_its_folder: name.ends_with("dir") }, selection);
        }
    }

    fn primary(&mut self, name: &str, negated: bool, selection: &mut Selection) {
        let is_newer = name.len() == "-newerXY".len() && name.starts_with("-newer");
        let spec = self.reading.scan.spec_named(name).or(is_newer.then_some(OptionSpec::new("-newer=")));
        let Some(spec) = spec else {
            self.reading.give_up();
            self.reading.out.options.push(Opt { name: name.to_owned(), value: None });
            return;
        };
        let count = match spec.arity() {
            Arity::Values(count) => count,
            // BSD's `-depth 2` is a test.
            _ => usize::from(
                name == "-depth"
                    && self.peek().is_some_and(|word| words::is_number(word.trim_start_matches(['+', '-']))),
            ),
        };
        let values: Vec<&Arg> = (0..count).filter_map(|_| self.next()).collect();
        self.reading.out.understood &=
            values.len() == count && !values.iter().any(|value| words::splits(value));
        spec.traits().for_each(|fact| self.reading.apply_trait(fact));
        for (place, value) in
            values.iter().enumerate().filter(|(place, _)| spec.role(*place).kind != Kind::Text)
        {
            self.reading.apply(spec.role(place), value, false);
        }
        let value = values.first().copied();
        self.reading.out.options.push(Opt { name: spec.canonical().to_owned(), value: value.cloned() });

        let glob = value
            .and_then(Arg::literal)
            .filter(|glob| glob.len() <= MAX_GLOB_BYTES && selection.excluded.len() < MAX_ACTIONS);
        let plain_name =
            glob.filter(|glob| !glob.is_empty() && !glob.contains(['/', '{', '\\']) && !glob.contains("[:"));
        match (spec.canonical(), negated) {
            ("-name", false) => {
                selection.names = selection.names.take().or(plain_name.map(|glob| vec![glob.to_owned()]))
            }
            ("-iname", false) => {
                let glob = plain_name.filter(|glob| glob.is_ascii() && !glob.contains('['));
                selection.names = selection.names.take().or(glob.map(|glob| vec![words::any_case(glob)]));
            }
            ("-name", true) => selection.excluded.extend(plain_name.map(str::to_owned)),
            ("-path", true) => {
                selection.excluded.extend(glob.and_then(|glob| folder_of(glob.strip_suffix("/*")?)))
            }
            ("-print" | "-print0", _) => self.add(Action::Print, selection),
            ("-delete", _) => self.add(Action::Delete, selection),
            _ => {}
        }
    }
}

/// The folder that `-name X -prune` or `-path '*/X' -prune` keeps the walk out of.
fn pruned_folder(words: &[Arg]) -> Option<String> {
    match words.iter().map(Arg::literal).collect::<Option<Vec<_>>>()?.as_slice() {
        ["-name", name, "-prune"] | ["-type", "d", "-name", name, "-prune"] => {
            folder_of(&format!("*/{name}"))
        }
        ["-path", path, "-prune"] => folder_of(path),
        _ => None,
    }
}

/// `*/name` as a glob for folders of that name.
fn folder_of(path: &str) -> Option<String> {
    let name =
        path.strip_prefix("*/").filter(|name| !name.is_empty() && !name.contains(['/', '{', '[', '\\']))?;
    Some(format!("{name}/"))
}
