//! Roles that name files.

use sayso_shell::{Arg, Shape};

use super::{Reading, filter};
use crate::schema::{Kind, Modifier, Role};
use crate::{Class, Effect, PathUse, generic, words};

/// Writing to these changes nothing.
const SINKS: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];

impl Reading<'_> {
    pub(super) fn apply_path(&mut self, role: Role, arg: &Arg, is_operand: bool) {
        let Some(arg) = self.unwrap_path(role, arg) else { return };
        if role.has(Modifier::Tidy) {
            return self.tidy(&arg);
        }
        let walks = role.has(Modifier::Walk) || is_operand && self.walking && !role.has(Modifier::Flat);
        if is_operand && matches!(role.kind, Kind::Names | Kind::Read) && arg.literal() != Some("-") {
            self.roots.push(arg.clone());
        }
        let is_stream = arg.literal() == Some("-")
            && (role.has(Modifier::Dash) || matches!(role.kind, Kind::Read | Kind::Config));
        if role.kind == Kind::Config {
            self.doubt();
        }
        match role.kind {
            _ if is_stream => {}
            Kind::Names => self.touch(arg, PathUse::Names, walks),
            Kind::Load => self.touch(arg, PathUse::Load, walks),
            Kind::Read | Kind::Config | Kind::Url => self.touch(arg, PathUse::Read, walks),
            Kind::Write => self.touch(arg, PathUse::Write, walks),
            Kind::Delete => self.touch(arg, PathUse::Delete, walks),
            Kind::Edit => {
                self.touch(arg.clone(), PathUse::Read, walks);
                self.touch(arg, PathUse::Write, walks);
            }
            Kind::Source | Kind::Move => {
                // A move to another machine is a copy, whose source is then deleted.
                let moves = role.kind == Kind::Move;
                if !moves || role.has(Modifier::Host) {
                    self.touch(arg.clone(), PathUse::Read, walks);
                }
                if moves {
                    self.touch(arg.clone(), PathUse::Move, walks);
                }
                self.sources.push((role, arg));
            }
            Kind::Target => self.copy_into(&arg, false),
            Kind::Into => self.into = Some(arg),
            Kind::Dir => {
                // Programs differ on whether a second folder replaces the first or lies in it.
                self.out.understood &= self.out.directory.is_none() || role.has(Modifier::Chain);
                self.out.directory =
                    Some(self.out.directory.as_ref().map_or(arg.clone(), |old| words::under(old, &arg)));
            }
            _ => self.out.effects.extend(generic::maybe_paths(&arg)),
        }
    }

    /// A formatter's operand: a file, a folder, or a glob that the formatter expands. Go writes `./...`.
    fn tidy(&mut self, arg: &Arg) {
        let text = arg.literal().unwrap_or_default();
        let wildcard = text.find(['*', '?', '{']).or(text.strip_suffix("...").map(str::len));
        let folder = wildcard.map(|at| text[..at].rsplit_once('/').map_or(".", |(folder, _)| folder).into());
        let arg = folder.unwrap_or_else(|| arg.clone());
        let mut walk = self.walk_under(std::slice::from_ref(&arg));
        // Its settings leave files out, and it writes only those that it would change.
        walk.approximate = true;
        let names = wildcard.and(text.rsplit('/').next()).filter(|name| name.starts_with("*."));
        if let Some(globs) = names.and_then(filter::alternatives) {
            walk.include = globs;
        }
        self.out.class = self.out.class.max(Class::Builds);
        let read = Effect::Path { arg: arg.clone(), access: PathUse::Read, walk: None };
        self.out.effects.extend([read, Effect::Path { arg, access: PathUse::Write, walk: Some(walk) }]);
    }

    /// Records an access, which makes the class at least what it implies.
    pub fn touch(&mut self, arg: Arg, access: PathUse, walks: bool) {
        let class = match access {
            PathUse::Write if arg.literal().is_some_and(|path| SINKS.contains(&path)) => return,
            PathUse::Names | PathUse::Load | PathUse::Read => Class::Reads,
            PathUse::Write | PathUse::Move => Class::Changes,
            PathUse::Delete => Class::Deletes,
        };
        self.out.class = self.out.class.max(class);
        let walk = walks.then(|| self.walk_under(std::slice::from_ref(&arg)));
        self.out.effects.push(Effect::Path { arg, access, walk });
    }

    /// The local path inside the word, if there is one.
    fn unwrap_path(&mut self, role: Role, arg: &Arg) -> Option<Arg> {
        if arg.literal() == Some("") {
            return None;
        }
        if role.has(Modifier::Assign)
            && arg.prefix().split_once('=').is_some_and(|(name, _)| sayso_shell::is_name(name))
        {
            return None;
        }
        if role.has(Modifier::Host)
            && arg.prefix().split_once(':').is_some_and(|(host, _)| !host.contains('/'))
        {
            self.raise(if role.kind == Kind::Target { Class::Publishes } else { Class::Fetches });
            if role.kind == Kind::Source {
                self.sources.push((role, words::split_once(arg, ':')?.1));
            }
            return None;
        }
        if role.has(Modifier::Host) && words::is_free_text(arg) && !arg.prefix().contains('/') {
            self.doubt();
        }
        if role.has(Modifier::Rev)
            && let Some((revision, path)) = words::split_once(arg, ':')
        {
            // `:2:path` names a stage of the index.
            let staged = words::split_once(&path, ':')
                .filter(|(stage, _)| revision.is_empty() && words::is_number(stage));
            return Some(staged.map_or(path.clone(), |(_, path)| path))
                .filter(|path| path.literal() != Some(""));
        }
        let marked = if role.kind == Kind::Url || role.has(Modifier::Uri) {
            file_url(arg, role.kind == Kind::Url)
        } else if role.has(Modifier::At) {
            words::strip_prefix(arg, "@")
        } else if role.has(Modifier::Field) {
            field_file(arg)
        } else {
            return Some(arg.clone());
        };
        // The mark may lie in the part that can't be seen.
        let is_settled = arg.prefix().len() > "fileb:".len() && !role.has(Modifier::Field)
            || role.has(Modifier::At) && !arg.prefix().is_empty()
            || arg.prefix().split_once('=').is_some_and(|(_, value)| !value.is_empty());
        if marked.is_none() && !is_settled && words::is_free_text(arg) {
            self.out.effects.push(Effect::MaybePath(Arg::unknown(Shape::Text, false)));
        }
        marked
    }

    /// Writes each source into `target`, or onto it unless it is surely a folder.
    pub(super) fn copy_into(&mut self, target: &Arg, is_folder: bool) {
        let sources = std::mem::take(&mut self.sources);
        let last = words::suffix(target).rsplit('/').next().unwrap_or_default();
        let is_folder = is_folder
            || sources.iter().filter(|(_, source)| !words::splits(source)).count() > 1
            || words::suffix(target).ends_with('/')
            || target.literal().is_some() && matches!(last, "." | "..");
        let walks = self.walking;
        if !is_folder || sources.is_empty() {
            // With a walk this would cover all of a folder that only gains one entry.
            self.touch(target.clone(), PathUse::Write, false);
        }
        for (role, source) in sources {
            let written = match copied_name(&source, role.has(Modifier::Slash)) {
                Some(name) => {
                    words::concat(target, if words::suffix(target).ends_with('/') { "" } else { "/" }, &name)
                }
                None => target.clone(),
            };
            self.touch(written, PathUse::Write, walks);
        }
    }
}

/// The name that a copy gets in a folder; `None` where the source's content is copied instead.
fn copied_name(source: &Arg, slash_means_content: bool) -> Option<Arg> {
    let end = words::suffix(source);
    if slash_means_content && end.ends_with('/') {
        return None;
    }
    match (source, end.trim_end_matches('/').rsplit_once('/')) {
        (_, Some((_, "." | ".."))) => None,
        (_, Some((_, name))) => Some(name.into()),
        (Arg::Literal(path), None) => {
            Some(path.trim_end_matches('/')).filter(|name| !matches!(*name, "" | "." | "..")).map(Arg::from)
        }
        (Arg::Unknown(_), None) => Some(words::concat(&Arg::unknown(Shape::Text, false), "", &end.into())),
    }
}

/// The path in `file:///path` or, where it is no true URL, in `file://path` and `fileb://path`.
fn file_url(arg: &Arg, is_url: bool) -> Option<Arg> {
    let (scheme, rest) = words::split_once(arg, ':')?;
    if !scheme.eq_ignore_ascii_case("file") && scheme != "fileb" {
        return None;
    }
    let path = words::strip_prefix(&rest, "//").unwrap_or(rest);
    let Some(text) = path.literal().filter(|_| is_url) else { return Some(path) };
    let text = text.split(['?', '#']).next().unwrap_or_default();
    let text = text.strip_prefix("localhost").or_else(|| text.strip_prefix("127.0.0.1")).unwrap_or(text);
    // curl expands these itself.
    if text.contains(['{', '[']) {
        return Some(Arg::unknown(Shape::Text, false));
    }
    Some(Arg::Literal(percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()))
}

/// The path in `name=@path;type=…`, `name=<path` or `name@path`.
fn field_file(arg: &Arg) -> Option<Arg> {
    let text = arg.prefix();
    let mark = text.find(['=', '@'])?;
    let length = ["=@", "=<", "@"].iter().find(|form| text[mark..].starts_with(**form))?.len();
    let path = arg.after(mark + length);
    Some(
        path.literal()
            .and_then(|text| text.split(';').next())
            .map_or(path.clone(), |text| text.trim_matches('"').into()),
    )
}
