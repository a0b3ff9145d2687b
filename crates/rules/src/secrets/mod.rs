//! Secrets: tokens and passwords in text, and the names of the files that hold them.

mod files;
mod text;

pub use files::{HOME_SECRETS, SECRET_FILES, SecretFile, TEMPLATE_ENDINGS, is_template, secret_file};
pub use files::{USUAL_ENVIRONMENT_FILES, USUAL_KEY_FILES, USUAL_TEMPLATES};
pub use text::{Secret, contains, find, is_credential_name, mask};
