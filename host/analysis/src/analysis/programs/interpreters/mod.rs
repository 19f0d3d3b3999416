//! Interpreters, and the code that a call hands to them.
//!
//! `command_lines` says where the code is, `sources` gets it, `languages` lowers it to one small
//! form, `library` says what its calls mean, and `evaluator` follows it and records its effects.

mod command_lines;
mod evaluator;
mod expr;
mod languages;
mod library;
mod meaning;
mod program;
mod sources;

pub use command_lines::javascript;

use super::Describe;

pub const HANDLERS: &[(&str, Describe)] = &[
    ("python", command_lines::python),
    ("javascript", javascript),
    ("ruby", command_lines::ruby),
    ("perl", command_lines::perl),
    ("php", command_lines::php),
];
