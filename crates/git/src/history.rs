//! References, stashes, and the commits that only some references keep.

use gix_hash::{ObjectId, Prefix};
use gix_object::FindExt;
use gix_ref::Reference;
use gix_ref::file::ReferenceExt;

use crate::{Checkout, OrUnreadable, Repository, Result, Unreadable};

const MAX_COMMITS: usize = 1_000;

pub fn references(checkout: &Checkout) -> Result<Vec<Reference>> {
    let store = checkout.reference_store()?;
    Ok(store.iter().or_unreadable()?.all().or_unreadable()?.flatten().collect())
}

/// The tree of the last commit, if there is one.
pub fn last_tree(checkout: &Checkout) -> Result<Option<ObjectId>> {
    let head = checkout.pointee("HEAD").unwrap_or_else(|| "HEAD".into());
    let Some(commit) = named(checkout, &head)? else { return Ok(None) };
    let mut buffer = Vec::new();
    let mut fields = checkout.objects()?.find_commit_iter(&commit, &mut buffer).or_unreadable()?;
    fields.tree_id().map(Some).or_unreadable()
}

pub fn stashes(checkout: &Checkout) -> Result<Vec<String>> {
    let (store, mut buffer) = (checkout.reference_store()?, Vec::new());
    let log = store.reflog_iter("refs/stash", &mut buffer).or_unreadable()?;
    let messages = log.into_iter().flatten().map(|line| Ok(line.or_unreadable()?.message.to_string()));
    let mut messages = messages.collect::<Result<Vec<_>>>()?;
    messages.reverse();
    Ok(messages)
}

pub fn commits_only_in(checkout: &Checkout, names: &[String], kept: Option<&str>) -> Result<usize> {
    let (store, objects) = (checkout.reference_store()?, checkout.objects()?);
    let mut tips = Vec::new();
    for name in names {
        tips.extend(named(checkout, name)?);
    }
    // A symbolic reference only repeats another, and a stash is soon dropped.
    let keeps = |other: &Reference| {
        let name = other.name.as_bstr();
        other.target.try_id().is_some() && name != "refs/stash" && !names.iter().any(|own| name == own)
    };
    let others = references(checkout)?.into_iter().filter(keeps);
    let mut hidden: Vec<_> = others.filter_map(|mut other| other.peel_to_id(&store, objects).ok()).collect();
    hidden.extend(kept.map(|revision| resolve(checkout, revision)).transpose()?);
    tips.retain(|tip| !hidden.contains(tip));
    if tips.is_empty() {
        return Ok(0);
    }
    // A tag may name a tree or a blob.
    hidden.retain(|id| objects.find_commit_iter(id, &mut Vec::new()).is_ok());
    let commits = gix_traverse::commit::Simple::new(tips, objects).hide(hidden).or_unreadable()?;
    commits.take(MAX_COMMITS).try_fold(0, |count, commit| commit.map(|_| count + 1)).or_unreadable()
}

fn named(checkout: &Checkout, name: &str) -> Result<Option<ObjectId>> {
    let (store, objects) = (checkout.reference_store()?, checkout.objects()?);
    let reference = store.try_find(name).or_unreadable()?;
    reference.map(|mut reference| reference.peel_to_id(&store, objects).or_unreadable()).transpose()
}

/// A name, a hash or `@{upstream}`, followed by any `~N` and `^N`.
pub fn resolve(checkout: &Checkout, revision: &str) -> Result<ObjectId> {
    let (start, mut steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
    let name = match start {
        "@" => "HEAD".into(),
        "@{u}" | "@{upstream}" => upstream(checkout).ok_or(Unreadable)?,
        _ => start.to_owned(),
    };
    let objects = checkout.objects()?;
    let by_hash = || objects.lookup_prefix(Prefix::from_hex(start).ok()?, None).ok()??.ok();
    let mut commit = named(checkout, &name)?.or_else(by_hash).ok_or(Unreadable)?;
    while let Some(rest) = steps.strip_prefix(['~', '^']) {
        let (digits, later) = rest.split_at(rest.find(['~', '^']).unwrap_or(rest.len()));
        let number: usize = if digits.is_empty() { 1 } else { digits.parse().or_unreadable()? };
        let (times, parent) = if steps.starts_with('~') { (number, 1) } else { (number.min(1), number) };
        for _ in 0..times {
            let mut buffer = Vec::new();
            let fields = objects.find_commit_iter(&commit, &mut buffer).or_unreadable()?;
            commit = fields.parent_ids().nth(parent - 1).ok_or(Unreadable)?;
        }
        steps = later;
    }
    Ok(commit)
}

fn upstream(checkout: &Checkout) -> Option<String> {
    let branch = checkout.branch()?;
    let setting = |name| checkout.setting(&format!("branch.{branch}.{name}"));
    Some(format!("refs/remotes/{}/{}", setting("remote")?, setting("merge")?.strip_prefix("refs/heads/")?))
}
