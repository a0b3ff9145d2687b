//! The keys besides the rules that bear on permissions.

use jsonc_parser::ast::Value;

use crate::Mode;
use crate::json::{self, Document};
use crate::sandbox;
use crate::text::Lines;

#[derive(Clone, Debug, Default)]
pub struct Keys {
    pub default_mode: Option<Mode>,
    /// As written: relative to the project, or starting with `~`.
    pub additional_directories: Vec<String>,
    /// `blockReadsOutsideWorkingDirectories`
    pub blocks_reads_outside: bool,
    pub disables_bypass_mode: bool,
    pub disables_auto_mode: bool,
    /// `allowManagedPermissionRulesOnly` and `allowManagedHooksOnly`; they count in a managed file alone.
    pub managed_rules_only: Option<bool>,
    pub managed_hooks_only: Option<bool>,
    pub disable_all_hooks: Option<bool>,
    pub sandbox: sandbox::Block,
    pub hooks: Vec<Hook>,
    /// A faulty hook costs the file all its hooks, even if it is a managed one.
    pub hooks_are_refused: bool,
    /// `name@marketplace`, and whether it is on.
    pub enabled_plugins: Vec<(String, bool)>,
    pub env: Vec<(String, String)>,
    pub safeguards: Vec<crate::SafeguardEntry>,
}

/// A hook of type `command`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    pub command: String,
    /// With these, the command is a program started without a shell.
    pub args: Option<Vec<String>>,
    /// With `async` or `asyncRewake`, the call does not wait for the hook.
    pub is_async: bool,
    /// `if`: a rule that a call must match for the hook to run.
    pub condition: Option<String>,
    pub line: usize,
}

impl Hook {
    pub(crate) fn read(event: &str, group: &Value, handler: &Value, line: usize) -> Option<Self> {
        Some(Self {
            command: json::text_of(handler, "command")?.to_owned(),
            args: json::get(handler, "args").map(|_| json::texts_of(handler, "args")),
            is_async: ["async", "asyncRewake"].iter().any(|key| json::flag_of(handler, key) == Some(true)),
            condition: json::text_of(handler, "if").filter(|rule| !rule.is_empty()).map(str::to_owned),
            event: event.to_owned(),
            matcher: json::text_of(group, "matcher").map(str::to_owned),
            line,
        })
    }
}

impl Keys {
    pub(super) fn read(root: &Value, document: &Document, text: &str) -> Self {
        let get = |key| json::get(root, key);
        // A managed file outlives a wrong value, and a restriction is then taken to be on.
        let restriction =
            |block, key| json::get(block, key).map(|_| json::flag_of(block, key) != Some(false));
        let mut keys = Self {
            disables_auto_mode: json::text_of(root, "disableAutoMode") == Some("disable"),
            managed_rules_only: restriction(root, "allowManagedPermissionRulesOnly"),
            managed_hooks_only: restriction(root, "allowManagedHooksOnly"),
            safeguards: crate::safeguards::read(root, document, text),
            disable_all_hooks: json::flag_of(root, "disableAllHooks"),
            ..Self::default()
        };
        if let Some(block) = get("permissions") {
            keys.default_mode = json::get(block, "defaultMode").map(|name| {
                Mode::ALL.into_iter().find(|mode| json::text(name) == Some(mode.as_str())).unwrap_or_default()
            });
            keys.blocks_reads_outside =
                restriction(block, "blockReadsOutsideWorkingDirectories") == Some(true);
            keys.additional_directories = json::texts_of(block, "additionalDirectories");
            keys.disables_bypass_mode =
                json::text_of(block, "disableBypassPermissionsMode") == Some("disable");
            keys.disables_auto_mode |= json::text_of(block, "disableAutoMode") == Some("disable");
        }
        if let Some(block) = get("sandbox") {
            keys.sandbox = sandbox::Block::read(block, document);
        }
        let mut lines = Lines::new(text);
        for (event, groups) in get("hooks").into_iter().flat_map(json::entries) {
            for group in json::elements(groups) {
                for handler in json::get(group, "hooks").into_iter().flat_map(json::elements) {
                    keys.hooks.extend(Hook::read(
                        event,
                        group,
                        handler,
                        lines.at(document.span(handler).start),
                    ));
                }
            }
        }
        for (plugin, value) in get("enabledPlugins").into_iter().flat_map(json::entries) {
            keys.enabled_plugins.push((plugin.to_owned(), value.as_boolean_lit().is_none_or(|on| on.value)));
        }
        for (name, value) in get("env").into_iter().flat_map(json::entries) {
            keys.env.extend(json::text(value).map(|value| (name.to_owned(), value.to_owned())));
        }
        keys
    }
}
