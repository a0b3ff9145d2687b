//! The specifier of a `Read` or `Edit` rule: a gitignore pattern below an anchor, blind to case.

use std::borrow::Cow;

use super::name_matches;
use crate::{Verdict, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// `//path`
    Root,
    /// `~/path`
    Home,
    /// `/path`: the folder that belongs to the rule's source.
    Source,
    /// `path`, `./path`, and everything after a `!`.
    Current,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// `**`: any number of names, or none.
    AnyDepth,
    /// In lower case, for [`name_matches`].
    Name(String),
}

/// A pattern takes in the paths that its segments match, and everything under those.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    pub anchor: Anchor,
    /// `!pattern` takes back matches of the [`Anchor::Current`] patterns before it in its list.
    pub negated: bool,
    /// Without a final `/**`. None at all match nothing.
    pub segments: Vec<Segment>,
    /// It ends in a slash, so it matches only what is under a folder of that name.
    pub folders_only: bool,
    depth: Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Depth {
    AtAnchor,
    Any,
    /// `name/**`: at the anchor in an allow rule, at any depth in the others.
    AnyIfRestricting,
}

impl PathPattern {
    pub fn parse(content: &str) -> Self {
        let (anchor, body) = match content.as_bytes() {
            [b'/', b'/', ..] => (Anchor::Root, &content[1..]),
            [b'~', b'/', ..] => (Anchor::Home, &content[1..]),
            [b'/', ..] => (Anchor::Source, content),
            [b'.', b'/', ..] => (Anchor::Current, &content[2..]),
            _ => (Anchor::Current, content),
        };
        let negated = body.starts_with('!');
        let body = &body[usize::from(negated)..];
        let folder = body.strip_suffix("/**").filter(|folder| !folder.is_empty());
        let body = folder.unwrap_or(body);
        let body = if body.ends_with("\\ ") { body } else { body.trim_end() };
        let folders_only = body.ends_with('/');
        let depth = match (body.trim_end_matches('/').contains('/'), folder) {
            (true, _) => Depth::AtAnchor,
            (false, Some(_)) if !negated => Depth::AnyIfRestricting,
            (false, _) => Depth::Any,
        };
        // The host does not honour the escape of a final star.
        let body =
            body.strip_suffix("\\*").map_or_else(|| body.to_lowercase(), |start| start.to_lowercase() + "*");
        let segment =
            |name: &str| if name == "**" { Segment::AnyDepth } else { Segment::Name(name.to_owned()) };
        let mut segments: Vec<Segment> =
            body.split('/').filter(|name| !name.is_empty()).map(segment).collect();
        if segments.last() == Some(&Segment::AnyDepth) && !folders_only {
            segments.push(Segment::Name("*".to_owned()));
        }
        Self { anchor, negated, segments, folders_only, depth }
    }

    /// With its names [`paths::composed`], to be held against a path that is so too.
    pub(crate) fn composed(&self) -> Cow<'_, Self> {
        let mut pattern = Cow::Borrowed(self);
        for (index, segment) in self.segments.iter().enumerate() {
            if let Segment::Name(name) = segment
                && let Cow::Owned(name) = paths::composed(name)
            {
                pattern.to_mut().segments[index] = Segment::Name(name);
            }
        }
        pattern
    }

    /// Whether, in a list of `verdict`, the segments may start at any depth below the anchor.
    pub fn floats(&self, verdict: Verdict) -> bool {
        self.depth == Depth::Any || (self.depth == Depth::AnyIfRestricting && verdict.restricts())
    }

    /// Whether it takes in a path given from its anchor, as `src/main.rs`. Negation is not applied.
    pub fn matches(&self, verdict: Verdict, relative: &str) -> bool {
        let lowered = relative.to_lowercase();
        !self.depths(verdict, &names(&lowered).collect::<Vec<_>>()).is_empty()
    }

    /// Each number of leading `names` that the pattern matches, ascending.
    pub(crate) fn depths(&self, verdict: Verdict, names: &[&str]) -> Vec<usize> {
        let mut depths = self.walk(verdict, names).0;
        depths.retain(|&depth| depth > 0 && (depth < names.len() || !self.folders_only));
        depths
    }

    /// Whether some path below the folder `names` could match.
    pub(crate) fn reaches_under(&self, verdict: Verdict, names: &[&str]) -> bool {
        let (depths, wants_more) = self.walk(verdict, names);
        wants_more || !depths.is_empty()
    }

    /// The depths at which the last segment ends, and whether a match is under way when `names` end.
    fn walk(&self, verdict: Verdict, names: &[&str]) -> (Vec<usize>, bool) {
        let mut from = self.floats(verdict).then_some(0);
        let mut ends: Option<Vec<usize>> = None;
        let mut wants_more = false;
        for segment in &self.segments {
            let starts = ends.as_deref().unwrap_or(&[0]);
            let Some(&least) = starts.first() else { break };
            wants_more |= from.is_some() || starts.last() == Some(&names.len());
            let Segment::Name(pattern) = segment else {
                from.get_or_insert(least);
                continue;
            };
            let advance = |start: usize| name_matches(pattern, names.get(start)?).then_some(start + 1);
            ends = Some(match from.take() {
                Some(least) => (least..names.len()).filter_map(advance).collect(),
                None => starts.iter().copied().filter_map(advance).collect(),
            });
        }
        match from {
            Some(least) if !self.segments.is_empty() => ((least..=names.len()).collect(), true),
            _ => (ends.unwrap_or_default(), wants_more),
        }
    }
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    // On short texts an array is searched faster than a `char`.
    path.split(['/']).filter(|name| !name.is_empty())
}

/// An absolute path as written and in lower case, to be cut up once for all rules.
pub(crate) struct Target<'a> {
    pub written: &'a str,
    pub lowered: Vec<&'a str>,
}

impl<'a> Target<'a> {
    pub fn new(written: &'a str, lowered: &'a str) -> Self {
        let mut parts = Vec::with_capacity(16);
        parts.extend(names(lowered));
        Self { written, lowered: parts }
    }
}

/// The target's names below `root`: none if it is the root or above it, `None` if it is elsewhere.
pub(crate) fn relative_names<'t>(target: &'t Target, root: &str) -> Option<&'t [&'t str]> {
    let same = |a: &str, b: &str| a == b || (paths::NAMES_IGNORE_CASE && a.eq_ignore_ascii_case(b));
    if target.written.strip_prefix(root).is_some_and(|rest| rest.starts_with('/')) {
        return Some(&target.lowered[names(root).count()..]);
    }
    let shared = names(target.written)
        .zip(names(root))
        .try_fold(0, |count, (a, b)| same(a, b).then_some(count + 1))?;
    Some(&target.lowered[shared..])
}
