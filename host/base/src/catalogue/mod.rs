//! What guard knows about programs, agents and file names. The data is in `host/base/catalogue`.

mod additions;
pub mod agents;
pub mod databases;
pub mod names;
mod program;
mod programs;
mod table;

pub use additions::{Additions, Catalogue};
pub use program::{FileClass, Fills, Program, ProgramEffect, Runs, Shim, Style};
pub use programs::{program, programs};
