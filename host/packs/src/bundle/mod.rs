//! Bundles: one signed config with its packs. This is their format, and how a machine keeps one.

mod document;
mod in_force;
pub mod signing;
mod stored;
mod upkeep;

pub use self::document::{Bundle, Identity, Key, MAX_BYTES, MEDIA_TYPE, Opened};
pub use self::in_force::InForce;
pub(crate) use self::stored::read_pack;
pub use self::stored::{Damaged, NOTES_FILE, Stored, folder};
pub use self::upkeep::{leave, lock};
