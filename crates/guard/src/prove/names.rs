//! Words that stand for names of files. What a command does with them is judged whether or not there are any.

use std::path::{Path, PathBuf};

use sayso_programs::{Listing, PathUse};
use sayso_rules::name_matches;
use sayso_shell::{Arg, Shape, Unknown};

use super::files::{PathJob, Reliance, locate};
use super::lower::{Names, Plan};
use super::{Lack, Moment, Prover, Unsupported};
use crate::FileKind;

#[derive(Clone)]
pub enum Found {
    /// What a wildcard matches now, and the wildcard itself, which stays if nothing matches.
    Matches(Vec<String>),
    Pipe,
    /// What a program such as `find` lists in `folder`. `is_cut`: it goes through text, and is cut at blanks.
    Listing {
        folder: PathBuf,
        listing: Listing,
        is_cut: bool,
    },
}

/// Whether no program takes the name for an option, an assignment or a file of further words.
pub fn is_only_a_name(name: &str) -> bool {
    !name.starts_with(['-', '+', '@', ':', '!'])
        && !name.split('/').next().is_some_and(|first| first.contains(['=', ':']))
}

impl Prover<'_, '_> {
    /// A word of the plan, with its wildcard matched in `folder`.
    pub(super) fn look_up(
        &mut self,
        word: &Arg,
        plan: &Plan,
        folder: &Path,
        moment: Moment,
    ) -> Result<Arg, Lack> {
        let Arg::Unknown(unknown) = word else { return Ok(word.clone()) };
        let Shape::Listed(index) = unknown.shape else { return Ok(word.clone()) };
        let found = match &plan.names[index] {
            Names::Pipe => Found::Pipe,
            Names::Wildcard(pattern) => {
                let mut names = self.matches(pattern, folder)?;
                let base = &unknown.prefix[..unknown.prefix.rfind('/').map_or(0, |slash| slash + 1)];
                // A name that a wildcard starts could be an option, so no new one may appear.
                let reliance = if unknown.prefix.is_empty() { Reliance::Names } else { Reliance::Tree };
                let job = PathJob { reliance, ..PathJob::new(pattern.clone(), moment, PathUse::Names) };
                self.use_path(&format!("{base}.").as_str().into(), folder, job)?;
                if names.is_empty()
                    && pattern.starts_with("--")
                    && unknown.prefix.contains('=')
                    && !pattern.contains('/')
                {
                    return Ok(pattern.as_str().into());
                }
                names.push(pattern.clone());
                if let Some(odd) = names.iter().find(|name| !is_only_a_name(name)) {
                    return Err(Lack::OddName(odd.clone()));
                }
                Found::Matches(names)
            }
        };
        self.found.push(found);
        Ok(Arg::Unknown(Box::new(Unknown { shape: Shape::Listed(self.found.len() - 1), ..*unknown.clone() })))
    }

    /// No fewer than any shell finds, in any locale and on a disk that ignores case.
    fn matches(&self, pattern: &str, folder: &Path) -> Result<Vec<String>, Lack> {
        let (disk, mut names) = (self.context.disk, vec![String::new()]);
        for segment in pattern.split_inclusive('/') {
            let (wanted, slash) = segment.strip_suffix('/').map_or((segment, ""), |name| (name, "/"));
            if !wanted.contains(['*', '?']) {
                names.iter_mut().for_each(|start| *start += segment);
                continue;
            }
            if wanted.starts_with('.') && name_matches(wanted, "..") {
                return Err(Lack::Unsupported(Unsupported::Wildcard));
            }
            for start in std::mem::take(&mut names) {
                let real = locate(disk, folder, &format!("{start}."))
                    .ok_or_else(|| Lack::Unresolved(start.clone()))?;
                if disk.kind(&real) != Some(FileKind::Directory) {
                    continue;
                }
                for (name, kind) in
                    self.budget.read_dir(disk, &real).ok_or_else(|| Lack::TooLarge(pattern.into()))?
                {
                    let name =
                        name.into_string().map_err(|name| Lack::OddName(name.to_string_lossy().into()))?;
                    let fits = !name.is_ascii() || name_matches(&wanted.to_lowercase(), &name.to_lowercase());
                    let is_shown = wanted.starts_with('.') || !name.starts_with('.');
                    if fits && is_shown && (slash.is_empty() || kind != FileKind::File) {
                        names.push(format!("{start}{name}{slash}"));
                    }
                }
            }
        }
        Ok(names)
    }

    /// Notes a use of each path that `word` may be, for a command that works in `folder`.
    pub(super) fn use_path(&mut self, word: &Arg, folder: &Path, job: PathJob) -> Result<(), Lack> {
        let index = match word {
            Arg::Literal(name) => return self.use_name(name, folder, job),
            Arg::Unknown(unknown) if let Shape::Listed(index) = unknown.shape => index,
            Arg::Unknown(_) => return Err(Lack::UnknownWord),
        };
        // Files that are not there yet must not be changed unseen.
        let reliance = if job.access.changes() { Reliance::Names } else { job.reliance };
        match self.found[index].clone() {
            Found::Pipe => (!job.access.changes()).then_some(()).ok_or(Lack::UnknownWord),
            Found::Matches(names) => names
                .iter()
                .try_for_each(|name| self.use_name(name, folder, PathJob { reliance, ..job.clone() })),
            Found::Listing { folder: listed_in, listing, is_cut }
                if listed_in == folder && job.walk.is_none() =>
            {
                let reliance = if is_cut || listing.bare { Reliance::Names } else { reliance };
                let walk = Some(listing.walk.ok_or(Lack::UnknownWord)?);
                let job = PathJob {
                    walk,
                    reliance,
                    is_listed: true,
                    is_only_files: true,
                    is_guessed: false,
                    ..job
                };
                listing.roots.iter().try_for_each(|root| match root.literal() {
                    Some(name) if is_only_a_name(name) && super::files::is_one_word(name) => {
                        self.use_name(name, folder, job.clone())
                    }
                    _ => Err(Lack::UnknownWord),
                })
            }
            Found::Listing { .. } => Err(Lack::UnknownWord),
        }
    }
}
