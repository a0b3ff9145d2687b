//! Orders rules by what each adds to those before it, so that their counts sum up to the prompts ended.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub struct Ranked<'a> {
    pub rule: &'a str,
    /// The prompts that end once it joins the rules before it.
    pub adds: u64,
    /// The other rules that some of its calls need.
    pub with: Vec<&'a str>,
}

/// Takes each call's rules and its count. Rules that are `late` come after all the others.
pub fn rank<'a>(
    calls: impl Iterator<Item = (&'a [String], u64)>,
    is_late: impl Fn(&str) -> bool,
) -> Vec<Ranked<'a>> {
    let mut sets = BTreeMap::<&[String], u64>::new();
    calls.for_each(|(rules, count)| *sets.entry(rules).or_default() += count);
    let mut sets_of = HashMap::<&str, Vec<(&[String], u64)>>::new();
    for (&set, &count) in &sets {
        set.iter().for_each(|rule| sets_of.entry(rule).or_default().push((set, count)));
    }
    let key = |rule: &'a str, taken: &BTreeSet<&str>| {
        let completes = |set: &[String]| set.iter().all(|other| other == rule || taken.contains(&**other));
        let adds: u64 = sets_of[rule].iter().filter(|(set, _)| completes(set)).map(|(_, count)| count).sum();
        let takes_part: u64 = sets_of[rule].iter().map(|(_, count)| count).sum();
        (is_late(rule), Reverse(adds), Reverse(takes_part), rule)
    };

    let (mut ranked, mut taken) = (Vec::new(), BTreeSet::new());
    let mut waiting: BTreeSet<_> = sets_of.keys().map(|rule| key(rule, &taken)).collect();
    while let Some((_, Reverse(adds), _, rule)) = waiting.pop_first() {
        let partners = sets_of[rule].iter().flat_map(|(set, _)| *set).map(String::as_str);
        let with: BTreeSet<&str> = partners.filter(|&other| other != rule).collect();
        let changed: Vec<_> = with.iter().filter(|other| waiting.remove(&key(other, &taken))).collect();
        taken.insert(rule);
        waiting.extend(changed.into_iter().map(|other| key(other, &taken)));
        ranked.push(Ranked { rule, adds, with: with.into_iter().collect() });
    }
    ranked
}
