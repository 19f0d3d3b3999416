//! Walks shell text as bash or zsh would, down every branch that could be taken.

mod assign;
mod braces;
mod builtins;
mod compound;
mod conditions;
mod directories;
mod edits;
pub mod escapes;
mod fields;
mod functions;
mod glob;
mod heredoc_lines;
mod heredocs;
mod lists;
mod parameters;
mod parse;
mod redirections;
mod repairs;
mod simple;
mod variables;
mod word_parts;
mod words;
mod zsh;

pub(super) use parse::parses;
pub(super) use zsh::is_shell_of as is_zsh_agent;
