//! The audit log: one JSON line for each decision.

pub mod call_text;
mod reader;
mod record;
mod writer;

pub use reader::{Follower, latest, latest_since, read_all, read_since};
pub use record::{Lifted, Record};
pub use writer::{Log, examine};
