//! Words that are paths out of a listing, such as `find`'s. The disk is walked only once one is used.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;

use sayso_programs::Listing;
use sayso_shell::{Arg, Shape, Unknown};

use super::interpreter::Interpreter;
use super::state::Folder;
use super::value::any_text;
use super::{Certainty, Target};
use crate::FileKind;
use crate::walk::{self, Next};

/// A `for` loop over more words than this is followed for all of them at once.
const MAX_UNROLLED: usize = 24;

#[derive(Clone)]
pub struct Listed {
    listing: Rc<Listing>,
    folder: Option<Folder>,
    /// Nothing has filtered it since.
    is_exact: bool,
    /// Empty until walked; `Some(None)` if the walk did not come to its end.
    names: Option<Option<Rc<[Name]>>>,
}

struct Name {
    printed: String,
    /// Known where no link is involved.
    real: Option<PathBuf>,
}

impl Interpreter<'_> {
    pub fn list(&mut self, listing: Listing) -> Shape {
        // Which files git tracks or has changed is not known, only which it does not ignore.
        let is_exact = !listing.walk.as_ref().is_some_and(|walk| walk.tracked_only || walk.approximate);
        let listed =
            Listed { listing: listing.into(), folder: self.state.folder().cloned(), is_exact, names: None };
        // Each round of a loop must give the same shape, or the rounds would not end.
        self.remember(listed)
    }

    fn remember(&mut self, listed: Listed) -> Shape {
        let is_same = |known: &Listed| {
            (&known.listing, &known.folder, known.is_exact)
                == (&listed.listing, &listed.folder, listed.is_exact)
        };
        let recent = self.listings.iter().enumerate().rev().take(64).find(|(_, known)| is_same(known));
        Shape::Listed(recent.map(|(index, _)| index).unwrap_or_else(|| {
            self.listings.push(listed);
            self.listings.len() - 1
        }))
    }

    /// The words of a `for` loop, a long list of names as one word.
    pub fn condensed(&mut self, items: Vec<Arg>) -> Vec<Arg> {
        let is_name =
            |item: &Arg| item.literal().is_some_and(|name| !name.is_empty() && !name.starts_with('-'));
        if items.len() <= MAX_UNROLLED || !items.iter().all(is_name) {
            return items;
        }
        if items.iter().all(super::value::is_number) {
            return vec![Arg::unknown(Shape::Number, true)];
        }
        vec![Arg::unknown(self.list(Listing { roots: items, walk: None, bare: false }), true)]
    }

    /// What a filter such as `head` or `grep` may leave of `text`.
    pub fn some_lines_of(&mut self, text: &Arg) -> Arg {
        match text {
            Arg::Unknown(word) if word.prefix.is_empty() && word.suffix.trim().is_empty() => match word.shape
            {
                Shape::Listed(index) => Arg::unknown(
                    self.remember(Listed { is_exact: false, ..self.listings[index].clone() }),
                    true,
                ),
                shape => Arg::unknown(shape, true),
            },
            _ => any_text(),
        }
    }

    pub fn is_empty_listing(&mut self, index: usize) -> bool {
        self.names(index).is_some_and(|names| names.is_empty())
    }

    /// Makes a listed path any text if its listing has no end in sight, or a name that reads as an option.
    pub fn vet(&mut self, arg: &mut Arg) {
        let Arg::Unknown(word) = arg else { return };
        let Shape::Listed(index) = word.shape else { return };
        let is_tame =
            |name: &Name| !name.printed.starts_with(['-', '+', '@']) && !name.printed.contains(['\n', '=']);
        if !self.names(index).is_some_and(|names| names.iter().all(is_tame)) {
            word.shape = Shape::Text;
        }
    }

    /// The paths that a listed word may be, and how sure it is to be each of them in turn.
    pub fn listed_targets(&mut self, word: &Unknown) -> Option<(Vec<Target>, Certainty)> {
        let Shape::Listed(index) = word.shape else { return None };
        let names = self.names(index)?;
        let listed = &self.listings[index];
        let is_as_listed =
            word.prefix.is_empty() && word.suffix.is_empty() && listed.folder.as_ref() == self.state.folder();
        let target = |name: &Name| match &name.real {
            Some(real) if is_as_listed => Target::Path { written: real.clone(), real: real.clone() },
            _ => self.target(&format!("{}{}{}", word.prefix, name.printed, word.suffix)),
        };
        let certainty = match &listed.listing.walk {
            Some(walk) if walk.tracked_only && is_as_listed => Certainty::IfTracked,
            _ if listed.is_exact => Certainty::Sure,
            _ => Certainty::Possible,
        };
        Some((names.iter().map(target).collect(), certainty))
    }

    fn names(&mut self, index: usize) -> Option<Rc<[Name]>> {
        self.uses_names = true;
        if self.listings[index].names.is_none() {
            let Listed { listing, folder, .. } = self.listings[index].clone();
            let names = self.in_subshell(|this| {
                this.state.folders = Rc::new([folder]);
                this.walk_listing(&listing)
            });
            self.listings[index].names = Some(names.map(Rc::from));
        }
        self.listings[index].names.clone().flatten()
    }

    fn walk_listing(&mut self, listing: &Listing) -> Option<Vec<Name>> {
        let mut roots = Vec::new();
        for root in &listing.roots {
            match root {
                Arg::Literal(name) => roots.push(name.clone()),
                Arg::Unknown(word) => {
                    let Shape::Listed(index) = word.shape else { return None };
                    roots.extend(
                        self.names(index)?
                            .iter()
                            .map(|name| format!("{}{}{}", word.prefix, name.printed, word.suffix)),
                    );
                }
            }
        }
        let mut names = Vec::new();
        for root in roots {
            let Some(how) = &listing.walk else {
                names.push(Name { printed: root, real: None });
                continue;
            };
            let Target::Path { written, real } = self.target(&root) else { return None };
            let start = match root.trim_end_matches('/') {
                "." if listing.bare => String::new(),
                folder => format!("{folder}/"),
            };
            let is_folder = self.around.disk.kind(&real) == Some(FileKind::Directory);
            if !is_folder || (how.include.is_empty() && !listing.bare) {
                names.push(Name { printed: root, real: None });
            }
            let ended = walk::visit(self.around.disk, self.around.budget, &real, how, &mut |entry| {
                if entry.is_selected {
                    let is_direct =
                        written == real && entry.path == entry.real && entry.kind != FileKind::Link;
                    let below = entry.path.strip_prefix(&real).unwrap_or(entry.path).to_string_lossy();
                    names.push(Name {
                        printed: format!("{start}{below}"),
                        real: is_direct.then(|| entry.real.into()),
                    });
                }
                ControlFlow::<(), _>::Continue(Next::Enter)
            });
            ended.ok()?;
        }
        Some(names)
    }
}
