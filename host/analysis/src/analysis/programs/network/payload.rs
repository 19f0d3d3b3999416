//! Where the text that a request sends has come from.

use std::collections::HashSet;

use guard_base::model::Class;

use crate::analysis::run::Run;
use crate::analysis::unknown::{self, Shape, Source};
use crate::facts::secrets::holds_token;

/// More spelled-out text than this is a document, not a request's parameters.
const INLINE_LIMIT: usize = 16 * 1024;

/// Programs that print a short value, or only reshape what they are given.
const ADDS_NO_DATA: &[&str] = &[
    "date",
    "uuidgen",
    "hostname",
    "whoami",
    "uname",
    "seq",
    "expr",
    "basename",
    "dirname",
    "echo",
    "printf",
    "sleep",
    "jq",
    "jo",
    "base64",
    "tr",
    "cut",
    "sed",
    "awk",
    "head",
    "tail",
    "cat",
    "grep",
    "xargs",
    "openssl",
    "sha256sum",
    "shasum",
    "md5sum",
    "wc",
];

#[derive(Default)]
pub struct Payload {
    /// It holds a file's content or a program's output.
    pub is_local_data: bool,
    /// It holds a file's content.
    pub is_from_file: bool,
    /// Each secret in it: a variable's spelling, or a token itself.
    pub secrets: Vec<String>,
}

impl Payload {
    pub fn of(run: &Run, text: &str) -> Self {
        let mut payload = Self {
            is_local_data: text.len() > INLINE_LIMIT,
            ..Self::default()
        };
        if holds_token(text) {
            let words = text
                .split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.".contains(letter));
            payload
                .secrets
                .extend(words.filter(|word| holds_token(word)).map(str::to_owned));
            payload.is_local_data |= text.contains("PRIVATE KEY-----");
        }
        let mut seen = HashSet::new();
        let mut pending: Vec<char> = unknown::parts(text).collect();
        while let Some(part) = pending.pop() {
            if !seen.insert(part) {
                continue;
            }
            let Some(origin) = run.walker.unknowns.get(part) else {
                continue;
            };
            if matches!(origin.shape, Shape::SecretVariable) {
                payload.secrets.push(origin.spelling.clone());
            }
            payload.is_local_data |= origin
                .source
                .is_some_and(|source| yields_local_data(run, source));
            payload.is_from_file |= matches!(origin.shape, Shape::FileText(_));
            pending.extend(unknown::parts(&origin.made_from));
        }
        payload
    }
}

fn yields_local_data(run: &Run, source: Source) -> bool {
    let Some(command) = run.walker.analysis.commands.get(source.command) else {
        return true;
    };
    match source.effect.and_then(|effect| command.effects.get(effect)) {
        Some(effect) => effect.class != Class::Network,
        None if command.program == "git" => !command
            .args
            .iter()
            .any(|arg| ["rev-parse", "describe"].contains(&&*arg.text)),
        None => {
            let reads_a_file = command
                .effects
                .iter()
                .any(|effect| effect.class == Class::Read);
            reads_a_file || !ADDS_NO_DATA.contains(&command.program.as_str())
        }
    }
}
