//! What a call leaves on the disk for its own later commands, and the files that a patch names.

use std::path::Path;

use sayso_programs::{Class, Effect, Invocation, PathUse};
use sayso_shell::Arg;

use super::interpreter::Interpreter;
use super::value::{Stream, Value};
use super::{Certainty, DoubtKind, Site, Target, Touch};
use crate::{FileKind, paths};

const MAX_LINKS: usize = 16;
const MAX_PATCH_BYTES: u64 = 4 << 20;

impl Interpreter<'_> {
    /// Remembers that the files a program writes hold what it was given, in case they are run later.
    pub fn note_written_files(&mut self, invocation: &Invocation, printed: &Stream) {
        let with_access = |wanted| paths_with(invocation, wanted);
        let (program, source) = (
            invocation.program.as_str(),
            with_access(PathUse::Read).chain(with_access(PathUse::Move)).next(),
        );
        let is_filter = !self.input.is_silent() && invocation.only_files;
        let content = match (program, source) {
            ("tee", _) => printed.clone(),
            ("cp" | "mv" | "ln" | "install", Some(source)) => self.content_of(source),
            (_, None)
                if is_filter && !invocation.has("--parents") && !matches!(program, "chmod" | "touch") =>
            {
                Value::text().tainted(&printed.value.taint).into()
            }
            _ if invocation.class == Class::Fetches => Value::text().tainted(&printed.value.taint).into(),
            _ => return,
        };
        with_access(PathUse::Write).for_each(|file| self.fill(file, &content, false));
        if let ("ln", Some(Arg::Literal(target))) = (program, source) {
            with_access(PathUse::Write).take(1).for_each(|link| self.note_link(link, target));
        }
        if invocation.class == Class::Fetches {
            // Such as `wget URL` and `curl -O URL`, which name the file after the address.
            let names = invocation.operands.iter().filter_map(|url| url.literal()?.rsplit('/').next());
            let saves = invocation.program == "wget" || invocation.has("--remote-name");
            names.filter(|_| saves).for_each(|name| self.fill(&name.into(), &content, false));
        }
    }

    /// Globs and listings were matched against the disk as it is, without what the call adds to it.
    pub fn doubt_new_names(&mut self) {
        let makes_option = |touch: &Touch| {
            let is_like_option =
                |real: &Path| real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"));
            touch.access == PathUse::Write
                && touch.site == Site::Call
                && matches!(&touch.target, Target::Path { real, .. } if is_like_option(real))
        };
        if self.uses_names && self.found.accesses.iter().any(makes_option) {
            self.doubt(
                DoubtKind::HiddenCode,
                "it makes a file whose name a wildcard could turn into an option",
            );
        }
    }

    fn note_link(&mut self, link: &Arg, target: &str) {
        let disk = self.around.disk;
        let Some(Target::Path { real, .. }) = link.literal().map(|name| self.target(name)) else { return };
        let leads_to = real.parent().and_then(|folder| paths::resolve(disk, folder, Path::new(target)));
        if self.links.len() < MAX_LINKS && disk.kind(&real) != Some(FileKind::Directory) {
            self.links.extend(leads_to.map(|target| (real, target)));
        }
    }

    /// `patch` and `git apply` change the files that their input names.
    pub fn follow_patch(&mut self, run: usize, invocation: &Invocation) {
        let applies = invocation.program == "patch"
            || (invocation.program == "git"
                && matches!(invocation.subcommands.first().map(String::as_str), Some("apply" | "am")));
        if !applies || invocation.has("--dry-run") || invocation.has("--check") {
            return;
        }
        let sources = paths_with(invocation, PathUse::Read)
            .map(|file| self.content_of(file))
            .chain([self.input.clone()]);
        let texts = |source: Stream| {
            let on_disk = source.file.as_ref().and_then(|file| self.around.disk.read(file, MAX_PATCH_BYTES));
            let content = source.file.as_ref().and_then(|file| self.written.get(file)).unwrap_or(&source);
            content.value.choices.iter().map(Arg::to_string).chain(on_disk).collect::<Vec<_>>()
        };
        for text in sources.flat_map(texts).collect::<Vec<_>>() {
            let headers = text
                .lines()
                .zip(text.lines().skip(1))
                .filter_map(|(old, new)| Some([old.strip_prefix("--- ")?, new.strip_prefix("+++ ")?]));
            for name in headers.flatten().filter_map(|header| header.split('\t').next()) {
                let name = name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name);
                self.touch(&name.into(), PathUse::Write, None, Certainty::Sure, Some(run));
            }
        }
    }
}

fn paths_with(invocation: &Invocation, wanted: PathUse) -> impl Iterator<Item = &Arg> {
    invocation.effects.iter().filter_map(move |effect| match effect {
        Effect::Path { arg, access, .. } if *access == wanted => Some(arg),
        _ => None,
    })
}
