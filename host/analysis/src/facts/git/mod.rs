//! Reading repositories. Only files are read: no filter, hook, monitor or other program that a repository names is run.

mod config;
mod history;
mod ignore;
mod location;
mod measures;
mod pathspec;
mod refs;
mod reftable;
mod repository;

pub use config::Config;
pub use config::is_true;
pub use location::Location;
pub use pathspec::Pathspec;
pub use repository::{Change, Repository, Unreadable};

pub(super) use history::searches_messages;
pub(super) use repository::has_id;

/// What a ref points to.
enum Ref {
    Object(gix::ObjectId),
    Symbolic(String),
}
