//! Interpreters, and the code that a call hands to them, inline or in a file.
//!
//! `command_lines` says where the code is, `sources` gets it, `languages` lowers it to one small
//! form, `library` says what its calls mean, and `evaluator` follows it and records its effects.

mod command_lines;
mod django_commands;
mod evaluator;
mod expr;
mod languages;
mod library;
mod local_files;
mod meaning;
mod own_programs;
mod program;
mod sources;

pub use command_lines::javascript;
pub use local_files::MAX_SCRIPT_BYTES;
pub use own_programs::follow_own_program;

use super::Describe;
use crate::analysis::run::Run;

pub const HANDLERS: &[(&str, Describe)] = &[
    ("python", command_lines::python),
    ("javascript", javascript),
    ("ruby", command_lines::ruby),
    ("perl", command_lines::perl),
    ("php", command_lines::php),
];

/// Follows Python code as that of a script on disk.
pub fn python_on_disk(run: &mut Run, file: &str, code: &str, arguments: &[&str]) {
    program::Program::new(&languages::PYTHON, arguments).run_on_disk(run, file, code);
}
