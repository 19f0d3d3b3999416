//! What can be said of a program that has no description.

use guard_base::model::{Class, Mark};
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
        // `-o` may as well name a format, so it counts only where it names a file that is there.
        for file in output_files(&self.argument_words()) {
            if self.path(file).is_some_and(|path| path.is_file()) {
                self.file(Class::Write, file, Reach::File)
                    .mark(Mark::Replaces);
            }
        }
    }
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
