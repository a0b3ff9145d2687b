//! The `sandbox` block of one settings file.

use std::ops::Range;

use jsonc_parser::ast::Value;

use crate::Scope;
use crate::json::{self, Document};

/// A key that is true or false. The file that ranks highest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Enabled,
    AutoAllow,
    AllowUnsandboxed,
    FailIfUnavailable,
    WeakerNested,
    WeakerNetwork,
    AppleEvents,
    FilesystemDisabled,
    ManagedReadPathsOnly,
    AllUnixSockets,
    LocalBinding,
    StrictAllowlist,
    ManagedDomainsOnly,
}

/// A key that holds entries. Those of all files are united.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    AllowWrite,
    DenyWrite,
    DenyRead,
    AllowRead,
    HiddenFiles,
    HiddenVariables,
    AllowedDomains,
    DeniedDomains,
    UnixSockets,
    ExcludedCommands,
    EnabledPlatforms,
}

impl Switch {
    #[rustfmt::skip]
    pub const ALL: [Self; 13] = [
        Self::Enabled, Self::AutoAllow, Self::AllowUnsandboxed, Self::FailIfUnavailable, Self::WeakerNested,
        Self::WeakerNetwork, Self::AppleEvents, Self::FilesystemDisabled, Self::ManagedReadPathsOnly,
        Self::AllUnixSockets, Self::LocalBinding, Self::StrictAllowlist, Self::ManagedDomainsOnly,
    ];

    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Enabled => &["sandbox", "enabled"],
            Self::AutoAllow => &["sandbox", "autoAllowBashIfSandboxed"],
            Self::AllowUnsandboxed => &["sandbox", "allowUnsandboxedCommands"],
            Self::FailIfUnavailable => &["sandbox", "failIfUnavailable"],
            Self::WeakerNested => &["sandbox", "enableWeakerNestedSandbox"],
            Self::WeakerNetwork => &["sandbox", "enableWeakerNetworkIsolation"],
            Self::AppleEvents => &["sandbox", "allowAppleEvents"],
            Self::FilesystemDisabled => &["sandbox", "filesystem", "disabled"],
            Self::ManagedReadPathsOnly => &["sandbox", "filesystem", "allowManagedReadPathsOnly"],
            Self::AllUnixSockets => &["sandbox", "network", "allowAllUnixSockets"],
            Self::LocalBinding => &["sandbox", "network", "allowLocalBinding"],
            Self::StrictAllowlist => &["sandbox", "network", "strictAllowlist"],
            Self::ManagedDomainsOnly => &["sandbox", "network", "allowManagedDomainsOnly"],
        }
    }

    /// Whether the host reads the key from a file of this scope.
    pub fn counts_in(self, scope: Scope) -> bool {
        match self {
            Self::ManagedReadPathsOnly | Self::ManagedDomainsOnly => scope == Scope::Managed,
            Self::AppleEvents | Self::FilesystemDisabled | Self::StrictAllowlist => {
                !super::is_in_project(scope)
            }
            _ => true,
        }
    }
}

impl List {
    #[rustfmt::skip]
    pub const ALL: [Self; 11] = [
        Self::AllowWrite, Self::DenyWrite, Self::DenyRead, Self::AllowRead, Self::HiddenFiles,
        Self::HiddenVariables, Self::AllowedDomains, Self::DeniedDomains, Self::UnixSockets,
        Self::ExcludedCommands, Self::EnabledPlatforms,
    ];

    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::AllowWrite => &["sandbox", "filesystem", "allowWrite"],
            Self::DenyWrite => &["sandbox", "filesystem", "denyWrite"],
            Self::DenyRead => &["sandbox", "filesystem", "denyRead"],
            Self::AllowRead => &["sandbox", "filesystem", "allowRead"],
            Self::HiddenFiles => &["sandbox", "credentials", "files"],
            Self::HiddenVariables => &["sandbox", "credentials", "envVars"],
            Self::AllowedDomains => &["sandbox", "network", "allowedDomains"],
            Self::DeniedDomains => &["sandbox", "network", "deniedDomains"],
            Self::UnixSockets => &["sandbox", "network", "allowUnixSockets"],
            Self::ExcludedCommands => &["sandbox", "excludedCommands"],
            Self::EnabledPlatforms => &["sandbox", "enabledPlatforms"],
        }
    }

    /// Whether an entry lets a command do more.
    pub fn grants(self) -> bool {
        use List::*;
        matches!(self, AllowWrite | AllowRead | AllowedDomains | UnixSockets | ExcludedCommands)
    }

    /// Where entries are objects: the key that holds the path or the name.
    fn field(self) -> Option<&'static str> {
        match self {
            Self::HiddenFiles => Some("path"),
            Self::HiddenVariables => Some("name"),
            _ => None,
        }
    }

    /// An entry as it is written in a file.
    pub fn spell(self, text: &str) -> serde_json::Value {
        self.field().map_or_else(|| text.into(), |field| serde_json::json!({field: text, "mode": "deny"}))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub switches: Vec<(Switch, bool)>,
    pub entries: Vec<Entry>,
    /// `bwrapPath` and `socatPath`, each with the name of its program.
    pub programs: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub list: List,
    pub text: String,
    /// A credential with the mode `mask`.
    pub masks: bool,
    pub span: Range<usize>,
}

impl Block {
    pub(crate) fn read(block: &Value, document: &Document) -> Self {
        let at = |keys: &[&str]| keys[1..].iter().try_fold(block, |value, key| json::get(value, key));
        let switch = |switch: Switch| Some((switch, at(switch.keys())?.as_boolean_lit()?.value));
        let entries = |list: List| {
            at(list.keys()).into_iter().flat_map(json::elements).filter_map(move |value| {
                let text = list.field().map_or(json::text(value), |field| json::text_of(value, field))?;
                let masks = json::text_of(value, "mode") == Some("mask");
                Some(Entry { list, text: text.to_owned(), masks, span: document.span(value) })
            })
        };
        let program = |(name, key)| Some((name, json::text_of(block, key)?.to_owned()));
        Self {
            switches: Switch::ALL.into_iter().filter_map(switch).collect(),
            entries: List::ALL.into_iter().flat_map(entries).collect(),
            programs: [("bwrap", "bwrapPath"), ("socat", "socatPath")]
                .into_iter()
                .filter_map(program)
                .collect(),
        }
    }

    pub fn switch(&self, wanted: Switch) -> Option<bool> {
        self.switches.iter().find(|(switch, _)| *switch == wanted).map(|&(_, is_on)| is_on)
    }
}
