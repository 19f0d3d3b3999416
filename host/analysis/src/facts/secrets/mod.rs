//! Recognising secrets. This runs on every call, so it is linear in its input and compiles no pattern.

mod files;
mod keys;
mod names;
mod redact;
pub mod settings;
mod store;
mod tokens;

pub use files::{is_added_secret, is_secret_file, is_secret_file_in, is_secret_folder};
pub use files::{is_env_file, is_private_key_file, is_settings_file};
pub use keys::is_key_row;
pub use names::is_secret_name;
pub use redact::redact;
pub use store::undo_store;
pub use tokens::holds_token;
pub(crate) use tokens::{GITHUB_TOKENS, GITLAB_TOKENS};
