//! Whether one rule matches every call that another does, decided on the patterns, not on samples.

mod language;
mod reach;

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use sayso_engine::{Call, MemoryDisk, Session, host};
use sayso_policy::{Anchor, CommandPattern, Places, Policy, Rule, Scope, Segment, Specifier, Verdict};

pub(crate) use self::language::OTHER;
use self::language::{Language, Search};
pub(crate) use self::reach::{CONTENT, anchor_folder, is_parameter};
use self::reach::{named_paths, reach};

/// Whether `outer` matches every call that `inner` matches. For many rules, or any `!`, use [`Coverage`].
pub fn covers(outer: &Rule, inner: &Rule, places: &Places) -> bool {
    Coverage::new([outer], places).covering(inner).next().is_some()
}

/// A call, as tool, separator and content, that `inner` matches and `outer` does not.
pub(crate) fn beyond(inner: &Rule, outer: &Rule, places: &Places) -> Option<String> {
    match reach(inner, places)?.beyond(&reach(outer, places)?) {
        Search::Found(call) => Some(call),
        Search::Nothing | Search::TooIntricate => None,
    }
}

/// The same for a call that both match.
pub(crate) fn shared(first: &Rule, second: &Rule, places: &Places) -> Option<String> {
    match reach(first, places)?.shared(&reach(second, places)?) {
        Search::Found(call) => Some(call),
        Search::Nothing | Search::TooIntricate => None,
    }
}

/// Whether two path patterns may name the same path.
pub(crate) fn may_overlap(first: &Rule, second: &Rule, places: &Places) -> bool {
    if differ_in_last_name(first, second) {
        return false;
    }
    let both = named_paths(first, places).zip(named_paths(second, places));
    both.is_some_and(|(first, second)| first.shared(&second) != Search::Nothing)
}

/// A quick look that spares most pairs of path patterns the search: how their last names start and end.
fn differ_in_last_name(first: &Rule, second: &Rule) -> bool {
    fn ends(rule: &Rule) -> Option<(&str, &str)> {
        let Segment::Name(name) = rule.pattern.path().filter(|path| !path.folders_only)?.segments.last()?
        else {
            return None;
        };
        let is_special = ['*', '?', '[', ']', '\\'];
        name.split(is_special).next().zip(name.rsplit(is_special).next())
    }
    ends(first).zip(ends(second)).is_some_and(|((start, end), (other_start, other_end))| {
        !(start.starts_with(other_start) || other_start.starts_with(start))
            || !(end.ends_with(other_end) || other_end.ends_with(end))
    })
}

pub(crate) fn is_negation(rule: &Rule) -> bool {
    rule.pattern.path().is_some_and(|path| path.negated)
}

/// Whether `negation` stands where it can take matches back from `rule`.
pub(crate) fn bears_on(negation: &Rule, rule: &Rule) -> bool {
    rule.pattern.path().is_some_and(|path| path.anchor == Anchor::Current && !path.negated)
        && (negation.verdict, &negation.pattern.tool) == (rule.verdict, &rule.pattern.tool)
        && std::sync::Arc::ptr_eq(&negation.source, &rule.source)
        && negation.span.start >= rule.span.start
}

/// Rules, indexed by the rarest text in each, so that few are compared with any one rule.
pub struct Coverage<'a> {
    places: &'a Places,
    rules: Vec<(&'a Rule, Language)>,
    negations: Vec<(&'a Rule, Language)>,
    /// `None` if there is too much text to index.
    keys: Option<AhoCorasick>,
    /// For each key, the rules filed under it.
    filed: Vec<Vec<usize>>,
}

impl<'a> Coverage<'a> {
    /// Give the `!` rules too: what they take back is not covered.
    pub fn new(rules: impl IntoIterator<Item = &'a Rule>, places: &'a Places) -> Self {
        let reaches = rules.into_iter().filter_map(|rule| Some((rule, reach(rule, places)?)));
        let (negations, rules): (Vec<_>, Vec<_>) = reaches.partition(|(rule, _)| is_negation(rule));
        let literals: Vec<Vec<String>> = rules.iter().map(|(_, language)| language.literals()).collect();
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for literal in literals.iter().flatten() {
            *uses.entry(literal).or_default() += 1;
        }
        let mut by_key: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (index, own) in literals.iter().enumerate() {
            let rarest =
                own.iter().min_by_key(|literal| (uses[literal.as_str()], usize::MAX - literal.len()));
            by_key.entry(rarest.map_or(&[], |literal| literal.as_bytes())).or_default().push(index);
        }
        let (keys, filed): (Vec<_>, Vec<_>) = by_key.into_iter().unzip();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false);
        Self { places, keys: builder.build(keys).ok(), filed, rules, negations }
    }

    /// The other rules, of any list, that match every call that `inner` matches, in the order given.
    pub fn covering<'s>(&'s self, inner: &'s Rule) -> impl Iterator<Item = &'a Rule> + 's {
        self.covering_where(inner, |_| true)
    }

    /// As [`Self::covering`], but only rules that are `wanted` are compared.
    pub fn covering_where<'s>(
        &'s self,
        inner: &'s Rule,
        wanted: impl Fn(&Rule) -> bool + 's,
    ) -> impl Iterator<Item = &'a Rule> + 's {
        let language = reach(inner, self.places).filter(|_| !is_negation(inner));
        let sample = language.as_ref().map(Language::sample).unwrap_or_default();
        let candidates = self.candidates(&sample).into_iter().map(|index| &self.rules[index]);
        candidates.filter_map(move |(outer, outer_language)| {
            let language = language.as_ref()?;
            let covers = outer.id != inner.id
                && wanted(outer)
                && (language == outer_language
                    || outer_language.matches(&sample) && language.beyond(outer_language) == Search::Nothing)
                && !self.is_taken_back(outer, inner)
                && (outer.pattern == inner.pattern || holds_in_the_host(outer, inner, self.places));
            covers.then_some(*outer)
        })
    }

    pub(crate) fn negations(&self) -> impl Iterator<Item = &'a Rule> {
        self.negations.iter().map(|(rule, _)| *rule)
    }

    /// A rule that covers another matches its sample, which therefore holds the rule's key.
    fn candidates(&self, sample: &str) -> Vec<usize> {
        let Some(keys) = &self.keys else { return (0..self.rules.len()).collect() };
        let mut found: Vec<usize> =
            keys.find_overlapping_iter(sample).map(|key| key.pattern().as_usize()).collect();
        found.sort_unstable();
        found.dedup();
        let mut candidates: Vec<usize> =
            found.into_iter().flat_map(|key| &self.filed[key]).copied().collect();
        candidates.sort_unstable();
        candidates
    }

    fn is_taken_back(&self, outer: &Rule, inner: &Rule) -> bool {
        self.negations.iter().any(|(negation, taken_back)| {
            let takes_from_both = bears_on(negation, inner) && inner.pattern == outer.pattern;
            bears_on(negation, outer)
                && !takes_from_both
                && named_paths(inner, self.places)
                    .is_none_or(|paths| paths.shared(taken_back) != Search::Nothing)
        })
    }
}

/// The cases in which the host lets a narrower pattern do more than a wider one.
fn holds_in_the_host(outer: &Rule, inner: &Rule, places: &Places) -> bool {
    match (&outer.pattern.specifier, &inner.pattern.specifier) {
        // An exact rule also allows lines that no wildcard does, such as `find . -delete`.
        (_, Specifier::Command(CommandPattern::Exact(command)))
            if outer.verdict == Verdict::Allow && inner.pattern.tool == "Bash" =>
        {
            let policy = Policy::from_rules(places, [(Verdict::Allow, outer.text.as_str())]);
            let disk = MemoryDisk::default();
            let session = Session::new(&policy, &disk);
            host::decide(&session, &Call::bash(command)).verdict == Verdict::Allow
        }
        // A path rule reaches other tools and shell commands. The tool's bare name does not.
        (Specifier::Any, Specifier::Path(_)) => {
            inner.verdict == Verdict::Allow && outer.verdict.restricts() && outer.pattern.tool != "Edit"
        }
        // A relative rule of the user's is there for other projects too.
        (Specifier::Path(wide), Specifier::Path(narrow))
            if narrow.anchor == Anchor::Current
                && matches!(inner.source.scope, Scope::User | Scope::Managed) =>
        {
            wide.anchor == Anchor::Current
                || wide.anchor == Anchor::Root && wide.segments[0] == Segment::AnyDepth
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use sayso_policy::SettingsFile;

    use super::*;

    fn places() -> Places {
        Places::new("/home/dev", "/home/dev/project")
    }

    #[test]
    fn containment_follows_the_hosts_patterns() {
        for (verdict, outer, inner, expected) in [
            (Verdict::Allow, "Bash(git *)", "Bash(git log:*)", true),
            (Verdict::Allow, "Bash(git:*)", "Bash(git *)", true),
            (Verdict::Allow, "Bash(git *)", "Bash(git*)", false),
            (Verdict::Allow, "Bash(git *)", "Bash(gitk)", false),
            (Verdict::Allow, "Bash(git * main)", "Bash(git push * main)", true),
            (Verdict::Allow, "Bash(git * main)", "Bash(git push *)", false),
            (Verdict::Allow, "Bash(npm *)", "Bash(npm test)", true),
            (Verdict::Allow, "Bash(npm *)", "Bash(npm test && rm x)", false),
            (Verdict::Allow, "Bash", "Bash(make *)", true),
            (Verdict::Deny, "Bash(*e)", "Bash(run_in_background:true)", false),
            (Verdict::Deny, "Read(*.env)", "Read(./config/prod.ENV)", true),
            (Verdict::Deny, "Read(//**/*.*env)", "Read(//**/*.env)", true),
            (Verdict::Deny, "Read(~/project/**)", "Read(/src/[a-c]?.rs)", true),
            (Verdict::Deny, "Read([a-c].rs)", "Read([b-d].rs)", false),
            (Verdict::Deny, "Read(/src/**)", "Read(src/**)", false),
            (Verdict::Allow, "Read(/src/**)", "Read(src/**)", true),
            (Verdict::Deny, "Read(.env)", "Edit(.env)", false),
            (Verdict::Deny, "Read", "Read(.env)", false),
            (Verdict::Allow, "WebFetch(domain:*.a.test)", "WebFetch(domain:x.*.A.test)", true),
            (Verdict::Allow, "WebFetch(domain:*.a.test)", "WebFetch(domain:a.test)", false),
            (Verdict::Allow, "WebFetch(domain:a.*)", "WebFetch(domain:a.b.test)", false),
            (Verdict::Allow, "mcp__shop", "mcp__shop__get_*", true),
            (Verdict::Allow, "mcp__shop", "mcp__shopping__get", false),
            (Verdict::Deny, "mcp__*", "mcp__shop", true),
            (Verdict::Deny, "*", "Agent(Explore)", true),
        ] {
            let found = covers(&Rule::new(verdict, outer), &Rule::new(verdict, inner), &places());
            assert_eq!(found, expected, "{outer} over {inner}");
        }
    }

    #[test]
    fn what_a_negation_takes_back_is_not_covered() {
        let text = r#"{"permissions": {"deny":
            ["Read(.env*)", "Read(!.env.example)", "Read(/.env.example)", "Read(/.env.local/x)"]}}"#;
        let file = SettingsFile::parse(Scope::Project, "settings.json", text);
        let places = places();
        let coverage = Coverage::new(&file.rules, &places);
        assert_eq!(coverage.covering(&file.rules[2]).count(), 0);
        assert_eq!(coverage.covering(&file.rules[3]).count(), 1);
    }
}
