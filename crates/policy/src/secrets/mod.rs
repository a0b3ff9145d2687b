//! Secrets: tokens and passwords in text, and the files that hold them.

mod files;
mod search;
mod text;

pub use files::{HOME_SECRETS, SECRET_FILES, SecretFile, TEMPLATE_ENDINGS, is_template, secret_file};
pub use search::in_project;
pub use text::{Secret, contains, find, mask};
