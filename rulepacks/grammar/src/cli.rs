use rules_sdk::{Args, Command, matches_any, wildcard_matches};

use crate::is_loopback;
use crate::words::matches_alternatives;

/// Verbs that end a command's path: what follows them is a name, even if it reads like another verb.
const FINAL_VERBS: &[&str] = &[
    "list",
    "list-*",
    "ls",
    "get",
    "get-*",
    "describe",
    "describe-*",
    "show",
    "view",
    "inspect",
    "help",
    "read",
    "tail",
    "cat",
    "find",
    "ssh",
    "scp",
    "exec",
    "create",
    "add",
    "set",
    "update",
    "wait",
    "invoke",
    "cp",
    "download",
];

const DRY_RUNS: &[&str] = &[
    "--dry-run",
    "--dry_run",
    "--dryrun",
    "--dry",
    "--what-if",
    "--validate-only",
    "--preview-only",
    "--pretend",
    "--simulate",
    "--generate-cli-skeleton",
];

/// Verbs that are taken as such even where they could be an unknown option's value.
const SURE_VERBS: &[&str] = &["run", "exec", "install", "add", "get", "view"];

/// Options that say which server the client talks to.
const ENDPOINT_OPTIONS: &str =
    "--endpoint-url|--endpoint|--registry|--repository-url|--index-url|--publish-url|--source";

/// A longer word after one dash, such as `-force`, is one option and no bundle of letters.
const MAX_BUNDLED_LETTERS: usize = 4;

/// Matches subcommand patterns against guard's parse of a client's command line.
pub struct Cli<'a> {
    command: &'a Command<'a>,
    args: Args<'a>,
    /// The client's own operands. What follows `--` is another program's.
    operands: Vec<Operand<'a>>,
}

struct Operand<'a> {
    text: &'a str,
    /// It follows an option that guard does not know, so it may be that option's value.
    may_be_value: bool,
}

impl<'a> Cli<'a> {
    pub fn new(command: &'a Command<'a>) -> Self {
        let args = command.arguments();
        let own = match args.around_separator() {
            Some((before, _)) => before,
            None => args.operands(),
        };
        let operands = own
            .iter()
            .enumerate()
            .map(|(index, &text)| Operand {
                text,
                may_be_value: args.may_be_value(index),
            })
            .collect();
        Self {
            command,
            args,
            operands,
        }
    }

    /// Whether the command line fits one of these patterns, which stand apart by commas.
    ///
    /// A pattern is a path of subcommands, then conditions. Any word may have alternatives apart
    /// by `|`, and `*` as a wildcard.
    ///
    /// | Word | Meaning |
    /// |---|---|
    /// | `volume rm` | the next operands |
    /// | `...` | any number of command groups |
    /// | `$` | no further operand |
    /// | `--force`, `!--force` | the option is given, or is not |
    /// | `--visibility=public` | the option has this value |
    /// | `not` at the start | an exception to the patterns that follow |
    pub fn does(&self, patterns: &str) -> bool {
        for pattern in patterns.split(',') {
            match pattern.trim_ascii_start().strip_prefix("not ") {
                Some(exception) if self.fits(exception) => return false,
                None if self.fits(pattern) => return true,
                _ => {}
            }
        }
        false
    }

    /// The operands that follow a path of subcommands, but for those that may be an option's value.
    pub fn after(&self, path: &str) -> Option<Vec<&'a str>> {
        let path: Vec<_> = path.split_ascii_whitespace().collect();
        let rest = follow(&path, &self.operands)?;
        let certain = rest.iter().filter(|operand| !operand.may_be_value);
        Some(certain.map(|operand| operand.text).collect())
    }

    /// Whether one of these options is on. The last mention decides.
    pub fn has(&self, options: &[&str]) -> bool {
        for (names, value) in self.args.options().rev() {
            for name in names.split('|') {
                if let Some(negated) = name.strip_prefix("--no-")
                    && matches_any(options, &["--", negated].concat())
                {
                    return false;
                }
                if options.iter().any(|option| spells(option, name)) {
                    return !matches!(value, Some("false" | "none"));
                }
            }
        }
        false
    }

    /// The last value of these options, which stand apart by `|`.
    pub fn value(&self, options: &str) -> Option<&'a str> {
        self.args.value(options)
    }

    /// Whether nothing real would happen: the command asks for help, is a dry run, or is aimed at an emulator.
    pub fn is_rehearsal(&self) -> bool {
        self.asks_for_help() || self.has(DRY_RUNS) || self.is_aimed_at_loopback()
    }

    fn is_aimed_at_loopback(&self) -> bool {
        match self.value(ENDPOINT_OPTIONS) {
            Some(endpoint) => is_loopback(endpoint),
            None => self
                .command
                .env("AWS_ENDPOINT_URL")
                .is_some_and(|endpoint| is_loopback(&endpoint)),
        }
    }

    fn asks_for_help(&self) -> bool {
        let is_help = |operand: &Operand| operand.text == "help" && !operand.may_be_value;
        if self.args.has("--help -help") || self.operands.first().is_some_and(is_help) {
            return true;
        }
        let words = self.own_words();
        match words.last().map(String::as_str) {
            // Anywhere else, `-h` may name a host.
            Some("-h") => true,
            Some("--version" | "-version" | "-V" | "version") => words.len() == 1,
            Some("help") => {
                self.command.main_name() == "aws" && self.operands.last().is_some_and(is_help)
            }
            _ => false,
        }
    }

    fn own_words(&self) -> &[String] {
        let words = self.command.args();
        match self.args.around_separator() {
            Some((_, after)) => &words[..words.len() - after.len() - 1],
            None => words,
        }
    }

    fn fits(&self, pattern: &str) -> bool {
        let (conditions, path): (Vec<_>, Vec<_>) = pattern
            .split_ascii_whitespace()
            .partition(|word| word.starts_with(['-', '!']));
        follow(&path, &self.operands).is_some()
            && conditions.iter().all(|condition| self.meets(condition))
    }

    fn meets(&self, condition: &str) -> bool {
        if let Some(opposite) = condition.strip_prefix('!') {
            return !self.meets(opposite);
        }
        match condition.split_once('=') {
            Some((options, values)) => self
                .value(options)
                .is_some_and(|value| matches_alternatives(values, value)),
            None => self.has(&condition.split('|').collect::<Vec<_>>()),
        }
    }
}

/// Whether the word is this option: as it is, with Go's spare dash, or in a short bundle such as `-af`.
fn spells(option: &str, word: &str) -> bool {
    let Some(name) = word.strip_prefix('-') else {
        return false;
    };
    let is_bundle =
        name.len() <= MAX_BUNDLED_LETTERS && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    match option.as_bytes() {
        [b'-', letter] if is_bundle => name.as_bytes().contains(letter),
        [b'-', ..] => wildcard_matches(option, word) || option == name,
        _ => false,
    }
}

/// The operands that are left after a path of subcommands.
fn follow<'o, 'a>(path: &[&str], operands: &'o [Operand<'a>]) -> Option<&'o [Operand<'a>]> {
    match path {
        [] => Some(operands),
        ["$", ..] if operands.iter().all(|operand| operand.may_be_value) => Some(&[]),
        ["$", ..] => None,
        ["...", path @ ..] => follow_past_groups(path, operands),
        [step, path @ ..] => follow_step(step, path, operands),
    }
}

/// Follows the path from any operand up to the first final verb.
fn follow_past_groups<'o, 'a>(
    path: &[&str],
    operands: &'o [Operand<'a>],
) -> Option<&'o [Operand<'a>]> {
    for (index, operand) in operands.iter().enumerate() {
        if (index == 0 || !operand.may_be_value)
            && let Some(rest) = follow(path, &operands[index..])
        {
            return Some(rest);
        }
        if !operand.may_be_value && matches_any(FINAL_VERBS, operand.text) {
            break;
        }
    }
    None
}

/// Takes one step, passing over operands that may be an option's value, and then follows the path.
fn follow_step<'o, 'a>(
    step: &str,
    path: &[&str],
    operands: &'o [Operand<'a>],
) -> Option<&'o [Operand<'a>]> {
    for (index, operand) in operands.iter().enumerate() {
        if matches_alternatives(step, operand.text)
            && let Some(rest) = follow(path, &operands[index + 1..])
        {
            return Some(rest);
        }
        if !operand.may_be_value || SURE_VERBS.contains(&operand.text) {
            break;
        }
    }
    None
}
