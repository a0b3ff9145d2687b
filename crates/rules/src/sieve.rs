//! Picks, out of very many rules, the few that can match a text, even if they have no whole word.
//!
//! Each rule is filed under the rarest few letters that all of its matches hold.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::{CommandPattern, Rule, Segment, Specifier};

pub const LONG_SHELF: usize = 64;
/// Building a sieve takes as long as about this many questions without one. The hook asks fewer.
const WORTHWHILE: usize = 64;
const LONGEST_KEY: usize = 6;

type Key = (usize, [u8; LONGEST_KEY]);

#[derive(Debug, Default)]
pub struct LazySieve {
    questions: AtomicUsize,
    filed: OnceLock<FxHashMap<Key, Vec<u32>>>,
}

impl LazySieve {
    /// The positions of those of `rules` that may match, in order. `None` until a sieve is worth building.
    pub fn sift<'r>(&self, text: &str, rules: impl Iterator<Item = Option<&'r Rule>>) -> Option<Arc<[u32]>> {
        // Letters beyond ASCII can turn into those of ASCII in lower case.
        if !text.is_ascii()
            || self.filed.get().is_none() && self.questions.fetch_add(1, Ordering::Relaxed) < WORTHWHILE
        {
            return None;
        }
        let filed = self.filed.get_or_init(|| file(rules));
        let pieces = (1..=LONGEST_KEY).flat_map(|length| text.as_bytes().windows(length));
        let mut keys: Vec<Key> =
            pieces.chain([&[][..]]).map(key).filter(|key| filed.contains_key(key)).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut found: Vec<u32> = keys.iter().flat_map(|key| &filed[key]).copied().collect();
        found.sort_unstable();
        Some(found.into())
    }
}

fn file<'r>(rules: impl Iterator<Item = Option<&'r Rule>>) -> FxHashMap<Key, Vec<u32>> {
    let keys: Vec<Vec<Key>> = rules.map(|rule| rule.map(keys_of).unwrap_or_default()).collect();
    let mut uses: FxHashMap<Key, usize> = FxHashMap::default();
    keys.iter().flatten().for_each(|&key| *uses.entry(key).or_default() += 1);
    let mut filed: FxHashMap<Key, Vec<u32>> = FxHashMap::default();
    for (position, own) in (0..).zip(&keys) {
        let rarest = own.iter().min_by_key(|key| (uses[key], LONGEST_KEY - key.0));
        filed.entry(rarest.copied().unwrap_or_default()).or_default().push(position);
    }
    filed
}

fn keys_of(rule: &Rule) -> Vec<Key> {
    let texts: Vec<&str> = match &rule.pattern.specifier {
        Specifier::Command(CommandPattern::Wildcard(pieces)) => {
            pieces.iter().map(|piece| &*piece.text).collect()
        }
        Specifier::Command(command) => vec![command.literal_start()],
        Specifier::Path(path) => (path.segments.iter())
            .filter_map(
                |segment| if let Segment::Name(name) = segment { name.split('[').next() } else { None },
            )
            .collect(),
        Specifier::Domain(domain) => vec![&domain.0],
        // On a tool's own shelf, such a rule is never among those that are sought by a text.
        Specifier::Any => vec![&rule.pattern.tool],
        Specifier::Name | Specifier::Malformed => Vec::new(),
    };
    let fixed = texts.iter().flat_map(|text| text.split(['*', '?', '\\', '/', ' ', '\t']));
    let fixed = fixed.filter(|text| !text.is_empty()).map(str::as_bytes);
    fixed.flat_map(|text| text.windows(text.len().min(LONGEST_KEY))).map(key).collect()
}

fn key(letters: &[u8]) -> Key {
    let mut key = [0; LONGEST_KEY];
    key[..letters.len()].copy_from_slice(letters);
    key.make_ascii_lowercase();
    (letters.len(), key)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::{Access, Rule, RuleList, Verdict::Deny};

    #[test]
    fn a_sieve_changes_no_answer() {
        #[rustfmt::skip]
        let forms = [
            "Bash(*-oN*)", "Bash(tN*  x)", "Bash(* aN/**/b)", r"Bash(*\*N)", "Read(*.EN)", "Read(!aN.eN)", "Read(/dN/[a-c]?)",
            "Read(**/?N)", "WebFetch(domain:*.dN.test)", "mcp__sN", "mcp__*__tN*",
        ];
        let spell = |form: &str, number: usize| form.replace('N', &number.to_string());
        let list = || {
            let rules = (0..70).flat_map(|number| forms.map(|form| Rule::new(Deny, spell(form, number))));
            RuleList::new(Path::new("/h"), Path::new("/p"), rules.collect())
        };
        let answers = |list: &RuleList, number| -> Vec<String> {
            let (rules, text) = (list.rules(), |form| spell(form, number));
            let commands = ["a -oN", "tN\t x", "ls aN/b", "ls *N", "ls"].map(text);
            let paths = ["/p/x/B.eN", "/p/aN.eN", "/p/DN/ax", "/p/xN/y", "/p/é.eN"].map(text);
            let (host, tools) = (text("a.dN.test"), ["mcp__sN__a", "mcp__a__tNx"].map(text));
            (commands.iter().flat_map(|command| rules.command(Deny, command)))
                .chain(
                    paths
                        .iter()
                        .filter_map(|path| rules.path(Deny, Access::Read, path.as_ref(), "/p".as_ref())),
                )
                .chain(rules.domain(Deny, &host))
                .chain(tools.iter().flat_map(|tool| rules.whole_tool(Deny, tool)))
                .map(|rule| rule.text.clone())
                .collect()
        };
        let sifting = list();
        assert!((0..super::WORTHWHILE).all(|number| answers(&sifting, number).len() >= 10));
        for number in [0, 1, 7, 10, 42, 69, 70, 101] {
            assert_eq!(answers(&sifting, number), answers(&list(), number));
        }
    }
}
