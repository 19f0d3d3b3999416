//! The audit log: one JSON line for each decision.

pub mod call_text;
mod counts;
mod entry;
mod reader;
mod record;
mod stamp;
mod writer;

pub use counts::{Counts, ShadowCounts};
pub use entry::{Entry, Shadowed};
pub use reader::{
    Follower, entries_since, latest, latest_entries, latest_since, read_all, read_since,
};
pub(crate) use record::identifier;
pub use record::{Lifted, Record};
pub use stamp::Stamp;
pub use writer::{Log, examine};
