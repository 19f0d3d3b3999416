//! What can be said of a program that has no description.

use guard_base::model::{Class, Mark};

use super::{lists, network};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

const OUTPUT_OPTIONS: &str = "-o -out --out --output --output-file --out-file --outfile";

/// With one of these words, what is piped in is a secret to store, and is not printed.
const TAKING_SECRETS: &str = "--with-token login secret secrets";

impl Run<'_, '_> {
    pub fn describe_stranger(&mut self) {
        self.named(Class::Unknown, self.program);
        network::servers::connect(self);
        if self
            .args
            .iter()
            .any(|arg| arg.ends_with("-stdin") || lists(TAKING_SECRETS, arg))
        {
            self.input();
        }
        // `-o` may as well name a format, so it counts only where it names a file that is there.
        for file in output_words(self.args) {
            if self.path(file).is_some_and(|path| path.is_file()) {
                self.file(Class::Write, file, Reach::File)
                    .mark(Mark::Replaces);
            }
        }
    }
}

fn output_words(args: &[String]) -> Vec<&str> {
    let words: Vec<_> = args.iter().map(String::as_str).collect();
    let of_option = |(position, word): (usize, &&'_ str)| match word.split_once('=') {
        Some((option, _)) => {
            lists(OUTPUT_OPTIONS, option).then(|| &args[position][option.len() + 1..])
        }
        None => args
            .get(position + 1)
            .filter(|_| lists(OUTPUT_OPTIONS, word))
            .map(String::as_str),
    };
    let downloaded = match words[..] {
        ["env", "pull", file, ..] if !file.starts_with('-') => Some(file),
        ["s3" | "storage", "cp", source, file, ..] | ["cp", source, file, ..]
            if source.contains(':') =>
        {
            Some(file)
        }
        _ => None,
    };
    words
        .iter()
        .enumerate()
        .filter_map(of_option)
        .chain(downloaded)
        .collect()
}
