//! The names of files that hold secrets, and of their harmless templates.

use crate::stars_match;

const PUBLIC_MARKERS: [&str; 3] = ["public key-----", "public key block-----", "certificate-----"];

#[derive(Debug, PartialEq, Eq)]
pub struct SecretFile {
    /// A file name with stars. As a path rule it matches at any depth.
    pub pattern: &'static str,
    pub holds: &'static str,
    /// Files of this name are often harmless. One is secret only if its text has one of these, in any case.
    pub markers: &'static [&'static str],
}

const fn always(pattern: &'static str, holds: &'static str) -> SecretFile {
    SecretFile { pattern, holds, markers: &[] }
}

/// Secret files as they occur in projects.
pub const SECRET_FILES: &[SecretFile] = &[
    always(".env", "environment secrets"),
    always(".env.*", "environment secrets"),
    always("*.env", "environment secrets"),
    always(".dev.vars", "environment secrets"),
    SecretFile {
        pattern: ".envrc",
        holds: "environment secrets",
        markers: &["secret", "token", "passw", "_key"],
    },
    SecretFile { pattern: "*.pem", holds: "a private key", markers: &["private key"] },
    always("*.key", "a private key"),
    always("*.p12", "a private key"),
    always("*.pfx", "a private key"),
    always("*.p8", "a private key"),
    always("*.ppk", "a private key"),
    always("*.jks", "signing keys"),
    always("*.keystore", "signing keys"),
    always("id_rsa", "an SSH key"),
    always("id_dsa", "an SSH key"),
    always("id_ecdsa", "an SSH key"),
    always("id_ed25519", "an SSH key"),
    always("*.kdbx", "a password database"),
    always(".netrc", "passwords"),
    always(".pgpass", "database passwords"),
    always(".htpasswd", "password hashes"),
    always(".git-credentials", "git passwords"),
    always(".vault-token", "a Vault token"),
    always(".vault_pass", "an Ansible vault password"),
    SecretFile { pattern: ".npmrc", holds: "a registry token", markers: &["_auth", "_password"] },
    SecretFile { pattern: ".pypirc", holds: "a registry token", markers: &["password"] },
    always("credentials.json", "credentials"),
    SecretFile {
        pattern: "client_secret*",
        holds: "an OAuth client secret",
        markers: &["\"client_secret\""],
    },
    SecretFile { pattern: "service-account*", holds: "a service account key", markers: &["private key"] },
    always("secrets.json", "secrets"),
    always("secrets.yaml", "secrets"),
    always("secrets.yml", "secrets"),
    always("secrets.toml", "secrets"),
    always("kubeconfig", "cluster credentials"),
    always("*.tfstate", "Terraform state, secrets included"),
    always("*.tfstate.backup", "Terraform state, secrets included"),
    SecretFile {
        pattern: "*.tfvars",
        holds: "Terraform secrets",
        markers: &["secret", "token", "passw", "_key"],
    },
];

/// The patterns among those that are worth a deny rule before a project has such a file.
pub const USUAL_ENVIRONMENT_FILES: [&str; 2] = [".env", ".env.*"];
pub const USUAL_KEY_FILES: [&str; 2] = ["*.pem", "*.key"];
pub const USUAL_TEMPLATES: [&str; 3] = [".env.example", ".env.sample", ".env.template"];

/// Path patterns, as written in a rule, for the credentials in a home folder.
pub const HOME_SECRETS: &[&str] = &[
    "~/.ssh/**",
    "~/.aws/**",
    "~/.gnupg/**",
    "~/.azure/**",
    "~/.config/gcloud/**",
    "~/.config/gh/hosts.yml",
    "~/.kube/config",
    "~/.docker/config.json",
    "~/.git-credentials",
    "~/.netrc",
    "~/.npmrc",
    "~/.pypirc",
    "~/.cargo/credentials.toml",
    "~/.claude/.credentials.json",
];

/// The words that mark a file as the pattern for a secret file: `.env.example`, `sample.env`.
pub const TEMPLATE_ENDINGS: &[&str] =
    &["example", "sample", "template", "dist", "defaults", "tpl", "tmpl", "schema"];

pub fn is_template(file_name: &str) -> bool {
    file_name
        .split(['.', '-', '_'])
        .any(|part| TEMPLATE_ENDINGS.iter().any(|end| part.eq_ignore_ascii_case(end)))
}

/// The kind of secret file that this name suggests. Templates and public keys are none.
pub fn secret_file(file_name: &str) -> Option<&'static SecretFile> {
    let name = file_name.to_ascii_lowercase();
    let kind = SECRET_FILES.iter().find(|kind| stars_match(kind.pattern, &name))?;
    let is_public = kind.pattern == "*.key"
        && name.split(['.', '-', '_']).any(|word| matches!(word, "pub" | "public" | "pubkey" | "publickey"))
        && !name.contains("priv");
    (!is_template(&name) && !is_public).then_some(kind)
}

impl SecretFile {
    /// Whether a file of this kind is secret. `read` is called only where the name does not settle it.
    pub fn is_confirmed_by(&self, read: impl FnOnce() -> Option<String>) -> bool {
        let text = || read().map(|text| text.to_ascii_lowercase());
        if self.pattern == "*.key" {
            // A private key can have any form, while a public one says what it is.
            let is_public = |text: String| {
                !text.contains("private") && PUBLIC_MARKERS.iter().any(|marker| text.contains(marker))
            };
            return !text().is_some_and(is_public);
        }
        self.markers.is_empty()
            || text().is_some_and(|text| self.markers.iter().any(|marker| text.contains(marker)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_secret_files_from_templates_and_code() {
        for name in [".env", ".ENV", ".env.production", "prod.env", "id_ed25519", "server.key", "x.tfstate"] {
            assert!(secret_file(name).is_some(), "{name}");
        }
        for name in [".env.example", ".env.local.sample", "example.env", "id_rsa.pub", "env.ts", "keys.rs"] {
            assert_eq!(secret_file(name), None, "{name}");
        }
    }

    #[test]
    fn a_certificate_is_no_secret() {
        let pem = secret_file("server.pem").unwrap();
        assert!(!pem.is_confirmed_by(|| Some("-----BEGIN CERTIFICATE-----".into())));
        let key = secret_file("repository.key").unwrap();
        assert!(!key.is_confirmed_by(|| Some("-----BEGIN PGP PUBLIC KEY BLOCK-----".into())));
        assert!(key.is_confirmed_by(|| Some("0f3a".into())) && key.is_confirmed_by(|| None));
        assert_eq!(secret_file("jwt-public.key"), None);
        assert!(pem.is_confirmed_by(|| Some("-----BEGIN EC PRIVATE KEY-----".into())));
    }
}
