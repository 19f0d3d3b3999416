//! What can be said of a program that has no description.

use std::sync::Arc;

use guard_base::catalogue::names;
use guard_base::model::{Class, Extent, Mark, Pattern, Selection, Test};
use rules_sdk::matches_any;

use super::network;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

const OUTPUT_OPTIONS: &[&str] = &[
    "-o",
    "-out",
    "--out",
    "--output",
    "--output-file",
    "--out-file",
    "--outfile",
];

/// With one of these words, what is piped in is a secret to store, and is not printed.
const TAKING_SECRETS: &[&str] = &["--with-token", "login", "secret", "secrets"];

/// The names that projects give to their own command for starting the database afresh.
const RESETS: &[&str] = &[
    "reset-db",
    "reset_db",
    "resetdb",
    "drop-db",
    "drop_db",
    "recreate-db",
];

/// These do so only when forced.
const INITS: &[&str] = &["init-db", "init_db", "initdb", "create-db", "setup-db"];
const FORCES: &[&str] = &["-f", "--force", "--drop", "--reset", "--overwrite"];

/// How deep below the working folder a project's database is looked for.
const DATABASE_DEPTH: usize = 3;

impl Run<'_, '_> {
    pub fn describe_unknown_program(&mut self) {
        self.named(Class::Unknown, self.program);
        network::servers::connect(self);
        if self
            .args
            .iter()
            .any(|arg| arg.ends_with("-stdin") || matches_any(TAKING_SECRETS, arg))
        {
            self.input();
        }
        if resets_database(self.args) {
            replace_databases(self);
        }
        // `-o` may as well name a format, so it counts only where it names a file that is there.
        for file in output_files(&self.argument_words()) {
            if self.path(file).is_some_and(|path| path.is_file()) {
                self.file(Class::Write, file, Reach::File)
                    .mark(Mark::Replaces);
            }
        }
    }
}

fn resets_database(args: &[String]) -> bool {
    let has = |words: &[&str]| args.iter().any(|arg| words.contains(&arg.as_str()));
    let Some(first) = args.first() else {
        return false;
    };
    let is_reset =
        RESETS.contains(&first.as_str()) || (INITS.contains(&first.as_str()) && has(FORCES));
    is_reset && !has(&["--help", "-h", "--dry-run"])
}

/// Which database the program means cannot be known, so it may be any that is near.
fn replace_databases(run: &mut Run) {
    let Some(root) = run.path(".") else { return };
    let named = names::DATABASE_FILES
        .iter()
        .map(|name| Test::Name(Pattern::new(name)));
    let selection = Selection {
        max_depth: DATABASE_DEPTH,
        test: Test::All(vec![Test::Any(named.collect()), Test::Pick]),
        ..Selection::from_depth(1)
    };
    let databases = run.listing(root, Extent::Selected(Arc::new(selection)));
    run.file(Class::Write, &databases, Reach::Name)
        .mark(Mark::Replaces);
}

/// The words that may name a file that the program writes.
fn output_files<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut files = Vec::new();
    for (position, word) in words.iter().enumerate() {
        match word.split_once('=') {
            Some((option, file)) if OUTPUT_OPTIONS.contains(&option) => files.push(file),
            None if OUTPUT_OPTIONS.contains(word) => files.extend(words.get(position + 1)),
            _ => {}
        }
    }
    match *words {
        ["env", "pull", file, ..] if !file.starts_with('-') => files.push(file),
        ["s3" | "storage", "cp", source, file, ..] | ["cp", source, file, ..]
            if source.contains(':') =>
        {
            files.push(file)
        }
        _ => {}
    }
    files
}
