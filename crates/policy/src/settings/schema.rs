//! The values for which the host drops a file.

use jsonc_parser::ast::Value;

use super::shape::Shape::{self, *};
use super::shape::{Fields, Misfit};

const HANDLER: Shape = Record(&[("type", Required(&Text)), ("timeout", Number)]);
const GROUPS: Shape = List(&Record(&[("matcher", Text), ("hooks", Required(&List(&HANDLER)))]));

const SETTINGS: Fields = &[
    (
        "permissions",
        Record(&[
            ("allow", List(&Anything)),
            ("ask", List(&Anything)),
            ("deny", List(&Anything)),
            ("additionalDirectories", List(&Text)),
            (
                "defaultMode",
                OneOf(&["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"]),
            ),
            ("disableBypassPermissionsMode", OneOf(&["disable"])),
        ]),
    ),
    ("hooks", Record(&[("PreToolUse", GROUPS)])),
    ("disableAllHooks", Flag),
    ("env", Map(&Anything)),
    ("model", Text),
    ("statusLine", Record(&[])),
];

/// Each top-level key whose value the host refuses.
pub(super) fn misfits(root: &Value) -> Vec<(&'static str, Misfit)> {
    SETTINGS.iter().filter_map(|(key, shape)| Some((*key, shape.check_field(root, key).err()?))).collect()
}
