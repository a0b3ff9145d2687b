//! Path rules that are well-formed, and yet do nothing where they stand.

use std::path::Path;

use crate::{Anchor, Defect, DefectKind, Pattern, Places, Rule, SettingsFile};

impl SettingsFile {
    /// What [`crate::defect`] can't see from the text of `rule`, one of this file's, alone.
    pub fn defect_in_place(&self, rule: &Rule, places: &Places) -> Option<Defect> {
        let (path, content) = (rule.pattern.path()?, rule.pattern.content.as_ref()?);
        let never =
            |why: &str, fixes| Some(Defect { kind: DefectKind::NeverMatches, why: why.to_owned(), fixes });
        if path.negated {
            let before = self.rules.iter().take_while(|&earlier| earlier.id != rule.id);
            let mut alike =
                before.filter(|it| it.verdict == rule.verdict && it.pattern.tool == rule.pattern.tool);
            let can_take_back =
                |it: &Rule| it.pattern.path().is_some_and(|it| !it.negated && it.anchor == Anchor::Current);
            return never(
                "`!` takes back only a relative pattern before it in the same list, and there is none",
                Vec::new(),
            )
            .filter(|_| !alike.any(can_take_back));
        }
        let root = rule.source.root(places);
        let is_under = |folder: &Path| folder.parent().is_some() && Path::new(content).starts_with(folder);
        let top = Path::new(content).iter().nth(1)?;
        // `/app/**` in a project at `/app` is a slip only if the project has no `app` of its own.
        let meant_absolute =
            (is_under(&places.home) || is_under(&places.project)) && !root.join(top).exists();
        never(
            "one slash starts a path at the settings' own folder, not at the root",
            vec![Pattern::spell(&rule.pattern.tool, &format!("/{content}"))],
        )
        .filter(|_| path.anchor == Anchor::Source && meant_absolute)
    }
}
