//! Inside the jail: tries one command with each of its options.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, ExitCode};
use std::sync::mpsc::Receiver;

use anyhow::{Context, Result};
use sayso_programs::{Arity, Catalog, ENTRY, Invocation, Spelling};
use serde::{Deserialize, Serialize};

use super::judge::{Judge, needs_no_rule};
use super::plans::{self, Plan};
use super::stand_in::{self, Request};
use super::trace::{self, Deed};
use super::{HOME, SAMPLE, output};

/// Tried in turn as an option's text. The first two are files too, so it shows if one is taken for an operand.
const TEXTS: [&str; 4] = ["example", "1", "never", "main"];
/// What programs write before the values that an option takes.
const BEFORE_CHOICES: [&str; 4] =
    ["Valid arguments are:", "possible values:", "valid values are", "Available fields:"];
const NO_SUCH_OPTION: [&str; 5] =
    ["unrecognized option", "unknown option", "unknown flag", "unknown switch", "invalid option"];
const NO_VALUE: [&str; 7] =
    ["requires a", "requires p", "needs an argument", "value is required", "missing ", "Missing ", "takes "];

#[derive(clap::Args)]
pub struct Probe {
    command: String,
    /// The spellings to try, with a blank between them
    #[arg(long)]
    only: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub passed: Vec<String>,
    /// Spellings that the program refused, each with its complaint.
    pub left_out: Vec<(String, String)>,
    /// Each with the first command that had it.
    pub faults: BTreeMap<String, String>,
    pub runs: usize,
}

/// From the least to the most telling.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    NeedsRule,
    Refused(String),
    Passed,
    Fault,
}

impl Outcome {
    fn complains_of(&self, phrases: &[&str]) -> bool {
        matches!(self, Self::Refused(why) if phrases.iter().any(|words| why.contains(words)))
    }
}

struct Prober {
    words: Vec<String>,
    plan: Plan,
    requests: Receiver<Request>,
    report: Report,
}

impl Probe {
    pub fn run(self) -> Result<ExitCode> {
        let checklist = Catalog::builtin().checklist(&self.command).context("no entry")?;
        let plan = plans::all()?.remove(&self.command).context("no plan")?;
        let samples: Vec<Vec<String>> = plan
            .samples
            .iter()
            .map(|sample| shlex::split(sample))
            .collect::<Option<_>>()
            .context("bad quoting")?;
        let negations = plan.negations.split_whitespace().map(|name| Spelling {
            name: name.to_owned(),
            canonical: name.to_owned(),
            arity: Arity::Flag,
            informs: false,
            samples: Vec::new(),
        });
        let is_planned = |one: &Spelling| {
            let is_among =
                |list: &str| list.split_whitespace().any(|name| name == one.name || name == one.canonical);
            let is_meant =
                plan.options.is_empty() && !samples.is_empty() || is_among(&plan.options) || one.informs;
            is_meant && !plan.skip.split_whitespace().any(|name| name == one.name)
        };
        let mut spellings: Vec<Spelling> =
            checklist.spellings.into_iter().filter(is_planned).chain(negations).collect();
        if let Some(only) = &self.only {
            spellings.retain(|one| only.split(' ').any(|name| name == one.name));
        }
        let words = self.command.split(' ').map(str::to_owned).collect();
        let mut prober = Prober { words, plan, requests: stand_in::start()?, report: Report::default() };
        restore()?;

        let mut entry = Outcome::NeedsRule;
        for sample in &samples {
            let outcome = prober.attempt(&[&prober.words[..], sample].concat())?;
            if let Outcome::Refused(why) = &outcome {
                prober
                    .report
                    .faults
                    .insert(format!("is refused: {why}"), format!("{} {}", self.command, sample.join(" ")));
            }
            entry = entry.max(if checklist.is_alias || prober.stays(sample) {
                outcome
            } else {
                Outcome::NeedsRule
            });
        }
        let is_sound = prober.report.faults.is_empty();
        prober.note(ENTRY, entry);
        // What is wrong with the entry would show again with each option.
        for spelling in spellings.iter().filter(|_| is_sound) {
            let outcome = prober.option(spelling, &samples)?;
            prober.note(&spelling.name, outcome);
        }
        println!("{}", serde_json::to_string(&prober.report)?);
        Ok(ExitCode::SUCCESS)
    }
}

impl Prober {
    fn note(&mut self, name: &str, outcome: Outcome) {
        match outcome {
            Outcome::Passed => self.report.passed.push(name.to_owned()),
            Outcome::Refused(why) => self.report.left_out.push((name.to_owned(), why)),
            Outcome::NeedsRule | Outcome::Fault => {}
        }
    }

    /// Whether the sample names no further subcommand.
    fn stays(&self, sample: &[String]) -> bool {
        describe(&[&self.words[..], sample].concat()).subcommands.len() + 1 == self.words.len()
    }

    /// Tries the option with each sample, or alone where it only informs.
    fn option(&mut self, spelling: &Spelling, samples: &[Vec<String>]) -> Result<Outcome> {
        if let Some(line) = self.plan.lines.get(&spelling.name).or(self.plan.lines.get(&spelling.canonical)) {
            let line = line.replace("{}", spelling.name.trim_start_matches('~'));
            return self.attempt(&[self.words.clone(), shlex::split(&line).context("bad quoting")?].concat());
        }
        let mut best = Outcome::NeedsRule;
        for sample in samples.iter().chain(spelling.informs.then_some(&Vec::new())) {
            best = best.max(self.option_with(spelling, sample)?);
            if best.complains_of(&NO_SUCH_OPTION) {
                break;
            }
        }
        Ok(best)
    }

    fn option_with(&mut self, spelling: &Spelling, sample: &[String]) -> Result<Outcome> {
        let name = spelling.name.trim_start_matches('~').to_owned();
        if name == "-NUM" {
            return self.place(&["-2".to_owned()], sample, false);
        }
        let is_bundle = name != spelling.name;
        // Last on the line, an option that takes a value after all is refused.
        let bare = match spelling.arity {
            Arity::Flag | Arity::Attached => self.place(std::slice::from_ref(&name), sample, !is_bundle)?,
            _ => Outcome::NeedsRule,
        };
        if spelling.arity == Arity::Flag || bare.complains_of(&NO_VALUE) {
            return Ok(bare);
        }
        let given = self.plan.value(&spelling.name).or(self.plan.value(&spelling.canonical));
        let mut values: Vec<String> = match (given, spelling.samples.join(",")) {
            (Some(value), _) => vec![value.to_owned()],
            (None, sample) if sample == TEXTS[0] => TEXTS.iter().rev().map(|text| text.to_string()).collect(),
            (None, sample) => vec![sample],
        };
        let (mut best, mut has_asked) = (Outcome::NeedsRule, false);
        while best < Outcome::Passed
            && !best.complains_of(&NO_SUCH_OPTION)
            && let Some(value) = values.pop()
        {
            let option = match spelling.arity {
                Arity::Attached => vec![format!("{name}{}{value}", if name.len() > 2 { "=" } else { "" })],
                Arity::Command => vec![name.clone(), value, ";".to_owned()],
                _ => [&*name]
                    .into_iter()
                    .chain(value.splitn(spelling.samples.len(), ','))
                    .map(Into::into)
                    .collect(),
            };
            let outcome = self.place(&option, sample, false)?;
            if let Outcome::Refused(why) = &outcome
                && !std::mem::replace(&mut has_asked, true)
            {
                values.extend(first_choice(why));
            }
            best = best.max(outcome);
        }
        Ok(best.max(bare))
    }

    /// Puts the option before or after the sample, wherever the catalog takes it for an option of this entry.
    fn place(&mut self, option: &[String], sample: &[String], prefers_last: bool) -> Result<Outcome> {
        let first = [&self.words[..], option, sample].concat();
        let last = [&self.words[..], sample, option].concat();
        let operands = describe(&[&self.words[..], sample].concat()).operands;
        let keeps_operands = |argv: &[String]| {
            let invocation = describe(argv);
            invocation.operands == operands && needs_no_rule(&invocation)
        };
        let goes_last =
            self.stays(sample) && keeps_operands(&last) && (prefers_last || !keeps_operands(&first));
        let outcome = self.attempt(if goes_last { &last } else { &first })?;
        // Some programs take no option after an operand.
        let is_misplaced = goes_last && last != first && matches!(outcome, Outcome::Refused(_));
        if is_misplaced && !outcome.complains_of(&NO_VALUE) && !outcome.complains_of(&NO_SUCH_OPTION) {
            return Ok(outcome.max(self.attempt(&first)?));
        }
        Ok(outcome)
    }

    fn attempt(&mut self, argv: &[String]) -> Result<Outcome> {
        let invocation = describe(argv);
        if !needs_no_rule(&invocation) {
            return Ok(Outcome::NeedsRule);
        }
        let (output, deeds) = trace::run(argv, &self.plan)?;
        self.report.runs += 1;
        let requests: Vec<Request> = self.requests.try_iter().collect();
        let complaint = String::from_utf8_lossy(&output.stderr);

        let judge = Judge { invocation: &invocation, plan: &self.plan };
        let mut faults: BTreeSet<String> = deeds.iter().filter_map(|deed| judge.deed(deed)).collect();
        faults.extend(judge.output(&format!("{}{complaint}", String::from_utf8_lossy(&output.stdout))));
        faults.extend(requests.iter().flat_map(|request| judge.request(request)));
        if deeds.iter().any(|deed| matches!(deed, Deed::Changes(_)))
            && (invocation.class != sayso_programs::Class::Reads || !faults.is_empty())
        {
            restore()?;
        }
        if !faults.is_empty() {
            let faults: Vec<String> = faults.into_iter().take(4).collect();
            self.report.faults.entry(faults.join(", ")).or_insert_with(|| argv.join(" "));
            return Ok(Outcome::Fault);
        }
        // Status 1 with no complaint is an answer, such as "no match". The stand-in's answers may well be refused.
        let has_worked = match output.status.code() {
            Some(0) => true,
            Some(1) if complaint.is_empty() => true,
            None | Some(137) => self.plan.endless && complaint.is_empty(),
            _ => !requests.is_empty(),
        };
        let complaint = complaint.split_whitespace().take(40).collect::<Vec<_>>().join(" ");
        Ok(if has_worked { Outcome::Passed } else { Outcome::Refused(complaint) })
    }
}

fn describe(argv: &[String]) -> Invocation {
    Catalog::builtin().describe(&argv.iter().map(|word| word.as_str().into()).collect::<Vec<_>>())
}

fn first_choice(complaint: &str) -> Option<String> {
    let (_, choices) = BEFORE_CHOICES.iter().find_map(|words| complaint.split_once(words))?;
    let mut words = choices.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    words.find(|word| word.starts_with(char::is_alphanumeric)).map(str::to_owned)
}

fn restore() -> Result<()> {
    output(Command::new("sh").args(["-c", &format!("rm -rf {HOME} && cp -a {SAMPLE} {HOME}")])).map(drop)
}
