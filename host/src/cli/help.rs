//! `guard --help` groups the commands by who needs them, and a command's own help ends with examples.

use clap::Command;

use super::layout::{COLUMNS, wrapped};

const GROUPS: [(&str, &[&str]); 6] = [
    ("To get started", &["replay", "init", "doctor", "config"]),
    (
        "Day to day",
        &[
            "status", "undo", "approve", "allow", "log", "stats", "check", "rules",
        ],
    ),
    ("For agents that run unattended", &["run", "watch"]),
    (
        "For agents without a hook, and frameworks",
        &["exec", "shim", "hook"],
    ),
    ("For rule packs", &["pack", "key"]),
    ("For many machines", &["bundle", "sync"]),
];

/// The heading of every command that no group names.
const OTHERS: &str = "Other";
const NAME_WIDTH: usize = 12;

const EXAMPLES: [(&str, &[&str]); 11] = [
    ("replay", &["", "--config new.toml"]),
    ("init", &["", "claude codex --trust", "--undo"]),
    ("undo", &["", "--list", "5f0c2a9e --diff", "notes.txt"]),
    ("approve", &["--list", "5f0c2a9e"]),
    (
        "allow",
        &[
            "credentials/read-secret --path .env",
            "git/force-push --here --for 2d",
            "--revoke --all",
        ],
    ),
    ("log", &["--since 12h --verdict ask,deny", "--follow"]),
    ("check", &["'git reset --hard'", "--explain 'make clean'"]),
    ("rules", &["git", "git/force-push"]),
    (
        "run",
        &[
            "nightly.toml --now",
            "nightly.toml --status",
            "nightly.toml --schedule cron",
        ],
    ),
    ("watch", &["--dry-run", "--session work --notify"]),
    ("exec", &["-- aider", "--sandbox -- claude"]),
];

pub fn for_newcomers(guard: Command) -> Command {
    grouped(with_examples(guard)).max_term_width(COLUMNS)
}

fn with_examples(mut guard: Command) -> Command {
    let header = *guard.get_styles().get_header();
    for (name, examples) in EXAMPLES {
        let mut text = format!("{header}Examples:{header:#}");
        for arguments in examples {
            text.push_str(format!("\n  guard {name} {arguments}").trim_end());
        }
        guard = guard.mut_subcommand(name, |command| command.after_help(text));
    }
    guard
}

fn grouped(guard: Command) -> Command {
    let header = *guard.get_styles().get_header();
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list.push_str(&format!("{header}{heading}:{header:#}\n"));
        for command in names.iter().filter_map(|name| guard.find_subcommand(name)) {
            list.push_str(&row(command, &guard));
        }
        list.push('\n');
    }
    list.push_str(&format!("{header}{OTHERS}:{header:#}\n"));
    for command in guard.get_subcommands() {
        let name = command.get_name();
        if !command.is_hide_set() && GROUPS.iter().all(|(_, names)| !names.contains(&name)) {
            list.push_str(&row(command, &guard));
        }
    }
    guard.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n{header}Options:{header:#}\n{{options}}\n\n\
         `guard` alone shows the status. `guard help COMMAND` explains one command.\n"
    ))
}

fn row(command: &Command, guard: &Command) -> String {
    let literal = guard.get_styles().get_literal();
    let about = command.get_about().map(ToString::to_string);
    format!(
        "  {literal}{:NAME_WIDTH$}{literal:#} {}\n",
        command.get_name(),
        wrapped(&about.unwrap_or_default(), NAME_WIDTH + 3)
    )
}
