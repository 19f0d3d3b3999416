//! Building a bundle, and bringing one into force. Its format and its place on disk are in `packs::bundle`.

mod checks;
mod notes;
mod project;
mod source;
mod standing;
mod succession;
mod sync;

pub use self::checks::Passed;
pub use self::project::Project;
pub use self::source::Source;
pub use self::standing::Standing;
pub use self::succession::has_expired;
pub use self::sync::{Request, leave, sync};
