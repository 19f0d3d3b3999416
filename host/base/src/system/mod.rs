//! The machine that guard runs on: its environment, guard's own folders, and safe ways to store and show things.

pub mod accounts;
pub mod dangling;
mod folders;
pub mod globs;
pub mod job_mark;
mod machine;
pub mod notify;
pub mod paths;
pub mod process;
mod sample;
pub mod search_path;
pub mod store;
pub mod text;
pub mod versioned;

pub use folders::Folders;
pub use machine::Machine;
pub use sample::SampleHome;
