//! find's expression: where it starts, which files it selects, and what it does to them.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::schema::{Arity, Kind, OptionSpec, Prints};
use crate::{Class, Feed, Launch, Listing, Opt, PathUse, Walk, words};

const MAX_NESTING: usize = 32;
const MAX_GLOB_BYTES: usize = 255;
const MAX_ACTIONS: usize = 64;
const WILDCARDS: [char; 3] = ['*', '?', '['];
/// They keep no file out, or the walk has followed them already.
const NEUTRAL: [&str; 6] = ["-maxdepth", "-depth", "-follow", "-true", "-printf", "-ls"];

/// Globs of which a file's name must match one; `None` where any file may pass.
type Names = Option<Vec<String>>;

/// What is known of a file that gets this far in the expression.
#[derive(Clone, Default)]
struct Selection {
    names: Names,
    /// The folder that it must lie in, as the start of a glob: `/src/**/`.
    folder: Option<String>,
    /// Files and folders that are left out, with all that is in them.
    excluded: Vec<String>,
    excluded_files: Vec<String>,
    /// A test that is not followed may keep further files out.
    approximate: bool,
}

impl Selection {
    fn globs(&self) -> Names {
        let Some(folder) = &self.folder else { return self.names.clone() };
        let names = self.names.clone().unwrap_or_else(|| vec!["*".into()]);
        // A glob that has a folder already says enough.
        Some(
            names
                .into_iter()
                .map(|name| if name.contains('/') { name } else { folder.clone() + &name })
                .collect(),
        )
    }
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
    leading.iter().for_each(|word| reading.scan.note_spelling(word.prefix()));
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
    let walk = Walk {
        include: selection.globs().unwrap_or_default(),
        exclude: selection.excluded.clone(),
        exclude_files: selection.excluded_files.clone(),
        approximate: selection.approximate || reading.walk.approximate,
        ..reading.walk.clone()
    };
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
        // A folder that an earlier branch takes never gets to a later `-prune`.
        let mut has_only_pruned = true;
        loop {
            let start = self.words;
            let branch = self.conjunction(&outer, depth);
            let tested = &start[..start.len() - self.words.len()];
            let pruned = pruned_folders(&self.reading.roots, tested);
            either = Some(match either {
                None => branch,
                Some(earlier) => {
                    let names = (earlier.globs())
                        .zip(branch.globs())
                        .map(|(a, b)| [a, b].concat())
                        .filter(|all| all.len() <= MAX_ACTIONS);
                    let has_exclusions = |one: &Selection| {
                        one.excluded.len() > outer.excluded.len()
                            || one.excluded_files != outer.excluded_files
                    };
                    let approximate =
                        [&earlier, &branch].iter().any(|one| one.approximate || has_exclusions(one));
                    Selection { names, folder: None, approximate, ..outer.clone() }
                }
            });
            if !matches!(self.peek(), Some("-o" | "-or" | ",")) {
                return either.unwrap_or(outer);
            }
            let prunes = self.can_prune
                && depth == 0
                && outer.excluded.len() < MAX_ACTIONS
                && self.peek() != Some(",");
            // What one branch takes, the next does not get.
            let pruned = pruned.filter(|_| prunes && has_only_pruned);
            has_only_pruned = pruned.is_some();
            let is_mere_test =
                !tested.iter().any(|word| matches!(word.literal(), Some("-prune" | "!" | "-not")));
            outer.approximate |= pruned.is_none() && (!is_mere_test || depth == 0);
            outer.excluded.extend(pruned.unwrap_or_default());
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
                    if negated {
                        selection.approximate = true;
                    } else {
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
        self.reading.scan.note_spelling(name);
        spec.traits().for_each(|fact| self.reading.apply_trait(fact));
        for (place, value) in
            values.iter().enumerate().filter(|(place, _)| spec.role(*place).kind != Kind::Text)
        {
            self.reading.apply(spec.role(place), value, false);
        }
        let value = values.first().copied();
        self.reading.out.options.push(Opt { name: spec.canonical().to_owned(), value: value.cloned() });

        let has_room = selection.excluded.len() + selection.excluded_files.len() < MAX_ACTIONS;
        let glob = value.and_then(Arg::literal).filter(|glob| {
            has_room
                && (1..=MAX_GLOB_BYTES).contains(&glob.len())
                && !glob.contains(['{', '\\'])
                && !glob.contains("[:")
        });
        let plain_name = glob.filter(|glob| !glob.contains('/'));
        let roots = &self.reading.roots;
        let followed = match (spec.canonical(), negated) {
            ("-name", false) => plain_name.and_then(|glob| fill(&mut selection.names, vec![glob.to_owned()])),
            ("-iname", false) => plain_name
                .filter(|glob| glob.is_ascii() && !glob.contains('['))
                .and_then(|glob| fill(&mut selection.names, vec![words::any_case(glob)])),
            ("-name", true) => plain_name.map(|glob| selection.excluded_files.push(glob.to_owned())),
            ("-path", false) => glob.and_then(|glob| select_path(roots, glob, selection)),
            ("-path", true) => glob.and_then(|glob| under_roots(roots, glob)).map(|glob| {
                // find's `*` crosses folders, so a last one takes all that is in them.
                match glob.strip_suffix("/*").filter(|folder| !folder.is_empty()) {
                    Some(folder) => selection.excluded.push(format!("{folder}/")),
                    None if glob.ends_with('*') => selection.excluded.push(glob),
                    None => selection.excluded_files.push(glob),
                }
            }),
            ("-print" | "-print0", _) => return self.add(Action::Print, selection),
            ("-delete", _) => return self.add(Action::Delete, selection),
            ("-type", false) => (glob == Some("f")).then_some(()),
            (name, _) => NEUTRAL.contains(&name).then_some(()),
        };
        selection.approximate |= followed.is_none();
    }
}

/// Only the first test of a kind is followed.
fn fill<T>(place: &mut Option<T>, value: T) -> Option<()> {
    place.is_none().then(|| *place = Some(value))
}

/// Follows `-path './src/*'` and `-path '*/test/*.ts'`.
fn select_path(roots: &[Arg], glob: &str, selection: &mut Selection) -> Option<()> {
    let (folder, name) = glob.rsplit_once('/')?;
    let ending = name.strip_prefix('*').filter(|ending| !ending.contains(WILDCARDS))?;
    let names = folder.strip_prefix("*/").unwrap_or(folder);
    let first = names.split('/').next()?;
    // A `*` in front could stand for a part of the root.
    let is_clear = |root: &Arg| names == folder || root.literal().is_some_and(|root| !root.contains(first));
    let folder =
        under_roots(roots, folder).filter(|_| !names.contains(WILDCARDS) && roots.iter().all(is_clear))?;
    let start = if folder.starts_with(['/', '*']) { "" } else { "**/" };
    fill(&mut selection.folder, format!("{start}{folder}/**/"))?;
    if ending.is_empty() { Some(()) } else { fill(&mut selection.names, vec![name.to_owned()]) }
}

/// A pattern for `-path` as a glob of the walk, which matches no more than the pattern does.
fn under_roots(roots: &[Arg], pattern: &str) -> Option<String> {
    if pattern.ends_with('/') || pattern.contains("**") || pattern.contains('[') {
        return None;
    }
    if let Some(rest) = pattern.strip_prefix("*/") {
        let has_folders = rest.strip_suffix("/*").unwrap_or(rest).contains('/');
        return Some(if has_folders { format!("**/{rest}") } else { rest.to_owned() });
    }
    if pattern.starts_with('*') && !pattern.strip_suffix("/*").unwrap_or(pattern).contains('/') {
        return Some(pattern.to_owned());
    }
    let [Arg::Literal(root)] = roots else { return None };
    let rest = pattern.strip_prefix(root.strip_suffix('/').unwrap_or(root))?;
    (rest.starts_with('/') && !root.contains(WILDCARDS)).then(|| rest.to_owned())
}

/// The folders that `-name X -prune` or `( -path ./X -o -name Y ) -prune` keeps the walk out of.
fn pruned_folders(roots: &[Arg], words: &[Arg]) -> Option<Vec<String>> {
    let words: Vec<&str> = words.iter().map(Arg::literal).collect::<Option<_>>()?;
    let tests = words.strip_suffix(&["-prune"])?;
    let tests = tests.strip_prefix(&["-type", "d"]).or(tests.strip_suffix(&["-type", "d"])).unwrap_or(tests);
    let tests = tests.strip_prefix(&["("]).and_then(|tests| tests.strip_suffix(&[")"])).unwrap_or(tests);
    let folder = |test: &[&str]| {
        let glob = match *test {
            [_, glob] if glob.len() > MAX_GLOB_BYTES || glob.contains(['{', '[', '\\']) => return None,
            ["-name", name] if !name.is_empty() && !name.contains('/') => name.to_owned(),
            ["-path", path] => under_roots(roots, path)?,
            _ => return None,
        };
        Some(format!("{glob}/"))
    };
    tests.split(|word| *word == "-o").take(MAX_ACTIONS).map(folder).collect()
}
