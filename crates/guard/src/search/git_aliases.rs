//! git's aliases, from its configuration files and from earlier in the call.

use std::path::PathBuf;

use sayso_programs::{Class, Invocation, PathUse};
use sayso_shell::Arg;

use super::interpreter::{Interpreter, Placement};
use super::state::List;
use super::{Certainty, DoubtKind, Site};

const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// The value of the last `name = value` in an `[alias]` section.
fn alias_in(config: &str, name: &str) -> Option<String> {
    let config = config.replace("\\\n", "");
    let mut in_aliases = false;
    let values = config.lines().map(str::trim).filter_map(|mut line| {
        if let Some((section, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (in_aliases, line) = (section.trim().eq_ignore_ascii_case("alias"), rest);
        }
        line.split_once('=').filter(|(key, _)| in_aliases && key.trim().eq_ignore_ascii_case(name))
    });
    let (_, value) = values.last()?;
    Some(value.trim().split("\\\"").map(|piece| piece.replace('"', "")).collect::<Vec<_>>().join("\""))
}

impl Interpreter<'_> {
    /// If the run is `git NAME …` for an alias, follows what that stands for.
    pub fn follow_git_alias(&mut self, run: usize, invocation: &Invocation) {
        let argv = &self.found.runs[run].argv;
        let Some(name) =
            invocation.subcommands.first().map(String::as_str).filter(|_| invocation.class == Class::Unknown)
        else {
            return;
        };
        let rest =
            argv.iter().skip_while(|word| word.literal() != Some(name)).skip(1).cloned().collect::<Vec<_>>();
        let Some(value) = self.git_alias(name) else { return };
        let Arg::Literal(value) = value else {
            return self.doubt(DoubtKind::HiddenCode, "it runs a git alias that can't be read");
        };
        let depth = std::iter::successors(Some(run), |&index| self.found.runs[index].parent).count();
        let code = value
            .strip_prefix('!')
            .map_or_else(|| format!("git {value} \"$@\""), |code| format!("{code} \"$@\""));
        let placement = Placement {
            parent: Some(run),
            transparent: false,
            site: self.placement.site.max(Site::Script),
            ..self.placement
        };
        if depth < 8 {
            self.in_subshell(|this| {
                this.enter_new_shell(List { items: rest, ..List::default() });
                this.under(placement, |this| this.eval(&Arg::Literal(code)));
            });
        }
    }

    /// `git show HEAD:a` starts from the top of the repository, wherever the shell stands.
    pub fn read_repository_files(&mut self, run: usize, invocation: &Invocation) {
        let Some(folder) = self.state.folder().filter(|_| !invocation.repository_files.is_empty()) else {
            return;
        };
        let is_top = |folder: &std::path::Path| self.around.disk.kind(&folder.join(".git")).is_some();
        let Some(depth) = folder.real.ancestors().position(is_top).filter(|depth| *depth > 0) else { return };
        for path in invocation.repository_files.iter().filter_map(Arg::literal) {
            let path = Arg::Literal("../".repeat(depth) + path);
            self.touch(&path, PathUse::Read, None, Certainty::Sure, Some(run));
        }
    }

    fn git_alias(&self, name: &str) -> Option<Arg> {
        let key = Arg::Literal(format!("alias.{name}"));
        let set_here = self.found.runs.iter().rev().take(256).filter(|run| run.invocation.program == "git");
        let set_here =
            set_here.filter_map(|run| run.argv.iter().skip_while(|word| **word != key).nth(1)).next();
        let (disk, home) = (self.around.disk, self.around.home);
        let folders = self.state.folder().into_iter().flat_map(|folder| folder.real.ancestors());
        let repository = folders.map(|folder| folder.join(".git")).find(|path| disk.kind(path).is_some());
        let files = repository
            .map(|path| path.join("config"))
            .into_iter()
            .chain([".gitconfig", ".config/git/config"].map(|name| home.join(name)));
        let read = |path: PathBuf| {
            alias_in(&disk.read(&crate::paths::resolve(disk, "/".as_ref(), &path)?, MAX_CONFIG_BYTES)?, name)
        };
        set_here.cloned().or_else(|| files.filter_map(read).next().map(Arg::Literal))
    }
}
