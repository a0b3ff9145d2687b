//! An invocation as the facts that examples state (see `catalog/README.md`).

use sayso_programs::{Code, CodeSource, Effect, Feed, Invocation, Language, Launch, Listing, Output, Walk};
use sayso_shell::{Arg, Shape, Unknown};

const UNKNOWNS: [(&str, Shape, bool); 5] = [
    ("$XS", Shape::Text, true),
    ("$X", Shape::Text, false),
    ("$NAME", Shape::Name, false),
    ("$N", Shape::Number, false),
    ("$FILES", Shape::Listed(0), true),
];

pub fn argv(command: &str) -> Vec<Arg> {
    let arg = |word: String| {
        let unknown = UNKNOWNS.iter().find_map(|&(mark, shape, splits)| {
            let (prefix, suffix) =
                word.split_once(mark).filter(|(_, rest)| !rest.starts_with(char::is_uppercase))?;
            Some(Unknown { prefix: prefix.into(), shape, suffix: suffix.into(), splits })
        });
        unknown.map_or(Arg::Literal(word), |unknown| Arg::Unknown(Box::new(unknown)))
    };
    shlex::split(command).unwrap_or_else(|| panic!("bad quoting: {command}")).into_iter().map(arg).collect()
}

#[derive(Default)]
pub struct Facts {
    /// An example must state these.
    required: Vec<String>,
    optional: Vec<String>,
}

impl Facts {
    pub fn of(invocation: &Invocation) -> Self {
        let mut facts = Self::default();
        facts.required.push(invocation.class.to_string());
        facts
            .required
            .extend(named([(!invocation.understood, "unsure"), (invocation.prints_secrets, "secret")]));
        facts.optional.extend(named([(invocation.remote, "remote"), (invocation.only_files, "files")]));
        let name = [std::slice::from_ref(&invocation.program), &invocation.subcommands].concat().join("/");
        facts.optional.push(if name.contains('/') { name } else { format!("program:{name}") });
        for option in &invocation.options {
            facts.optional.push(option.name.clone());
            facts.optional.extend(option.value.iter().map(|value| format!("{}={value}", option.name)));
        }
        facts.optional.extend(invocation.operands.iter().map(|operand| format!("operand:{operand}")));
        facts.optional.extend(invocation.directory.iter().map(|directory| format!("in:{directory}")));
        invocation.effects.iter().for_each(|effect| facts.effect(effect));
        facts.output(&invocation.output);
        facts.optional.extend(named([(invocation.verified, "verified"), (invocation.get.is_some(), "get")]));
        if let Some(get) = &invocation.get {
            facts.optional.extend(get.urls.iter().map(|url| format!("get:{url}")));
            facts
                .optional
                .extend(named([(get.follows_redirects, "redirects"), (get.avoids_proxy, "no-proxy")]));
        }
        facts
    }

    pub fn check(&self, expected: &str) -> Result<(), String> {
        let expected = shlex::split(expected).ok_or("bad quoting in the facts")?;
        let holds = |fact: &str| self.required.iter().chain(&self.optional).any(|own| own == fact);
        let wrong: Vec<_> =
            expected.iter().filter(|fact| fact.strip_prefix('!').map_or(!holds(fact), holds)).collect();
        let unstated: Vec<_> = self.required.iter().filter(|fact| !expected.contains(fact)).collect();
        if wrong.is_empty() && unstated.is_empty() {
            return Ok(());
        }
        Err(format!("false: {wrong:?}; unstated: {unstated:?}; also true: {:?}", self.optional))
    }

    fn effect(&mut self, effect: &Effect) {
        let fact = match effect {
            Effect::Path { arg, access, walk } => {
                format!("{}:{}", format!("{access:?}").to_lowercase(), self.path(arg, walk.as_ref()))
            }
            Effect::MaybePath(arg) => format!("path:{arg}"),
            Effect::Task { name, .. } => format!("task:{name}"),
            Effect::Runs(run) => self.run(run),
            Effect::Code(code) => self.code(code),
        };
        self.required.push(fact);
    }

    fn run(&mut self, run: &Launch) -> String {
        self.optional.extend(named([(run.transparent, "transparent"), (run.elsewhere, "elsewhere")]));
        self.optional.extend(run.environment.iter().map(|(name, value)| format!("env:{name}={value}")));
        self.optional.extend(run.directory.iter().map(|directory| format!("cwd:{directory}")));
        match &run.feed {
            Some(Feed::Stdin) => self.optional.push("feed:stdin".into()),
            Some(Feed::Listing(listing)) => self.listing("feed", listing),
            None => {}
        }
        format!("run:{}", line(&run.argv))
    }

    fn code(&mut self, code: &Code) -> String {
        self.optional.extend(named([(code.elsewhere, "elsewhere")]));
        self.optional.push(format!("args:{}", line(&code.args)));
        let language = match code.language {
            Language::Other => "code".into(),
            language => format!("{language:?}").to_lowercase(),
        };
        match &code.source {
            CodeSource::Inline(text) => format!("{language}:{text}"),
            CodeSource::File(path) => format!("{language}-file:{path}"),
            CodeSource::Stdin => format!("{language}-stdin"),
        }
    }

    fn output(&mut self, output: &Output) {
        let word = match output {
            Output::Text => "text",
            Output::Number => "number",
            Output::Name => "name",
            Output::ProjectRoot => "root",
            Output::WorkingDirectory => "cwd",
            Output::InputLines => "lines",
            Output::Paths(listing) => return self.listing("prints", listing),
        };
        self.optional.push(format!("prints:{word}"));
    }

    fn listing(&mut self, label: &str, listing: &Listing) {
        for root in &listing.roots {
            let path = self.path(root, listing.walk.as_ref());
            self.optional.push(format!("{label}:{path}"));
        }
    }

    fn path(&mut self, path: &Arg, walk: Option<&Walk>) -> String {
        let Some(walk) = walk else { return path.to_string() };
        self.optional.extend(named([
            (walk.skips_hidden, "skip-hidden"),
            (walk.skips_ignored, "skip-ignored"),
            (walk.tracked_only, "tracked"),
            (walk.follows_links, "links"),
            (walk.whole_repository, "whole-repository"),
            (walk.approximate, "approximate"),
            (walk.unless_piped, "unless-piped"),
        ]));
        self.optional.extend(walk.max_depth.map(|depth| format!("depth:{depth}")));
        for (label, globs) in [
            ("unless-exists", &walk.unless_exists),
            ("include", &walk.include),
            ("exclude", &walk.exclude),
            ("exclude-file", &walk.exclude_files),
        ] {
            self.optional.extend(globs.iter().map(|glob| format!("{label}:{glob}")));
        }
        format!("{path}/**")
    }
}

fn named<const N: usize>(flags: [(bool, &str); N]) -> impl Iterator<Item = String> {
    flags.into_iter().filter(|(holds, _)| *holds).map(|(_, name)| name.to_owned())
}

fn line(words: &[Arg]) -> String {
    words.iter().map(Arg::to_string).collect::<Vec<_>>().join(" ")
}
