//! Redirects, and the record of every path that is used.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_programs::{PathUse, Walk};
use sayso_shell::{Arg, Descriptor, Redirect, RedirectKind, Shape, Unknown};

use super::flow::Done;
use super::interpreter::Interpreter;
use super::value::{Stream, Value, concatenate};
use super::{Certainty, Site, Target, Touch, output};
use crate::paths;

/// Process substitutions get names under this one, which no real descriptor has.
pub const PIPES: &str = "/dev/fd/pipe-";
/// Each redirect keeps the start of its command, so the length is bounded.
const MAX_PART: usize = 256;
const INPUTS: [&str; 4] = ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"];
const OUTPUTS: [&str; 5] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];
const SHOWN: [&str; 5] = ["/dev/tty", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];
const SOURCES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

pub fn names_input(arg: &Arg) -> bool {
    arg.literal().is_some_and(|name| INPUTS.contains(&name))
}

/// Where a command's streams lead.
#[derive(Default)]
struct Plumbing {
    input: Option<Stream>,
    /// The files that get its output, each with whether it is appended to.
    files: Vec<(Arg, bool)>,
    is_output_moved: bool,
    /// Its errors go where its output went, so the output has no shape.
    are_errors_merged: bool,
    may_fail: bool,
}

impl<'a> Interpreter<'a> {
    pub fn redirected(&mut self, redirects: &[Redirect<'a>], follow: impl FnOnce(&mut Self) -> Done) -> Done {
        if redirects.is_empty() {
            return follow(self);
        }
        let mut plumbing = Plumbing::default();
        let first_access = self.found.accesses.len();
        let before = self.state.clone();
        redirects.iter().for_each(|redirect| self.connect(redirect, &mut plumbing));
        self.disk_may_differ |=
            self.found.accesses[first_access..].iter().any(|touch| touch.access == PathUse::Write);
        let is_captured =
            plumbing.files.iter().any(|(file, _)| !file.literal().is_some_and(|name| SHOWN.contains(&name)));
        let mut done = self.capturing(is_captured, |this| match plumbing.input {
            Some(input) => this.with_input(input, follow),
            None => follow(this),
        });
        for (file, appends) in &plumbing.files {
            self.fill(file, &done.output, *appends);
        }
        if plumbing.are_errors_merged {
            done.output = Value::text().tainted(&done.output.value.taint).into();
        } else if plumbing.is_output_moved {
            // In a pipeline zsh sends the output both ways.
            done.output = output::either(done.output, &Stream::default());
        }
        if plumbing.may_fail {
            done.output = output::or_nothing(done.output);
            done.failed = Some(self.joined(before, done.failed.as_ref().unwrap_or(&self.state)));
        }
        done
    }

    fn connect(&mut self, redirect: &Redirect<'a>, plumbing: &mut Plumbing) {
        use RedirectKind::*;
        let reads =
            matches!(redirect.kind, Read | ReadWrite | DuplicateInput | HereDocument { .. } | HereString);
        let descriptor = match &redirect.descriptor {
            Some(Descriptor::Number(number)) => *number,
            Some(Descriptor::Variable(_)) => 10,
            None => u32::from(!reads),
        };
        let is_duplicate = matches!(redirect.kind, DuplicateInput | DuplicateOutput);
        let input = match redirect.kind {
            HereDocument { .. } => {
                redirect.here_document().map(|body| self.value_of(body)).unwrap_or_default().into()
            }
            HereString => {
                self.value_of(&redirect.target).map(|text| concatenate(text.clone(), &"\n".into())).into()
            }
            _ => match redirect.target.bare().filter(|_| is_duplicate) {
                Some(target) if target.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {
                    plumbing.are_errors_merged |= target == "1" && !plumbing.is_output_moved;
                    plumbing.is_output_moved |= descriptor == 1;
                    Value::text().into()
                }
                _ => self.open(redirect, reads, descriptor, plumbing),
            },
        };
        if reads && descriptor != 0 {
            self.written.insert(format!("/dev/fd/{descriptor}").into(), input);
        } else if reads {
            plumbing.input = Some(if plumbing.input.is_some() {
                Value::text().tainted(&input.value.taint).into()
            } else {
                input
            });
        }
    }

    fn open(
        &mut self,
        redirect: &Redirect<'a>,
        reads: bool,
        descriptor: u32,
        plumbing: &mut Plumbing,
    ) -> Stream {
        let lists = self.lists_of(std::slice::from_ref(&redirect.target));
        let mut contents = Vec::new();
        for file in lists.into_iter().flat_map(|list| list.items) {
            // To the shell, `-` is a file like any other.
            let file = if file.literal() == Some("-") { "./-".into() } else { file };
            plumbing.may_fail |= file.literal() != Some("/dev/null");
            if reads {
                self.touch(&file, PathUse::Read, None, Certainty::Sure, None);
                contents.push(self.content_of(&file));
            }
            if !reads || redirect.kind == RedirectKind::ReadWrite {
                let keeps = matches!(
                    redirect.kind,
                    RedirectKind::Append | RedirectKind::AppendBoth | RedirectKind::ReadWrite
                );
                self.write_to(&file, !keeps, None);
                plumbing.are_errors_merged |= matches!(file.literal(), Some("/dev/stdout" | "/dev/fd/1"));
            }
            if !reads && descriptor == 1 {
                plumbing.is_output_moved = true;
                plumbing
                    .files
                    .push((file, matches!(redirect.kind, RedirectKind::Append | RedirectKind::AppendBoth)));
            }
        }
        contents.into_iter().reduce(|all, content| output::either(all, &content)).unwrap_or_default()
    }

    /// Notes what a file now holds, in case it is run later.
    pub fn fill(&mut self, file: &Arg, content: &Stream, appends: bool) {
        let Some(path) =
            file.literal().filter(|name| !OUTPUTS.contains(name)).and_then(|name| self.real_path(name))
        else {
            return;
        };
        let content = match self.written.remove(&path) {
            Some(earlier) if appends => output::sequence(earlier, content.clone()),
            Some(earlier) => output::either(earlier, content),
            None => content.clone(),
        };
        self.written.insert(path, content);
    }

    /// What reading a file would give.
    pub fn content_of(&self, file: &Arg) -> Stream {
        match file.literal() {
            _ if names_input(file) => self.input.clone(),
            Some("/dev/null") => Stream::default(),
            Some(pipe) if pipe.starts_with("/dev/fd/") || pipe.starts_with("/proc/self/fd/") => {
                self.written.get(Path::new(pipe)).cloned().unwrap_or_else(|| Value::text().into())
            }
            name => {
                let path = name.and_then(|name| self.real_path(name));
                let written = path.as_ref().and_then(|path| self.written.get(path));
                let value =
                    written.map_or_else(Value::text, |written| Value::text().tainted(&written.value.taint));
                Stream { file: path, ..value.into() }
            }
        }
    }

    fn real_path(&self, name: &str) -> Option<PathBuf> {
        match self.target(name) {
            Target::Path { real, .. } => Some(real),
            Target::Unknown { .. } => None,
        }
    }

    pub fn target(&self, name: &str) -> Target {
        let path = Path::new(name);
        let folder = self.state.folder().map(|folder| folder.real.as_path());
        let resolved = folder.or(path.is_absolute().then_some(Path::new("/"))).and_then(|base| {
            let mut real = paths::resolve(self.around.disk, base, path)?;
            for (link, target) in &self.links {
                real = real
                    .strip_prefix(link)
                    .map_or_else(|_| real.clone(), |rest| paths::normalize(target, rest));
            }
            Some(Target::Path { written: paths::normalize(base, path), real })
        });
        resolved.unwrap_or_else(|| {
            let word =
                Unknown { prefix: "".into(), shape: Shape::Text, suffix: format!("/{name}"), splits: false };
            Target::Unknown { word, folder: None }
        })
    }

    pub fn write_to(&mut self, file: &Arg, replaces: bool, run: Option<usize>) {
        let first = self.found.accesses.len();
        self.touch(file, PathUse::Write, None, Certainty::Sure, run);
        self.found.accesses[first..].iter_mut().for_each(|touch| touch.replaces = replaces);
    }

    pub fn touch(
        &mut self,
        arg: &Arg,
        access: PathUse,
        walk: Option<&Walk>,
        certainty: Certainty,
        run: Option<usize>,
    ) {
        let site = self.placement.site;
        let is_stream = |name: &str| match access {
            _ if name.is_empty() || name.starts_with(PIPES) => true,
            PathUse::Names | PathUse::Load | PathUse::Read => {
                INPUTS.contains(&name) || SOURCES.contains(&name) || OUTPUTS.contains(&name)
            }
            PathUse::Write => OUTPUTS.contains(&name) || name == "/dev/tty",
            PathUse::Move | PathUse::Delete => false,
        };
        let (targets, of_listing) = match arg {
            _ if site == Site::Elsewhere => return,
            Arg::Literal(name) if is_stream(name) => return,
            Arg::Literal(name) => (vec![self.target(name)], certainty),
            Arg::Unknown(word) => self.listed_targets(word).unwrap_or_else(|| {
                let folder = self.state.folder().map(|folder| folder.real.clone());
                (vec![Target::Unknown { word: *word.clone(), folder }], certainty)
            }),
        };
        let certainty = if certainty == Certainty::Sure { of_listing } else { certainty };
        let walk = walk.cloned().map(Arc::new);
        self.spend(targets.len() / 64);
        let part = run.is_none().then(|| Arc::from(&self.part[..self.part.floor_char_boundary(MAX_PART)]));
        let touch = |target| Touch {
            target,
            access,
            walk: walk.clone(),
            certainty,
            run,
            part: part.clone(),
            site,
            runs_before: self.found.runs.len(),
            replaces: false,
        };
        let touches: Vec<Touch> = targets.into_iter().map(touch).collect();
        self.found.accesses.extend(touches);
    }
}
