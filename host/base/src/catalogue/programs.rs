//! Looking programs up.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};

use rules_sdk::Syntax;

use super::table::Table;
use super::{Program, Style};

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// The built-in entry that has this name or alias, with its main name.
pub fn program(name: &str) -> Option<(&'static str, &'static Program)> {
    PROGRAMS.find(name).or_else(|| {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        PROGRAMS.find(stem).filter(|(_, entry)| entry.versioned)
    })
}

/// Every built-in entry, with its main name.
pub fn programs() -> impl Iterator<Item = (&'static str, &'static Program)> {
    PROGRAMS.all()
}

impl Program {
    /// How the program reads its arguments.
    pub fn syntax(&self) -> Syntax {
        let options = intern(self.options.join(" "));
        let syntax = match self.syntax {
            Style::Gnu => Syntax::gnu(options),
            Style::Exact => Syntax::exact(options),
            Style::SingleDash => Syntax::single_dash(options),
        };
        if self.options_first {
            syntax.options_first()
        } else {
            syntax
        }
    }
}

/// A [`Syntax`] takes text that lives for good, so each different list of options is kept once.
fn intern(options: String) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = kept.get(options.as_str()) {
        return known;
    }
    let options = options.leak();
    kept.insert(options);
    options
}
