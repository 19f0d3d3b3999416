//! Making packs: a new crate, its build, and the record of a bundled pack's source.

mod build;
mod scaffold;
mod source;

pub use build::build;
pub use scaffold::scaffold;
pub use source::{bundled_crates, source_digest};
