//! All sources together: which rules are in force, and the settings that win.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sayso_rules::{Index, RuleBook, Selection};

use crate::paths::{expand, innermost, normalize};
use crate::regex::RegexRule;
use crate::{
    Anchors, Dormancy, Hook, Keys, Mode, Places, Rule, Rules, Scope, SettingsFile, Sources, Trust, Verdict,
    trust,
};

#[derive(Clone, Debug)]
pub struct Policy {
    places: Places,
    files: Vec<SettingsFile>,
    unread_files: Vec<SettingsFile>,
    index: Index,
    managed_rules_only: bool,
    trust: Trust,
    trusted: OnceLock<bool>,
    local_needs_trust: OnceLock<bool>,
    directories: OnceLock<Vec<PathBuf>>,
    linked_paths: OnceLock<Vec<(PathBuf, PathBuf)>>,
    checkouts: OnceLock<Vec<PathBuf>>,
}

impl Policy {
    /// It can't fail: a file that can't be read is among [`Self::files`], with its flaw.
    pub fn load(sources: &Sources) -> Self {
        Self::new(&sources.places, sources.read(), sources.trust)
    }

    /// From files in memory, for a trusted project.
    pub fn from_files(places: &Places, files: impl IntoIterator<Item = SettingsFile>) -> Self {
        Self::new(places, files.into_iter().collect(), Trust::Trusted)
    }

    /// From rules alone, as if given on the command line.
    pub fn from_rules(
        places: &Places,
        rules: impl IntoIterator<Item = (Verdict, impl Into<String>)>,
    ) -> Self {
        Self::from_files(places, [SettingsFile::from_rules(rules)])
    }

    /// The policy as it would be with `file` in place of the one at its path, or added.
    pub fn with_file(&self, file: SettingsFile) -> Self {
        let mut files = self.files.clone();
        match files.iter_mut().find(|old| old.path().is_some() && old.path() == file.path()) {
            Some(old) => *old = file,
            None => files.push(file),
        }
        files.extend(self.unread_files.iter().cloned());
        Self::new(&self.places, files, self.trust)
    }

    pub fn new(places: &Places, mut files: Vec<SettingsFile>, trust: Trust) -> Self {
        let unread_files: Vec<SettingsFile> = files.extract_if(.., |file| file.unread.is_some()).collect();
        files.sort_by_key(SettingsFile::scope);
        let mut managed = files.iter().filter(|file| file.scope() == Scope::Managed && !file.is_dropped());
        Self {
            managed_rules_only: managed.find_map(|file| file.keys.managed_rules_only) == Some(true),
            index: Index::new(files.iter().chain(&unread_files).map(|file| &file.rules[..])),
            places: places.clone(),
            files,
            unread_files,
            trust,
            trusted: OnceLock::new(),
            local_needs_trust: OnceLock::new(),
            directories: OnceLock::new(),
            linked_paths: OnceLock::new(),
            checkouts: OnceLock::new(),
        }
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    /// Every file that exists, dropped or not; the one whose values win comes first.
    pub fn files(&self) -> &[SettingsFile] {
        &self.files
    }

    /// The files that the host does not read, but whose deny and ask rules the guard holds.
    pub fn unread_files(&self) -> &[SettingsFile] {
        &self.unread_files
    }

    /// A sentence on each of those.
    pub fn unread_notes(&self) -> impl Iterator<Item = String> {
        self.unread_files.iter().filter_map(|file| {
            let held = match (file.rules.len() + file.regex.rules.len(), &file.flaw) {
                (0, Some(flaw)) => format!("It is faulty: {}", flaw.cause),
                (0, None) => return None,
                _ if self.shuts_out(file.scope()) => return None,
                (1, _) => "Only the guard holds its one deny or ask rule".to_owned(),
                (count, _) => format!("Only the guard holds its {count} deny and ask rules"),
            };
            Some(format!("{}: {}. {held}", file.source.locate(&self.places, 0), file.unread?))
        })
    }

    /// The worktree that a folder is in, if that is another checkout than the project's.
    pub fn worktree_around(&self, folder: &Path) -> Option<&Path> {
        let checkouts = if folder == self.places.project { &[] } else { self.checkouts() };
        innermost(checkouts, folder).filter(|&top| Some(top) != innermost(checkouts, &self.places.project))
    }

    /// Every written rule, in force or not.
    pub fn all_rules(&self) -> impl Iterator<Item = &Rule> {
        self.files.iter().flat_map(|file| &file.rules)
    }

    /// The rules that the host uses.
    pub fn in_force(&self) -> Rules<'_> {
        Rules::new(self, Selection::InForce)
    }

    /// Those, and the deny and ask rules that the host loses with a dropped or unread file, or a duplicate key.
    pub fn as_meant(&self) -> Rules<'_> {
        Rules::new(self, Selection::AsMeant)
    }

    /// Why the host does not use a rule. For a project's allow rule this looks up the trust.
    pub fn dormancy(&self, rule: &Rule) -> Option<Dormancy> {
        if rule.dormant.is_some() {
            rule.dormant
        } else if self.shuts_out(rule.source.scope) && !(rule.line == 0 && rule.verdict.restricts()) {
            // `--disallowedTools`, whose rules are in no text, may still restrict.
            Some(Dormancy::ManagedOnly)
        } else {
            (rule.verdict == Verdict::Allow && !self.may_grant(rule.source.scope))
                .then_some(Dormancy::Untrusted)
        }
    }

    /// Whether `allowManagedPermissionRulesOnly` sets the scope's rules aside.
    pub fn shuts_out(&self, scope: Scope) -> bool {
        self.managed_rules_only && scope != Scope::Managed
    }

    /// Whether trust lets the scope allow anything. The first call may read `~/.claude.json`.
    pub fn may_grant(&self, scope: Scope) -> bool {
        let local_needs_trust = || {
            let local = self.files.iter().filter(|file| file.scope() == Scope::Local);
            local.filter_map(SettingsFile::path).any(trust::came_with_repository)
        };
        match scope {
            Scope::Project => self.is_trusted(),
            Scope::Local => self.is_trusted() || !self.local_needs_trust.get_or_init(local_needs_trust),
            Scope::Managed | Scope::Flag | Scope::User => true,
        }
    }

    pub fn is_trusted(&self) -> bool {
        match self.trust {
            Trust::AsRecorded => *self.trusted.get_or_init(|| trust::is_recorded_as_trusted(&self.places)),
            stated => stated == Trust::Trusted,
        }
    }

    /// The files that the host reads, the one whose values win first.
    pub fn accepted_files(&self) -> impl Iterator<Item = &SettingsFile> {
        self.files.iter().filter(|file| !file.is_dropped())
    }

    /// The winning value of a key, with the file that sets it.
    pub fn setting<T>(&self, get: impl Fn(&Keys) -> Option<T>) -> Option<(T, &SettingsFile)> {
        self.accepted_files().find_map(|file| Some((get(&file.keys)?, file)))
    }

    /// `additionalDirectories` in force, as absolute paths. The project itself is not among them.
    pub fn additional_directories(&self) -> &[PathBuf] {
        self.directories.get_or_init(|| {
            let granting = self.accepted_files().filter(|file| !file.keys.additional_directories.is_empty());
            let written = granting
                .filter(|file| self.may_grant(file.scope()))
                .flat_map(|file| &file.keys.additional_directories);
            // The host takes `//x` for a network path, and passes over it.
            let local = written.filter(|folder| !folder.starts_with("//"));
            local.map(|folder| normalize(&expand(&self.places.home, &self.places.project, folder))).collect()
        })
    }

    /// The mode in which sessions start, if a file says. A project can't ask for auto mode.
    pub fn default_mode(&self) -> Option<Mode> {
        let (mode, file) = self.setting(|keys| keys.default_mode)?;
        (mode != Mode::Auto || !matches!(file.scope(), Scope::Project | Scope::Local)).then_some(mode)
    }

    /// Whether a file forbids the mode; the host then starts in the default one.
    pub fn disables(&self, mode: Mode) -> bool {
        self.accepted_files().any(|file| match mode {
            Mode::BypassPermissions => file.keys.disables_bypass_mode,
            Mode::Auto => file.keys.disables_auto_mode,
            _ => false,
        })
    }

    /// Whether `blockReadsOutsideWorkingDirectories` is on. It beats allow rules, in every mode.
    pub fn blocks_reads_outside(&self) -> bool {
        self.accepted_files().any(|file| file.keys.blocks_reads_outside)
    }

    /// Every written hook with its file, whether the host runs it or not.
    pub fn hooks(&self) -> impl Iterator<Item = (&SettingsFile, &Hook)> {
        self.files.iter().flat_map(|file| file.keys.hooks.iter().map(move |hook| (file, hook)))
    }
}

impl RuleBook for Policy {
    fn list(&self, number: usize) -> Option<&[Rule]> {
        Some(&self.files.iter().chain(&self.unread_files).nth(number)?.rules)
    }

    fn index(&self) -> &Index {
        &self.index
    }

    fn anchors(&self) -> &dyn Anchors {
        &self.places
    }

    fn counts(&self, rule: &Rule, selection: Selection) -> bool {
        match self.dormancy(rule) {
            None => true,
            Some(Dormancy::Malformed | Dormancy::Untrusted | Dormancy::ManagedOnly) => false,
            Some(_) => {
                selection == Selection::AsMeant
                    && rule.verdict.restricts()
                    && !self.shuts_out(rule.source.scope)
            }
        }
    }

    fn regex_list(&self, verdict: Verdict) -> Vec<&RegexRule> {
        self.regex_rules(verdict).collect()
    }

    fn may_grant(&self, scope: Scope) -> bool {
        Policy::may_grant(self, scope)
    }

    fn checkouts(&self) -> &[PathBuf] {
        self.checkouts.get_or_init(|| self.places.checkouts())
    }

    fn linked_paths(&self) -> &[(PathBuf, PathBuf)] {
        self.linked_paths.get_or_init(|| {
            let unread = self.unread_files.iter().flat_map(|file| &file.rules);
            let restricting = self.all_rules().chain(unread).filter(|rule| rule.verdict.restricts());
            let named: BTreeSet<PathBuf> =
                restricting.filter_map(|rule| rule.anchored_start(&self.places)).collect();
            let both = named.into_iter().map(|named| (crate::platform::real_start(&named), named));
            both.filter(|(real, named)| real != named).collect()
        })
    }
}
