//! Sorts a command's words into subcommands, options and operands.

mod lookup;
mod options;

use std::collections::VecDeque;

use sayso_shell::Arg;

use crate::Catalog;
use crate::schema::{ENTRY, OptionSpec, Record, Style};

/// How often one entry may lead to another through `means`.
const MAX_DETOURS: usize = 8;

/// An option on the command line, under its canonical name.
#[derive(Clone, Debug)]
pub struct Given<'a> {
    pub name: String,
    pub spec: Option<OptionSpec<'a>>,
    pub values: Vec<Arg>,
}

pub struct Scan<'a> {
    catalog: &'a Catalog,
    /// The words not yet read.
    words: VecDeque<Arg>,
    /// The entry reached so far, as the catalog names it.
    key: String,
    /// The program's entry, then each subcommand's.
    pub chain: Vec<Record<'a>>,
    pub program: String,
    pub subcommands: Vec<String>,
    pub options: Vec<Given<'a>>,
    pub operands: Vec<Arg>,
    /// How many operands stand before `--`.
    pub dashes: Option<usize>,
    pub understood: bool,
    pub unknown_option: bool,
    /// The last subcommand is not in the catalog.
    pub unknown_subcommand: bool,
    /// An option follows an operand.
    pub permuted: bool,
    /// An option stands before a subcommand.
    pub has_early_option: bool,
    /// Each alias and option so far is verified as it is spelled.
    pub verified: bool,
    /// BSD's program reads one of the options in another way.
    pub has_bsd_option: bool,
    /// The words are read as BSD's program does.
    as_bsd: bool,
    styles: u32,
    options_ended: bool,
    detours: usize,
}

pub fn scan<'a>(catalog: &'a Catalog, program: &str, args: &[Arg], as_bsd: bool) -> Scan<'a> {
    let mut scan = Scan {
        catalog,
        words: args.iter().cloned().collect(),
        key: String::new(),
        chain: Vec::new(),
        program: String::new(),
        subcommands: Vec::new(),
        options: Vec::new(),
        operands: Vec::new(),
        dashes: None,
        understood: true,
        unknown_option: false,
        unknown_subcommand: false,
        permuted: false,
        has_early_option: false,
        verified: true,
        has_bsd_option: false,
        as_bsd,
        styles: 0,
        options_ended: false,
        detours: 0,
    };
    scan.enter(program, program);
    scan.read_bundle();
    let mut after_unknown_flag = false;
    while let Some(word) = scan.words.pop_front() {
        after_unknown_flag = scan.read_word(word, after_unknown_flag);
    }
    scan
}

pub fn lists_style(styles: &str, style: Style) -> bool {
    styles.split_ascii_whitespace().any(|word| Style::parse(word) == Some(style))
}

impl<'a> Scan<'a> {
    /// The entry of the last subcommand.
    pub fn record(&self) -> Record<'a> {
        self.chain.last().copied().unwrap_or_default()
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn has_style(&self, style: Style) -> bool {
        self.styles & 1 << style as u32 != 0
    }

    /// Takes note that the command spells an option in this way.
    pub fn note_spelling(&mut self, spelling: &str) {
        let record = self.record();
        let differs = OptionSpec::all(record.bsd).any(|spec| spec.is_named(spelling));
        self.has_bsd_option |= differs;
        self.verified &= !differs && record.verifies(spelling);
    }

    /// Whether the word was an unknown option, which may own the next word.
    fn read_word(&mut self, word: Arg, after_unknown_flag: bool) -> bool {
        if !self.options_ended && !self.has_style(Style::NoOptions) {
            if word.literal() == Some("--") {
                self.dashes = Some(self.operands.len());
                self.options_ended = true;
                self.permuted |= !self.operands.is_empty();
                return false;
            }
            self.understood &= !word.may_hide_option();
            if self.read_option(&word) {
                self.permuted |= !self.operands.is_empty();
                return self
                    .options
                    .last()
                    .is_some_and(|given| given.spec.is_none() && given.values.is_empty());
            }
        }
        if self.read_subcommand(&word, after_unknown_flag) {
            return false;
        }
        if self.options_ended && self.dashes.is_none() && word.literal() == Some("--") {
            self.dashes = Some(self.operands.len());
            if self.record().base().operands.contains("--") {
                return false;
            }
        }
        self.operands.push(word);
        self.options_ended |= self.as_bsd && self.has_style(Style::Bsd)
            || self.has_style(Style::Ordered)
            || self.has_style(Style::OrderedAfterOne) && self.operands.len() > 1;
        false
    }

    fn read_subcommand(&mut self, word: &Arg, after_unknown_flag: bool) -> bool {
        if !self.operands.is_empty() || self.unknown_subcommand || !self.catalog.has_subcommands(&self.key) {
            return false;
        }
        let takes_operands = !matches!(self.record().base().operands, "" | "none");
        if takes_operands && self.dashes.is_some() {
            return false;
        }
        let Some(text) = word.literal() else {
            self.understood = false;
            self.unknown_subcommand = true;
            return false;
        };
        if let Some(name) = self.subcommand_named(text) {
            self.verified &= name == text || self.catalog.is_own(&format!("{} {name}", self.key));
            // `npm -- publish` publishes, and what follows is still no option.
            self.enter(&name, if name.contains('*') { text } else { &name });
            return true;
        }
        let next = self
            .words
            .iter()
            .take(8)
            .filter_map(Arg::literal)
            .find(|word| self.subcommand_named(word).is_some());
        // npm takes the word after a flag for its value, as in `npm --json false publish`.
        let is_flag_value = self.has_style(Style::Booleans) && matches!(text, "true" | "false");
        if (after_unknown_flag || is_flag_value)
            && next.is_some()
            && let Some(option) = self.options.last_mut()
        {
            option.values.push(word.clone());
            self.understood = false;
            return true;
        }
        if takes_operands {
            return false;
        }
        self.subcommands.push(text.to_owned());
        self.chain.push(Record::default());
        self.understood = false;
        self.unknown_subcommand = true;
        true
    }

    /// The name in the catalog that this word reaches: itself, a glob, or what it is short for.
    fn subcommand_named(&self, word: &str) -> Option<String> {
        if word.is_empty() || word.contains(' ') {
            return None;
        }
        if self.catalog.exists(&format!("{} {word}", self.key)) {
            return Some(word.to_owned());
        }
        let names = self.catalog.subcommands_near(&self.key, word);
        let globs = names.iter().filter(|name| sayso_shell::stars_match(name, word));
        if let Some(glob) = globs.max_by_key(|glob| glob.len()) {
            return Some((*glob).to_owned());
        }
        let mut longer = names.iter().filter(|name| name.starts_with(word));
        let unique = longer.next().filter(|_| longer.next().is_none());
        unique.filter(|_| self.has_style(Style::ShortSubcommands)).map(|name| (*name).to_owned())
    }

    /// Steps into the program or subcommand `name`, which the command line spells `word`.
    fn enter(&mut self, name: &str, word: &str) {
        let key = if self.chain.is_empty() { name.to_owned() } else { format!("{} {name}", self.key) };
        let record = self.catalog.record(&key).unwrap_or_default();
        let mut meaning = record.means.split_ascii_whitespace();
        if self.detours < MAX_DETOURS
            && let Some(program) = meaning.next()
        {
            self.detours += 1;
            self.verified &= record.verifies(ENTRY);
            self.chain.clear();
            self.subcommands.clear();
            self.styles = 0;
            meaning.rev().for_each(|word| self.words.push_front(word.into()));
            return self.enter(program, program);
        }
        if self.chain.is_empty() {
            self.program = word.to_owned();
        } else {
            self.subcommands.push(word.to_owned());
            self.has_early_option |= !self.options.is_empty();
        }
        if !record.style.is_empty() {
            let styles = record.style.split_ascii_whitespace().filter_map(Style::parse);
            self.styles = styles.fold(0, |all, style| all | 1 << style as u32);
        }
        self.key = key;
        self.chain.push(record);
    }
}
