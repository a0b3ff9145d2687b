//! From a command's sorted words and its entry to what it does.

mod condition;
mod filter;
mod mode;
mod operands;
mod paths;
mod runs;

use sayso_shell::Arg;

use crate::scan::Scan;
use crate::schema::{ENTRY, Kind, Prints, Role, Slot, Trait, Variant};
use crate::{Class, Effect, Invocation, Listing, Opt, Output, PathUse, Walk, generic, readers};

/// A description in the making. A reader may change any of it.
pub struct Reading<'a> {
    pub scan: Scan<'a>,
    pub out: Invocation,
    /// The roles of the operands.
    pub pattern: &'a str,
    pub prints: Prints,
    pub walk: Walk,
    pub path_filters: filter::PathFilters,
    /// Whether paths among the operands are walked.
    pub walking: bool,
    /// The paths among the operands.
    pub roots: Vec<Arg>,
    /// Whether what it runs is all that it does.
    pub transparent: bool,
    /// Some file outside `walk.include` may be reached.
    unfiltered: bool,
    /// An option has spoilt the shape of the output.
    prints_text: bool,
    /// Piped input takes the place of the default operand.
    prefers_stdin: bool,
    environment: Vec<(String, Arg)>,
    run_directory: Option<Arg>,
    /// What is copied or moved, and the folder that an option names for it.
    sources: Vec<(Role, Arg)>,
    into: Option<Arg>,
}

pub fn read(mut scan: Scan) -> Invocation {
    let variants = condition::select(&mut scan);
    let out = Invocation {
        program: std::mem::take(&mut scan.program),
        known: true,
        subcommands: std::mem::take(&mut scan.subcommands),
        operands: std::mem::take(&mut scan.operands),
        understood: scan.understood,
        ..Invocation::default()
    };
    let exclude_option = Some(scan.record().exclude).filter(|words| !words.is_empty()).map(str::to_owned);
    let mut reading = Reading {
        scan,
        out,
        pattern: "path...",
        prints: Prints::Text,
        walk: Walk { exclude_option, ..Walk::default() },
        path_filters: filter::PathFilters::default(),
        walking: false,
        roots: Vec::new(),
        transparent: false,
        unfiltered: false,
        prints_text: false,
        prefers_stdin: false,
        environment: Vec::new(),
        run_directory: None,
        sources: Vec::new(),
        into: None,
    };
    reading.list_options();
    if reading.only_informs() {
        return Invocation {
            class: Class::Reads,
            only_files: true,
            verified: reading.scan.verified,
            ..reading.out
        };
    }
    reading.apply_variants(&variants);
    reading.apply_options();
    for slot in
        variants.iter().flat_map(|variant| variant.effects.split_ascii_whitespace()).filter_map(Slot::parse)
    {
        reading.apply(slot.role, &slot.default.unwrap_or_default().into(), false);
    }
    let reader = reading.scan.chain.iter().rev().map(|record| record.reader).find(|name| !name.is_empty());
    match reader {
        Some(name) => readers::run(name, &mut reading),
        None => reading.assign_operands(),
    }
    reading.finish()
}

impl<'a> Reading<'a> {
    /// Raises the class for something that no path in the effects accounts for.
    pub fn raise(&mut self, class: Class) {
        self.out.class = self.out.class.max(class);
        self.out.only_files &= class == Class::Reads;
    }

    /// Lists an option that the command spells in another way.
    pub fn imply(&mut self, name: &str, value: Option<Arg>) {
        if !self.out.has(name) {
            self.out.options.push(Opt { name: name.to_owned(), value });
        }
    }

    /// The effects may be incomplete.
    pub fn doubt(&mut self) {
        self.out.understood = false;
    }

    /// It may do anything.
    pub fn give_up(&mut self) {
        self.doubt();
        self.raise(Class::Unknown);
    }

    /// Gives a word its role.
    pub fn apply(&mut self, role: Role, arg: &Arg, is_operand: bool) {
        use Kind::*;
        match role.kind {
            Text | Mode => {}
            Include | Exclude | ExcludeFile | ExcludeDir | Glob | Type | Extension | Depth => {
                self.filter(role.kind, arg)
            }
            Path | Names | Load | Read | Write | Edit | Delete | Config | Source | Move | Target | Into
            | Url | Dir => {
                self.apply_path(role, arg, is_operand);
            }
            Awk => readers::awk(self, arg),
            Jq => readers::jq(self, arg),
            Cwd | Env | Command | Package | Program | Args | Task | Words | Shell | Python | JavaScript
            | Code | ShellFile | PythonFile | JavaScriptFile | CodeFile => {
                self.apply_run(role, std::slice::from_ref(arg), is_operand);
            }
        }
    }

    /// The paths that it finds.
    pub fn listing(&self) -> Listing {
        Listing {
            roots: self.roots.clone(),
            walk: self.walking.then(|| self.walk_under(&self.roots)),
            bare: true,
        }
    }

    fn list_options(&mut self) {
        for given in &self.scan.options {
            let option = |value| Opt { name: given.name.clone(), value };
            self.out.options.extend(given.values.iter().cloned().map(Some).map(option));
            self.out.options.extend(given.values.is_empty().then(|| option(None)));
        }
    }

    /// `--help` or `--version`, and nothing after it: `brew -v upgrade` upgrades.
    fn only_informs(&self) -> bool {
        let [given] = self.scan.options.as_slice() else { return false };
        self.out.understood
            && self.out.operands.is_empty()
            && !self.scan.has_early_option
            && given.spec.is_some_and(|spec| spec.traits().any(|fact| fact == Trait::Info))
    }

    fn apply_variants(&mut self, variants: &[Variant<'a>]) {
        let last =
            |field: fn(&Variant<'a>) -> &'a str| variants.iter().map(field).rfind(|text| !text.is_empty());
        self.out.class = last(|variant| variant.class).and_then(Class::from_name).unwrap_or_default();
        self.out.only_files = self.out.class == Class::Reads;
        self.pattern = last(|variant| variant.operands).unwrap_or(self.pattern);
        self.prints = last(|variant| variant.output).and_then(Prints::parse).unwrap_or(Prints::Text);
        self.out.remote = self.scan.chain.iter().any(|record| record.base().traits.contains("remote"));
        for word in variants.iter().flat_map(|variant| variant.traits.split_ascii_whitespace()) {
            Trait::parse(word).into_iter().for_each(|fact| self.apply_trait(fact));
        }
    }

    /// Traits come first, then filters, so that every path sees the whole walk.
    fn apply_options(&mut self) {
        let options = std::mem::take(&mut self.scan.options);
        let known = || options.iter().filter_map(|given| Some((given.spec?, &given.values)));
        known().flat_map(|(spec, _)| spec.traits()).for_each(|fact| self.apply_trait(fact));
        for (_, values) in known().filter(|(spec, _)| spec.traits().any(|fact| fact == Trait::Packages)) {
            self.out.packages.push(values.first().cloned().unwrap_or_else(|| "**".into()));
        }
        for filters in [true, false] {
            for (spec, values) in known().filter(|(spec, _)| filter::is_filter(spec.role(0).kind) == filters)
            {
                if spec.role(0).takes_rest() {
                    self.apply_run(spec.role(0), values, false);
                } else {
                    values
                        .iter()
                        .enumerate()
                        .for_each(|(place, value)| self.apply(spec.role(place), value, false));
                }
            }
        }
        let unknown = options.iter().filter(|given| given.spec.is_none());
        self.out.effects.extend(unknown.flat_map(|given| &given.values).flat_map(generic::maybe_paths));
        self.scan.options = options;
    }

    pub fn apply_trait(&mut self, fact: Trait) {
        match fact {
            Trait::Class(class) => self.raise(class),
            Trait::Prints(Prints::Text) => self.prints_text = true,
            Trait::Prints(prints) => self.prints = prints,
            Trait::Secret => self.out.prints_secrets = true,
            Trait::Remote => self.out.remote = true,
            Trait::Files => self.out.only_files = true,
            Trait::Transparent => self.transparent = true,
            Trait::Opaque => self.transparent = false,
            Trait::Unsure => self.doubt(),
            Trait::Info => self.prints_text = true,
            Trait::Last | Trait::Aside | Trait::Packages | Trait::Get => {}
            Trait::Narrows => self.walk.approximate = true,
            Trait::Stdin => self.prefers_stdin = true,
            Trait::Walk(on) => self.walking = on,
            Trait::Hidden(reached) => self.walk.skips_hidden = !reached,
            Trait::Ignored(reached) => self.walk.skips_ignored = !reached,
            Trait::Tracked(only) => self.walk.tracked_only = only,
            Trait::Links => self.walk.follows_links = true,
            Trait::Shallow => self.walk.max_depth = Some(1),
            Trait::Unfiltered => self.unfiltered = true,
        }
    }

    fn finish(mut self) -> Invocation {
        if let Some(folder) = self.into.take() {
            self.copy_into(&folder, true);
        }
        self.settle_runs();
        if self.scan.unknown_subcommand {
            self.raise(Class::Unknown);
        }
        if self.scan.unknown_option || self.out.prints_secrets {
            self.out.only_files = false;
            if self.out.class == Class::Reads {
                self.out.class = Class::Unknown;
            }
        }
        self.out.only_files &= self.out.understood;
        self.out.verified = self.out.understood && self.scan.verified && self.scan.record().verifies(ENTRY);
        self.out.remote |= matches!(self.out.class, Class::Fetches | Class::Publishes);
        if self.out.output == Output::Text {
            self.out.output = self.output();
        }
        if self.prints_text || !self.out.understood {
            self.out.output = Output::Text;
        }
        self.out
    }

    fn output(&self) -> Output {
        let reads_file = |effect: &Effect| matches!(effect, Effect::Path { access: PathUse::Read, .. });
        match self.prints {
            Prints::Number => Output::Number,
            Prints::Name => Output::Name,
            Prints::Root => Output::ProjectRoot,
            Prints::Cwd => Output::WorkingDirectory,
            Prints::Lines if !self.out.effects.iter().any(reads_file) => Output::InputLines,
            Prints::Paths if !self.roots.is_empty() => Output::Paths(self.listing()),
            Prints::Text | Prints::Lines | Prints::Paths => Output::Text,
        }
    }
}
