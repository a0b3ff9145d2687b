//! The values for which the host drops a file, as measured key by key. It tolerates any other.

use jsonc_parser::ast::Value;

use super::shape::Shape::{self, *};
use super::shape::{Fields, Misfit};
use crate::json;

#[rustfmt::skip]
const FLAG_KEYS: &[&str] = &[
    "agentPushNotifEnabled", "allowAllClaudeAiMcps", "allowManagedHooksOnly", "allowManagedMcpServersOnly",
    "allowManagedPermissionRulesOnly", "alwaysThinkingEnabled", "autoCompactEnabled", "autoDreamEnabled",
    "autoMemoryEnabled", "autoScrollEnabled", "awaySummaryEnabled", "axScreenReader", "channelsEnabled",
    "disableAgentView", "disableAllHooks", "disableArtifact", "disableBundledSkills",
    "disableClaudeAiConnectors", "disableCommandPluginSources", "disableRemoteControl",
    "disableSideloadFlags", "disableSkillShellExecution", "disableWorkflows", "emojiCompletionEnabled",
    "enableAllProjectMcpServers", "enableArtifact", "enableWorkflows", "enforceAvailableModels", "fastMode",
    "fastModePerSessionOptIn", "fileCheckpointingEnabled", "forceRemoteSettingsRefresh",
    "includeCoAuthoredBy", "includeGitInstructions", "inputNeededNotifEnabled", "isolatePeerMachines",
    "prefersReducedMotion", "promptSuggestionEnabled", "remoteControlAtStartup", "respectGitignore",
    "respondToBashCommands", "showClearContextOnPlanAccept", "showMessageTimestamps",
    "showThinkingSummaries", "showTurnDuration", "skipAutoPermissionPrompt",
    "skipDangerousModePermissionPrompt", "skipWebFetchPreflight", "spinnerTipsEnabled",
    "switchModelsOnFlag", "syncClaudeAiSkills", "syntaxHighlightingDisabled", "terminalProgressBarEnabled",
    "terminalTitleFromRename", "todoFeatureEnabled", "useAutoModeDuringPlan", "verbose", "voiceEnabled",
    "wheelScrollAccelerationEnabled", "workflowKeywordTriggerEnabled", "wslInheritsWindowsSettings",
];

#[rustfmt::skip]
const TEXT_KEYS: &[&str] = &[
    "$schema", "advisorModel", "agent", "apiKeyHelper", "autoMemoryDirectory", "awsAuthRefresh",
    "awsCredentialExport", "claudeMd", "gcpAuthRefresh", "language", "minimumVersion", "model",
    "otelHeadersHelper", "outputStyle", "plansDirectory", "pluginTrustMessage", "prUrlTemplate",
    "processWrapper", "requiredMaximumVersion", "requiredMinimumVersion", "timeFormat",
];

#[rustfmt::skip]
const TEXT_LIST_KEYS: &[&str] = &[
    "allowedHttpHookUrls", "availableModels", "claudeMdExcludes", "companyAnnouncements", "fallbackModel",
    "httpHookAllowedEnvVars", "pluginSuggestionMarketplaces",
];

const TEXTS: Shape = List(&Text);
const DISABLE: Shape = OneOf(&["disable"]);
const MARKETPLACES: Shape = List(&Record(&[("source", Required(&Text))]));
const PROTECTION: Shape = Required(&OneOf(&["deny", "mask"]));
const COMMAND_TYPE: Shape = Required(&OneOf(&["command"]));

#[rustfmt::skip]
const OTHER_KEYS: Fields = &[
    ("allowedChannelPlugins", List(&Record(&[("marketplace", Required(&Text)), ("plugin", Required(&Text))]))),
    ("attribution", Either(&Record(&[("commit", Text), ("pr", Text), ("sessionUrl", Flag)]), &Flag)),
    ("autoMode", Record(&[
        ("allow", TEXTS), ("soft_deny", TEXTS), ("hard_deny", TEXTS), ("environment", TEXTS),
        ("classifyAllShell", Flag),
    ])),
    ("autoUpdatesChannel", OneOf(&["latest", "stable", "rc"])),
    ("blockedMarketplaces", MARKETPLACES),
    ("cleanupPeriodDays", Count),
    ("defaultShell", OneOf(&["bash", "powershell"])),
    ("defaultView", OneOf(&["chat", "transcript"])),
    ("disableAutoMode", DISABLE),
    ("disableDeepLinkRegistration", DISABLE),
    ("disabledMcpjsonServers", Either(&TEXTS, &Text)),
    ("enabledMcpjsonServers", Either(&TEXTS, &Text)),
    ("enabledPlugins", Map(&Either(&Flag, &TEXTS))),
    ("env", Map(&Anything)),
    ("feedbackDrafts", OneOf(&["notify", "quiet", "off"])),
    ("feedbackSurveyRate", Within(0.0..=1.0, "from 0 to 1")),
    ("fileSuggestion", Record(&[("type", COMMAND_TYPE), ("command", Required(&Text))])),
    ("forceLoginOrgUUID", Either(&TEXTS, &Text)),
    ("modelOverrides", Map(&Text)),
    ("parentSettingsBehavior", OneOf(&["first-wins", "merge"])),
    ("permissions", PERMISSIONS),
    ("pluginConfigs", Map(&Record(&[("options", Map(&Anything))]))),
    ("remote", Record(&[("defaultEnvironmentId", Text)])),
    ("sandbox", SANDBOX),
    ("skillListingBudgetFraction", Within(f64::MIN_POSITIVE..=1.0, "above 0, up to 1")),
    ("skillListingMaxDescChars", Count),
    ("skillOverrides", Map(&OneOf(&["on", "name-only", "user-invocable-only", "off"]))),
    ("spinnerVerbs", Record(&[("mode", Required(&OneOf(&["append", "replace"]))), ("verbs", Required(&TEXTS))])),
    ("sshConfigs", List(&Record(&[("id", Required(&Text)), ("name", Required(&Text)), ("sshHost", Required(&Text))]))),
    ("statusLine", Record(&[
        ("type", COMMAND_TYPE), ("command", Required(&Text)), ("padding", Number), ("hideVimModeIndicator", Flag),
    ])),
    ("strictKnownMarketplaces", MARKETPLACES),
    ("tui", OneOf(&["default", "fullscreen"])),
    ("voice", Record(&[("enabled", Flag), ("autoSubmit", Flag), ("mode", OneOf(&["hold", "tap"]))])),
    ("workflowSizeGuideline", OneOf(&["unrestricted", "small", "medium", "large"])),
    ("worktree", Record(&[
        ("baseRef", OneOf(&["fresh", "head"])), ("symlinkDirectories", TEXTS), ("sparsePaths", TEXTS),
    ])),
];

#[rustfmt::skip]
const PERMISSIONS: Shape = Record(&[
    ("allow", List(&Anything)), ("ask", List(&Anything)), ("deny", List(&Anything)),
    ("additionalDirectories", TEXTS),
    ("blockReadsOutsideWorkingDirectories", Flag),
    ("defaultMode", OneOf(&["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"])),
    ("disableAutoMode", DISABLE), ("disableBypassPermissionsMode", DISABLE),
]);

#[rustfmt::skip]
const SANDBOX: Shape = Record(&[
    ("enabled", Flag), ("failIfUnavailable", Flag), ("autoAllowBashIfSandboxed", Flag),
    ("allowUnsandboxedCommands", Flag), ("enableWeakerNestedSandbox", Flag),
    ("enableWeakerNetworkIsolation", Flag), ("allowAppleEvents", Flag),
    ("excludedCommands", TEXTS), ("ignoreViolations", Map(&TEXTS)),
    ("ripgrep", Record(&[("command", Required(&Text)), ("args", TEXTS)])),
    ("filesystem", Record(&[
        ("allowWrite", TEXTS), ("denyWrite", TEXTS), ("allowRead", TEXTS), ("denyRead", TEXTS),
        ("allowManagedReadPathsOnly", Flag), ("disabled", Flag),
    ])),
    ("network", Record(&[
        ("allowedDomains", TEXTS), ("deniedDomains", TEXTS), ("allowUnixSockets", TEXTS),
        ("allowMachLookup", TEXTS), ("allowAllUnixSockets", Flag), ("allowLocalBinding", Flag),
        ("strictAllowlist", Flag), ("allowManagedDomainsOnly", Flag),
        ("httpProxyPort", Number), ("socksProxyPort", Number), ("tlsTerminate", Record(&[])),
    ])),
    ("credentials", Record(&[
        ("files", List(&Record(&[("path", Required(&Text)), ("mode", PROTECTION)]))),
        ("envVars", List(&Record(&[("name", Required(&Text)), ("mode", PROTECTION)]))),
        ("allowPlaintextInject", Flag), ("awsPairs", List(&Record(&[]))), ("sigv4", Record(&[])),
    ])),
]);

/// The first value outside `hooks` that the host refuses.
pub(super) fn misfit(root: &Value) -> Option<Misfit> {
    json::entries(root).find_map(|(key, _)| {
        let plain = [(FLAG_KEYS, &Flag), (TEXT_KEYS, &Text), (TEXT_LIST_KEYS, &TEXTS)];
        let shape = plain.into_iter().find(|(keys, _)| keys.contains(&key)).map(|(_, shape)| shape);
        let shape =
            shape.or_else(|| OTHER_KEYS.iter().find(|(name, _)| *name == key).map(|(_, shape)| shape))?;
        shape.check_field(root, key).err()
    })
}
