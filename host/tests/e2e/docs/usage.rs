//! Every `guard` command that a page or the help mentions is one that the real parser accepts.

use clap::error::{ContextKind, ErrorKind};
use regex::Regex;

use super::assert_no_page_has;
use crate::support::World;
use crate::undo::trial::shown;

const SHELL_BLOCKS: [&str; 3] = ["sh", "console", "dockerfile"];
const BEFORE_A_COMMAND: [&str; 3] = ["$", "sudo", "RUN"];
const BETWEEN_COMMANDS: [&str; 4] = ["&&", "||", "|", ";"];

#[test]
fn every_command_that_is_mentioned_parses() {
    let inline_code = Regex::new(r"(?s)``(.+?)``|`([^`]+)`").unwrap();
    assert_no_page_has(|page| {
        let mut faults = Vec::new();
        for block in &page.blocks {
            if !SHELL_BLOCKS.contains(&block.kind.as_str()) {
                continue;
            }
            for line in block.text.replace("\\\n", "").lines() {
                if block.kind != "console" || line.starts_with("$ ") {
                    faults.extend(refusals(line).iter().map(|error| fault(line, error)));
                }
            }
        }
        for found in inline_code.captures_iter(&page.prose) {
            let (_, [code]) = found.extract();
            let mut errors = refusals(&code.replace("\\|", "|"));
            // A sentence may name a command or an option without its arguments.
            errors.retain(|error| !is_incomplete(error));
            faults.extend(errors.iter().map(|error| fault(code, error)));
        }
        faults
    });
}

#[test]
fn a_wrong_option_is_noticed_wherever_the_command_stands() {
    for line in [
        "guard undo --yess",
        "$ echo {} | guard hook jsno",
        "RUN make && sudo A=1 /usr/bin/guard init --sytem  # for all",
        "guard run [JOB.toml] [--evry 1h]",
    ] {
        assert_eq!(refusals(line).len(), 1, "{line}");
    }
}

#[test]
fn every_help_fits_80_columns_and_explains_every_argument() {
    assert_help_is_sound(&World::new(), &guard::cli::parser(), &[]);
}

fn assert_help_is_sound(world: &World, command: &clap::Command, path: &[&str]) {
    for argument in command.get_arguments() {
        let is_explained = argument.get_help().is_some() || argument.is_hide_set();
        assert!(is_explained, "{path:?} {}", argument.get_id());
    }
    let help = shown(&world.guard(path).arg("--help").output().unwrap());
    for line in help.lines() {
        assert!(line.chars().count() <= 80, "{path:?}: {line}");
    }
    let (_, examples) = help.split_once("Examples:\n").unwrap_or_default();
    for example in examples.lines() {
        assert!(refusals(example).is_empty(), "{example}");
    }
    for below in command.get_subcommands() {
        assert_help_is_sound(world, below, &[path, &[below.get_name()]].concat());
    }
}

fn fault(line: &str, error: &clap::Error) -> String {
    format!("{line}\n{error}")
}

/// What the parser has against the `guard` commands in a line of shell.
fn refusals(line: &str) -> Vec<clap::Error> {
    let mut errors = Vec::new();
    let words =
        shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect());
    for command in words.split(|word| BETWEEN_COMMANDS.contains(&word.as_str())) {
        let argv: Vec<&str> = command
            .iter()
            .skip_while(|word| BEFORE_A_COMMAND.contains(&word.as_str()) || word.contains('='))
            .take_while(|word| !word.starts_with(['<', '>']) && !word.starts_with("2>"))
            .map(|word| without_notation(word))
            .filter(|word| !word.is_empty())
            .collect();
        let program = argv.first().and_then(|path| path.rsplit('/').next());
        if program == Some("guard")
            && let Err(error) = guard::cli::parser().try_get_matches_from(&argv)
            && error.use_stderr()
            && !is_about_a_placeholder(&error)
        {
            errors.push(error);
        }
    }
    errors
}

/// `[PATH…]` becomes `PATH`, and `[cron|systemd]` becomes `cron`.
fn without_notation(word: &str) -> &str {
    let bare = word.trim_matches(['[', ']', '…']);
    match bare.split_once('|') {
        Some((first, _)) if word.starts_with('[') => first,
        _ => bare,
    }
}

fn rejected_word(error: &clap::Error) -> Option<String> {
    let value = error.get(ContextKind::InvalidValue);
    let word = value.or(error.get(ContextKind::InvalidSubcommand));
    word.map(ToString::to_string)
}

/// Such as `AGENT` in `guard hook AGENT`.
fn is_about_a_placeholder(error: &clap::Error) -> bool {
    rejected_word(error).is_some_and(|word| {
        !word.is_empty() && word.chars().all(|letter| letter.is_ascii_uppercase())
    })
}

fn is_incomplete(error: &clap::Error) -> bool {
    match error.kind() {
        ErrorKind::MissingRequiredArgument
        | ErrorKind::MissingSubcommand
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => true,
        _ => rejected_word(error).is_some_and(|word| word.is_empty()),
    }
}
