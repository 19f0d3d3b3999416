//! Filters that print what comes before each `=`, as `cut -d= -f1` does.
//!
//! They hide the values of `NAME=value` lines, and print any other line whole: all of a private key, for one.

use std::collections::BTreeSet;
use std::path::Path;

use guard_base::model::{Class, Mark, Target};
use guard_base::system::store;

use crate::analysis::run::Run;
use crate::analysis::unknown::{self, Source};
use crate::facts::secrets;

/// A larger file of settings is not searched for a key, and is taken to hold one.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// The secrets in the text that such a filter would print all the same.
pub fn still_shown(run: &mut Run, text: &str) -> String {
    let mut shown = String::new();
    let mut seen = BTreeSet::new();
    let mut pending: Vec<char> = unknown::parts(text).collect();
    while let Some(part) = pending.pop() {
        if !seen.insert(part) {
            continue;
        }
        let Some(unknown) = run.walker.unknowns.get(part) else {
            continue;
        };
        pending.extend(unknown::parts(&unknown.made_from));
        if unknown
            .source
            .is_some_and(|source| has_bare_secrets(run, source))
        {
            shown.push(part);
        }
    }
    run.walker.spend(0, seen.len());
    shown
}

/// Whether the source is a file with secrets that follow no `=`.
fn has_bare_secrets(run: &Run, source: Source) -> bool {
    let command = run.walker.analysis.commands.get(source.command);
    let Some(effect) = command.and_then(|command| command.effects.get(source.effect?)) else {
        return false;
    };
    if effect.class != Class::Read || !effect.marks.has(Mark::Secret) {
        return false;
    }
    match &effect.target {
        Target::File(file) => !secrets::is_settings_file(&file.path) || holds_key_rows(&file.path),
        Target::RemoteFile { path, .. } => !secrets::is_settings_file(Path::new(path)),
        _ => false,
    }
}

fn holds_key_rows(path: &Path) -> bool {
    // What guard cannot open, the filter cannot either, or an earlier command has yet to make it.
    let Ok(file) = store::open_regular(path) else {
        return false;
    };
    match store::read_at_most(file, MAX_SETTINGS_BYTES) {
        Ok(bytes) => String::from_utf8_lossy(&bytes)
            .lines()
            .any(|row| secrets::is_key_row(row.trim())),
        Err(_) => true,
    }
}
